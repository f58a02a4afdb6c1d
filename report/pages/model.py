"""A model step: what it said, what was new to it, and all that it had in front of it."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz.fuzz import ratio

from ...analysis.cost import Meter
from ...analysis.plurals import counted
from ...loaders.delivery import compare
from ...loaders.messages import Message
from ...loaders.payloads import unescape
from ...loaders.steps import ModelStep
from ...loaders.values import as_text
from .. import units
from ..aligned import Aligned
from ..labels import call_label
from ..lines import Line, fit, line
from ..outline import payload_rows
from ..page import UNFOLD, LazyRows, Row, Section, remark, row
from ..safe import one_line
from ..story import Story
from .draft import Draft
from .parts import fact_rows, heading, section, share, text_section
from .values import claim_rows, marked_rows
from .view import GoTo, View

_WHOLE = "The whole context"
_TIGHT = re.compile(r'":|,(?=["{])')  # where compact JSON needs a space, to wrap
_ROLE_WIDTH = 10
_PREVIEW = 200
_METER_CELLS = 10
_COMPARED_CHARACTERS = 4000
_LIKENESS = 60


def model_draft(story: Story, step: ModelStep, view: View) -> Draft:
    output = step.output or Message("assistant")
    draft = Draft([], text=output.text or step.error)
    if step.error is not None:
        draft.add(text_section("Error", step.error or "The call failed, with no message.", view, style="error"))
    draft.add(*_said(story, step, output, view))
    if output.reasoning:
        draft.add(text_section("Reasoning", output.reasoning, view))
    if step.removed:
        lost = list(_messages(story, step, "Left the context", step.removed, view, "lost"))
        draft.add(*lost)
        if view.finding and view.finding.kind == "context_drop":
            draft.opens_at = (lost[0], 0)
    if step.added:
        draft.add(*_messages(story, step, "New in the context", step.added, view, "added"))
    draft.add(section("This call", fact_rows(_facts(step, story.diagnosis.meters.get(step.index)))))
    context = list(_context(step, view))
    draft.add(*context)
    if view.mention and view.mention.place in ("system", "history"):
        draft.searched_from = context[0]
    return draft


def _usage(step: ModelStep) -> str:
    usage = step.usage
    parts = [
        _count(usage.input_tokens, "in", cached=usage.cache_read_tokens, written_to_cache=usage.cache_write_tokens),
        _count(usage.output_tokens, "out", reasoning=usage.reasoning_tokens),
    ]
    return ", ".join(filter(None, parts))


def _count(count: int | None, word: str, **among: int) -> str:
    details = ", ".join(f"{part:,} {name.replace('_', ' ')}" for name, part in among.items() if part)
    return "" if count is None else f"{count:,} {word}" + (f" ({details})" if details else "")


def _said(story: Story, step: ModelStep, output: Message, view: View) -> Iterator[Section]:
    if text := step.reply or step.handoff:
        claims = story.claims.get(step.index) or story.step_claims.of(step.index)
        rows = payload_rows(text, exact=view.exact) if view.exact or not claims else marked_rows(text, claims)
        yield section("Reply" if step.reply else "Hand-off", rows)
        if claims:
            yield section("Its values", claim_rows(story, claims))
        yield from _as_received(story, step, view)
    elif output.text.strip():
        yield text_section("Beside its calls", output.text, view)
    if output.requests:
        calls = [one for one in story.run.tool_steps if one.requested_at == step.index]
        rows = [row(*call_label(call.name, call.arguments), link=GoTo(call.index)) for call in calls]
        yield section("Calls", rows or [row(*call_label(one.name, one.arguments)) for one in output.requests])
    elif step.output is None and step.error is None:
        yield section("Reply", [remark("None yet." if step.end_ns is None else "Not recorded.")])


def _as_received(story: Story, step: ModelStep, view: View) -> Sequence[Section]:
    """A hand-off beside what the next agent was given, where they differ."""
    later = (one for one in story.run.model_steps if one.index > step.index and one.thread != step.thread)
    if not step.handoff or (receiver := next(later, None)) is None:
        return ()
    sent = step.handoff
    given = [message.text for message in receiver.added if message.role == "user"]
    if not given or any(compare(sent, text) in ("same", "reformatted") for text in given):
        return ()

    def likeness(text: str) -> float:
        return ratio(sent[: min(len(text), _COMPARED_CHARACTERS)], text[:_COMPARED_CHARACTERS])

    received = max(given, key=likeness)
    if likeness(received) < _LIKENESS:
        return ()
    titles = heading("This agent wrote"), heading(f"{receiver.agent or 'The next agent'} was given")
    return Aligned(sent, received, titles, is_cut=compare(sent, received) == "cut", exact=view.exact).sections


def _messages(
    story: Story, step: ModelStep, title: str, messages: Sequence[Message], view: View, style: str
) -> Iterator[Section]:
    """A row for each message. A tool's result and the model's own words are a step away, so they are only begun."""
    yield section(title, (), counted(len(messages), "message"), "error" if style == "lost" else "heading")
    for message in messages:
        call = story.call_before(step, message.call_id) if message.call_id else None
        lead = line(("- " if style == "lost" else "+ ", style), *_role(message))
        is_begun = call is not None or message.role == "assistant" or len(message.text) <= _PREVIEW
        link = None if call is None else GoTo(call)
        yield Section((), [row(*(_preview(message) if is_begun else ()), lead=lead, link=link)])
        yield Section((), () if is_begun else payload_rows(message.text, exact=view.exact))


def _context(step: ModelStep, view: View) -> Iterator[Section]:
    context = step.context
    count = counted(len(context), "message") + ("" if step.context_is_whole else ", and more not recorded")
    title = heading(_WHOLE, count)
    if not context:
        yield section(_WHOLE, [remark("Not recorded.")])
    elif view.exact or view.unfolded or view.mention:
        yield Section(title, ())
        for message in context:
            yield Section((), [row(*_role(message), *_requests(message))])
            yield Section((), payload_rows(message.text, exact=view.exact) if message.text else ())
    else:

        def begun(index: int) -> Row:
            return row(*_preview(context[index]), lead=_role(context[index]))

        yield Section(title, LazyRows(len(context), begun))
        if any(len(message.text) > _PREVIEW for message in context):
            yield Section((), [row(("⋯ every message in full", "accent"), link=UNFOLD)])


def _role(message: Message) -> Line:
    return fit(line((message.role, {"assistant": "model", "tool": "tool"}.get(message.role, "dim"))), _ROLE_WIDTH)


def _preview(message: Message) -> Line:
    text = message.text[: 8 * _PREVIEW + 1]
    if message.role == "tool":
        text = unescape(_TIGHT.sub(r"\g<0> ", text))
    return line(one_line(text, _PREVIEW), *_requests(message))


def _requests(message: Message) -> Line:
    names = ", ".join(request.name for request in message.requests)
    return line((f"{' ' * bool(message.text)}→ {names}", "dim")) if names else ()


def _facts(step: ModelStep, meter: Meter | None) -> Iterator[tuple[str, str | Line | None]]:
    answered = f"answered by {step.snapshot}" if step.snapshot and step.snapshot != step.name else None
    yield "model", ", ".join(filter(None, [step.name, answered, step.provider]))
    yield "agent", step.agent
    yield "tokens", _usage(step) or "not recorded"
    yield "window", _fullness(meter) if meter else None
    yield "cost", units.cost(meter.cost if meter else None)
    settings = ", ".join(f"{name} {as_text(value)}" for name, value in (step.sampling or {}).items())
    yield "sampling", settings or "not recorded"
    is_cut = step.finish in ("length", "content_filter", "error")
    yield "finish", None if step.finish == "unknown" else line((step.finish, "warning" if is_cut else ""))
    yield "tools", one_line(", ".join(tool.name for tool in step.tools or ()), 1000)


def _fullness(meter: Meter) -> Line | None:
    if meter.fullness is None:
        return None
    filled = max(min(round(meter.fullness * _METER_CELLS), _METER_CELLS), 0)
    bar = line(("━" * filled, "model"), ("─" * (_METER_CELLS - filled), "rule"))
    return line(*bar, f" {share(meter.fullness)} of {units.tokens(meter.context_window or 0)}")
