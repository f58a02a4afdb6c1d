"""The pieces that several pages are made of."""

from collections.abc import Iterable, Iterator

from ...loaders.values import Json, as_text
from ..labels import score_label, step_label
from ..lines import Line, Piece, fit, line
from ..outline import payload_rows
from ..page import Cell, Row, Rows, Section, row
from ..story import Entry, Story
from .view import GoTo, View

_MOST_RELATED = 20


def section(title: str, rows: Rows, remark: str = "", style: str = "heading") -> Section:
    return Section(heading(title, remark, style), rows)


def heading(title: str, remark: str = "", style: str = "heading") -> Line:
    return line((title, style), (f"  {remark}" if remark else "", "dim"))


def text_section(title: str, value: Json, view: View, remark: str = "", style: str = "heading") -> Section:
    return section(title, payload_rows(as_text(value), exact=view.exact), remark, style)


def share(fraction: float) -> str:
    return "<1%" if 0 < fraction < 0.01 else f"{fraction:.0%}"


def fact_rows(facts: Iterable[tuple[str, str | Line | None]]) -> list[Row]:
    """Names and values in two columns, leaving out those with no value."""
    known = [(name, line(value) if isinstance(value, str) else value) for name, value in facts if value]
    width = max((len(name) for name, _ in known), default=0) + 2
    return [Row(Cell(value, fit(line((name, "dim")), width))) for name, value in known]


def step_row(story: Story, step: int, *after: Piece | str) -> Row:
    """A link to another step."""
    number = (f"step {step + 1}".ljust(len(f"step {len(story.run.steps)} ")), "dim")
    return row(*step_label(story.run.steps[step], story.claims.get(step, ())), *after, lead=(number,), link=GoTo(step))


def evidence_sections(story: Story, entry: Entry) -> Iterator[Section]:
    """The other steps and turns that this one's findings rest on, and its scores."""
    findings = story.findings.get(entry.index, [])
    related = {step for finding in findings for step in finding.related_steps if step in story.of_step}
    rows = [step_row(story, step) for step in sorted(related - {entry.step and entry.step.index})[-_MOST_RELATED:]]
    turns = {turn.id: turn for turn in (*story.diagnosis.conversation.earlier, *story.diagnosis.conversation.later)}
    for run_id in dict.fromkeys(finding.related_run for finding in findings):
        if run_id in turns:
            rows.append(row(turns[run_id].prompt or run_id, lead=line(("other turn ", "dim")), link=GoTo(None, run_id)))
    if rows:
        yield section("Related", rows)
    if scores := story.scores.get(entry.span_id or "") if entry.node else None:
        yield section("Scores", [row(*score_label(score), " ", (score.explanation or "", "dim")) for score in scores])
