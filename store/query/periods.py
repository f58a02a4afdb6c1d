"""Cuts a stretch of time into a few periods that start at round local times."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec import Struct

from ...loaders.spans import EARLIEST_REAL_TIME_NS
from ..summary import RunSummary

_MOST_PERIODS = 8
_LATEST_TIME_NS = 2**63
_MINUTES = (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, *(days * 1440 for days in (1, 2, 7, 14, 28, 91, 364, 3640)))
_A_MONDAY = datetime(1969, 12, 29)


class Period(Struct, frozen=True):
    start: datetime
    end: datetime
    runs: Sequence[RunSummary]


def periods_of(runs: Sequence[RunSummary]) -> list[Period]:
    """Oldest first. A run belongs where it started, and one with no times nowhere."""
    timed = [run for run in runs if EARLIEST_REAL_TIME_NS <= run.start_ns < _LATEST_TIME_NS]
    if not timed:
        return []
    seconds = [run.start_ns // 10**9 for run in timed]
    first, last = (datetime.fromtimestamp(second) - _A_MONDAY for second in (min(seconds), max(seconds)))
    steps = [timedelta(minutes=minutes) for minutes in _MINUTES]
    step = next((step for step in steps if last // step - first // step < _MOST_PERIODS), steps[-1])
    edges = [_A_MONDAY + number * step for number in range(first // step, last // step + 2)]
    inner = [edge.timestamp() for edge in edges[1:-1]]
    groups: list[list[RunSummary]] = [[] for _ in edges[1:]]
    for run, second in zip(timed, seconds, strict=True):
        groups[bisect_right(inner, second)].append(run)
    return list(map(Period, edges, edges[1:], groups, strict=False))
