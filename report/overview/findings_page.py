"""Findings over time and by kind. A row's link is the filter that lists its runs."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from ...analysis.plurals import counted
from ...store.query.overview import Findings, KindTotals
from ...store.query.periods import Period
from ...store.summary import RunSummary
from ..lines import Line, Piece, line
from ..page import Page, Row
from ..safe import one_line
from .columns import NOTHING, Columns, count, dollars, kind_label, milliseconds, moment

_BAR = 12
_PERIODS = Columns(
    ("Started", 11), ("runs", -5), ("flagged", -7), ("", _BAR), ("p95", -6), ("cost", -8), (" commonest", 22)
)
_KINDS = Columns(("Kind", 21), ("runs", -5), ("flagged", -7), (" first", 12), (" last", 12), (" mostly on", 15))


def findings_page(findings: Findings, now_ns: int) -> Page:
    most = max((len(period.runs) for period in findings.periods), default=1)
    periods = (_period_row(period, most) for period in findings.periods)
    kinds = (_kind_row(totals, now_ns) for totals in findings.kinds)
    none = "No findings." if all(run.analysed for run in findings.runs) else "None so far."
    return Page(
        line("Findings"),
        [_PERIODS.section(periods, "These runs have no times."), _KINDS.section(kinds, none)],
    )


def totals_line(runs: Sequence[RunSummary]) -> Line:
    waiting = sum(not run.analysed for run in runs)
    totals = f"{counted(len(runs), 'run')}, {sum(run.is_flagged for run in runs):,} flagged"
    return line(totals, (f"  {waiting:,} still to analyse" if waiting else "", "dim"))


def _period_row(period: Period, most: int) -> Row:
    runs = period.runs
    flagged = [run for run in runs if run.is_flagged]
    start = period.start.strftime("%Y-%m-%d" if period.end - period.start >= timedelta(days=1) else "%m-%d %H:%M")
    if not runs:
        return _PERIODS.row((start, "dim"), NOTHING, link=None)
    durations = sorted((run.end_ns - run.start_ns) / 1e6 for run in runs)
    costs = [run.cost for run in runs if run.cost is not None]
    return _PERIODS.row(
        start,
        count(len(runs)),
        count(len(flagged), "warning"),
        _bar(len(flagged), len(runs), most),
        milliseconds(durations[(95 * len(durations) - 1) // 100]),
        dollars(sum(costs) if costs else None),
        _commonest(flagged),
        link=f"started:{period.start:%Y-%m-%dT%H:%M}..{period.end:%Y-%m-%dT%H:%M}",
    )


def _bar(flagged: int, runs: int, most: int) -> list[Piece]:
    """The flagged runs are solid, so that the two differ without colour."""
    solid, whole = (-(-number * _BAR // most) for number in (flagged, runs))
    return [("█" * solid, "warning"), ("░" * (whole - solid), "dim")]


def _commonest(runs: Sequence[RunSummary]) -> list[Piece]:
    kinds = Counter(kind for run in runs for kind in {finding.kind for finding in run.findings if finding.is_alarm})
    return [(" ", ""), *kind_label(max(sorted(kinds), key=kinds.__getitem__), "warning")] if kinds else []


def _kind_row(totals: KindTotals, now_ns: int) -> Row:
    return _KINDS.row(
        kind_label(totals.kind, "warning" if totals.flagged else "note"),
        count(totals.runs),
        count(totals.flagged, "warning"),
        *((f" {moment(time_ns, now_ns)}", "dim") for time_ns in (totals.first_ns, totals.last_ns)),
        f" {one_line(totals.tool or '', 40)}",
        link=f"kind:{totals.kind}",
    )
