"""A run in one line: its row in a list, and its totals."""

from ..analysis.diagnosis import Diagnosis
from ..store.summary import RunSummary
from . import units
from .labels import glyph, worst
from .lines import Line, Piece, joined, line
from .safe import one_line

SHORT_ID = 8


def run_line(run: RunSummary, *, now_ns: int, marked: bool = False, measure: str = "") -> Line:
    """A run of today shows its time, and an older one its day. `measure` stands in the time's place."""
    is_today = units.clock(run.start_ns, "%F") == units.clock(now_ns, "%F")
    when = measure or units.clock(run.start_ns, "%H:%M" if is_today else "%m-%d %H:%M")
    return joined(
        " ",
        [
            (status_glyph(run),),
            line((run.id[:SHORT_ID].ljust(SHORT_ID), "match" if marked else "dim")),
            line((when, "dim")) if when else (),
            line(one_line(run.prompt, 200)) if run.prompt else line((one_line(run.name, 200), "dim")),
        ],
    )


def status_glyph(run: RunSummary) -> Piece:
    """That of the likeliest cause. A quiet run gets no tick, since no finding is not a pass."""
    alarms = [finding for finding in run.findings if finding.is_alarm]
    if gravest := worst(alarms):
        causes = [run.findings[place] for cause in run.hypotheses[:1] for place in cause.explains[:1]]
        return glyph(causes[0] if causes else gravest), gravest.severity
    if run.failure:
        return "!", "note"
    if run.status == "running":
        return "●", "accent"
    return "·" if run.analysed else " ", "dim"


def totals(diagnosis: Diagnosis) -> Line:
    run = diagnosis.run
    counts = [count for count in (run.input_tokens, run.output_tokens) if count is not None]
    parts = [
        "" if run.status == "complete" else run.status,
        units.duration(run.end_ns - run.start_ns) if run.has_times else "",
        f"{units.tokens(sum(counts))} tok" if counts else "",
        "" if diagnosis.cost is None else units.cost(diagnosis.cost),
    ]
    return line(("  ".join(filter(None, parts)), "dim"))
