"""What `check` prints of a run: who asked what, the likely cause, and the findings behind it."""

from collections.abc import Iterable, Iterator

from ..analysis.finding import Finding
from ..analysis.plurals import counted
from ..store.summary import RunSummary, Snapshot
from . import units
from .ids import short_id
from .lines import Line, Piece, line
from .page import Cell, Row, lay_out, row
from .safe import one_line

NO_PASS = "A plausible wrong record leaves no sign: diff against a good run, or use --reference."

_LABEL_WIDTH = 9
_BLANK = Row()


def labelled(label: Piece, *pieces: Piece | str) -> Row:
    return _under(*label, *line(*pieces))


def _under(label: str, style: str, *pieces: Piece) -> Row:
    return Row(Cell(pieces, (("  " + label.ljust(_LABEL_WIDTH), style),)))


def text_lines(rows: Iterable[Row], width: int | None) -> Iterator[Line]:
    """With no width, a row stays one line however long it is."""
    for one in rows:
        if width is None and one.right is None and not one.is_heading:
            yield one.left.lead + one.left.text
        else:
            yield from lay_out(one, width or 120)


def heading(run: RunSummary) -> Row:
    facts = (one_line(run.name, 40), units.clock(run.start_ns), "" if run.status == "complete" else run.status)
    between = "  ".join(["", *filter(None, facts), ""])
    style = run.severity if run.is_flagged else None
    return Row(Cell(((short_id(run.id), style or "strong"), (between, ""), (one_line(run.source), "dim"))))


def verdict(run: RunSummary, *, notes: bool) -> list[Row]:
    rows = [
        _under(
            "or" if rank else "cause",
            "strong",
            (f"{cause.layer}: ", "strong"),
            _said(cause.summary),
            _at(cause.span_id),
        )
        for rank, cause in enumerate(run.hypotheses)
    ]
    told = "\n".join([cause.summary for cause in run.hypotheses])
    for finding in run.findings:
        if notes or finding.is_alarm:
            words = ((finding.kind, "accent"), _at(finding.span_id)) if finding.message in told else _finding(finding)
            rows.append(_under(finding.severity, finding.severity, *words))
    if run.failure:
        rows.append(_under("failed", "error", _said(f"this run could not be analysed: {run.failure}")))
    return rows


def run_rows(run: RunSummary, *, notes: bool) -> list[Row]:
    asked = [_under("asked", "dim", (one_line(run.prompt, 100), "dim"))] if run.prompt else []
    return [heading(run), *verdict(run, notes=notes), *asked, _BLANK]


def alert(run: RunSummary, finding: Finding) -> Line:
    """One line that stands alone."""
    where = (units.clock(run.end_ns), short_id(run.id), one_line(run.name, 40))
    return line("  ".join(filter(None, where)), "  ", (finding.severity, finding.severity), "  ", *_finding(finding))


def totals(snapshot: Snapshot) -> Row:
    counts = [counted(len(snapshot.runs), "run"), f"{snapshot.flagged:,} flagged"]
    if snapshot.hidden:
        counts.append(f"{len(snapshot.hidden):,} more with no model or tool step")
    if snapshot.flagged or not snapshot.runs:
        return row(", ".join(counts) + ".")
    return row(", ".join(counts) + ". ", (NO_PASS, "dim"))


def _finding(finding: Finding) -> Line:
    return (f"{finding.kind}: ", "accent"), _said(finding.message), _at(finding.span_id)


def _said(text: str) -> Piece:
    return one_line(text), ""


def _at(span_id: str) -> Piece:
    return f"  [{one_line(span_id, 40)}]", "dim"
