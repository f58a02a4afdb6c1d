"""Watches the runs that have not ended, since a hung call exports no span."""

import time
from collections.abc import Iterable

from ..analysis.settings import AnalysisSettings
from .catalog import Catalog, Entry

# With this many runs open at the moment that all spans stop, the exporter is likelier at fault than each of them.
_BUSY_RUNS = 3


class Silence:
    def __init__(self, catalog: Catalog, settings: AnalysisSettings) -> None:
        self.notice: str | None = None
        self._catalog = catalog
        self._usual_ns = int(settings.stall_after * 1e9)
        self._limits_ns = sorted(
            {max(1, int(seconds * 1e9)) for seconds in (settings.stall_after, *settings.stall_after_by_name.values())}
        )

    @property
    def period(self) -> float:
        """How often to `review`, in seconds."""
        return max(0.02, min(1, self._limits_ns[0] / 4e9))

    def review(self, open_runs: Iterable[Entry], last_arrival_ns: int | None) -> None:
        """A run is judged again when its silence passes a limit, and then each time that it doubles."""
        now_ns = time.time_ns()
        arrivals = {entry: arrival_ns(entry) for entry in open_runs}
        cut_off = self._cut_off(arrivals, last_arrival_ns or now_ns, now_ns)
        overdue = any(now_ns - arrivals[entry] >= self._limits_ns[0] for entry in cut_off)
        self.notice = f"the source has gone silent with {len(cut_off):,} runs unfinished" if overdue else None
        for entry, arrived_ns in arrivals.items():
            silent_ns = 0 if entry in cut_off else now_ns - arrived_ns
            if (level := self._level(silent_ns)) != self._level(entry.silent_ns or 0):
                entry.silent_ns = silent_ns if level else None
                self._catalog.unjudged[entry] = None

    def _cut_off(self, arrivals: dict[Entry, int], last_ns: int, now_ns: int) -> set[Entry]:
        """The runs that were going on when a busy source went silent. One that had stalled before is not among them."""
        margin_ns = self._usual_ns // 2
        if now_ns - last_ns < margin_ns:
            return set()
        going = {entry for entry, arrived_ns in arrivals.items() if last_ns - arrived_ns <= margin_ns}
        return going if len(going) >= _BUSY_RUNS else set()

    def _level(self, silent_ns: int) -> int:
        return (
            sum(silent_ns > limit for limit in self._limits_ns) + (silent_ns // self._limits_ns[-1] // 2).bit_length()
        )


def arrival_ns(entry: Entry) -> int:
    """By this machine's clock, which the spans' own may be far from: a file was written as its latest span ended."""
    if entry.arrived_ns is not None:
        return entry.arrived_ns
    return max(file.modified_ns - max(0, file.latest_ns - entry.outline.end_ns) for file, _ in entry.parts)
