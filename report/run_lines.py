"""A run in one line: its row in a list, and its totals."""

from collections.abc import Callable

from msgspec import Struct

from ..analysis.finding import SEVERITY_RANK
from ..store.summary import RunSummary
from . import units
from .ids import short_id
from .labels import glyph, worst
from .lines import Line, Piece, joined, line
from .safe import one_line
lazy from ..analysis.diagnosis import Diagnosis

_ROOMY = 70


class Order(Struct, frozen=True):
    key: Callable[[RunSummary], float]
    show: Callable[[RunSummary], str] = lambda _: ""


def _tokens(run: RunSummary) -> int:
    return (run.input_tokens or 0) + (run.output_tokens or 0)


# The ways to sort a list of runs, each with the largest first.
ORDERS = {
    "time": Order(lambda run: run.start_ns),
    "duration": Order(lambda run: run.end_ns - run.start_ns, lambda run: units.duration(run.end_ns - run.start_ns)),
    "tokens": Order(_tokens, lambda run: units.tokens(_tokens(run))),
    "cost": Order(lambda run: -1 if run.cost is None else run.cost, lambda run: units.cost(run.cost)),
    "severity": Order(lambda run: SEVERITY_RANK[run.severity or "note"]),
}


def run_line(run: RunSummary, *, now_ns: int, marked: bool = False, measure: str = "", width: int = 0) -> Line:
    """`measure` stands in the time's place."""
    when = measure.rjust(7) if measure else _when(run.start_ns, now_ns, width)
    return joined(
        " ",
        [
            (status_glyph(run),),
            line((short_id(run.id), "match" if marked else "dim")),
            line((when, "dim")) if when else (),
            line(one_line(run.prompt, 200)) if run.prompt else line((one_line(run.name, 200), "dim")),
        ],
    )


def _when(time_ns: int, now_ns: int, width: int) -> str:
    """The time today and the day too this year. Of an older run, the time is shown where there is room."""
    then, now = units.clock(time_ns), units.clock(now_ns)
    if then[:4] != now[:4]:
        return then[: 16 if width >= _ROOMY else 10]
    return then[11:16] if then[:10] == now[:10] else then[5:16]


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
    return "·" if run.analysed else "○", "dim"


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
