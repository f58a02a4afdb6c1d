"""A whole run on one page: its totals, its use of context, and what it changed."""

from collections.abc import Iterator

from ...analysis.plurals import counted
from ...loaders.values import as_text
from .. import units
from ..ids import short_id
from ..labels import score_label
from ..lines import fit, line
from ..page import LazyRows, Row, Section, row
from ..safe import one_line
from ..story import Story
from .draft import Draft
from .parts import fact_rows, section, share, step_row
from .view import GoTo

_BAR_CELLS = 24
_PREVIEW = 600


def summary_draft(story: Story) -> Draft:
    run, writes = story.run, story.diagnosis.writes
    draft = Draft([Section((), fact_rows(_facts(story)))])
    if writes:
        draft.add(section("Calls that changed something", LazyRows(len(writes), lambda n: step_row(story, writes[n]))))
    draft.add(*_context_chart(story), *_turns(story))
    if run.evaluations:
        rows = [row(*score_label(score), " ", (score.explanation or "", "dim")) for score in run.evaluations]
        draft.add(section("Scores", rows))
    if run.harness:
        draft.add(
            section("Harness", fact_rows((key, one_line(as_text(v), _PREVIEW)) for key, v in run.harness.items()))
        )
    return draft


def _facts(story: Story) -> Iterator[tuple[str, str | None]]:
    run = story.run
    yield "asked", one_line(run.prompt or "", _PREVIEW)
    yield "answered", one_line(run.answer or "", _PREVIEW)
    took = f"{units.clock(run.start_ns)}, for {units.duration(run.end_ns - run.start_ns)}" if run.has_times else ""
    yield "ran", ", ".join(filter(None, [took, run.status]))
    counts = {"model call": len(run.model_steps), "tool call": run.tool_calls, "span": len(run.spans)}
    yield "made", ", ".join(counted(count, noun) for noun, count in counts.items())
    if run.input_tokens is not None or run.output_tokens is not None:
        cached = sum(step.usage.cache_read_tokens for step in run.model_steps)
        among = f" ({cached:,} cached)" if cached else ""
        yield "tokens", f"{run.input_tokens or 0:,} in{among}, {run.output_tokens or 0:,} out"
    yield "cost", units.cost(story.diagnosis.cost) if run.model_steps else None
    yield "service", " ".join(filter(None, [run.service, run.version]))
    yield "user", run.user_id
    yield "session", run.conversation_id
    yield "id", run.id
    yield "source", run.source


def _context_chart(story: Story) -> Iterator[Section]:
    """A bar for each model call, as long as its request."""
    meters = [meter for meter in story.diagnosis.meters.values() if meter.context_tokens]
    if not meters:
        return
    most = max(meter.context_tokens or 0 for meter in meters)
    window = max(meter.context_window or 0 for meter in meters)

    def bar(place: int) -> Row:
        meter = meters[place]
        count = meter.context_tokens or 0
        shrank = place and count < (meters[place - 1].context_tokens or 0)
        return row(
            *fit(line(("━" * max(round(count * _BAR_CELLS / most), 1), "model")), _BAR_CELLS),
            f" {units.tokens(count):>6}",
            ("" if meter.fullness is None else f" {share(meter.fullness):>4}", "dim"),
            ("" if meter.cost is None else f"  {units.cost(meter.cost)}", "dim"),
            ("  ↓" if shrank else "", "accent"),
            lead=line((f"step {meter.step + 1}".ljust(len(f"step {meters[-1].step + 1} ")), "dim")),
            link=GoTo(meter.step),
        )

    yield section("Context", LazyRows(len(meters), bar), f"tokens, of {units.tokens(window)}" if window else "tokens")


def _turns(story: Story) -> Iterator[Section]:
    conversation = story.diagnosis.conversation
    turns = [*conversation.earlier, story.run, *conversation.later]
    if len(turns) > 1:
        rows = [
            row(
                (one_line(turn.prompt or turn.name, 200), "strong" if turn is story.run else ""),
                ("  this run" if turn is story.run else "", "dim"),
                lead=line((f"{short_id(turn.id, 16)} {units.clock(turn.start_ns, '%H:%M')} ", "dim")),
                link=None if turn is story.run else GoTo(None, turn.id),
            )
            for turn in turns
        ]
        yield section("Conversation", rows)
