"""A `clickhouse://` URL as a feed: copies the window's runs, newest first, then looks for what is new or late."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...problems import InputError
from ..background import BackgroundFeed
from ..feed import Window
from .rows import log_line, span_line
from .tables import Found, Tables, Unreachable
from .url import PASSWORD_VARIABLE, parse_url

_HOUR_NS = 3600 * 10**9
_DEFAULT_WINDOW_NS = 24 * _HOUR_NS
_REACH_NS = 6 * _HOUR_NS  # beyond the window, for the rest of a run that overlaps it
_RECENT_NS = _HOUR_NS // 4
_CLOCK_SKEW_NS = _HOUR_NS

POLL_SECONDS = 1.0
SWEEP_SECONDS = 20.0
_REST_PER_QUERY = 10  # so that a large table is asked less often

_FIRST_BATCH_RUNS = 20
_BATCH_RUNS = 500
_BATCH_ROWS = 2000


class ClickHouseFeed(BackgroundFeed):
    def __init__(self, url: str, *, follow: bool, window: Window) -> None:
        self._location = parse_url(url)
        super().__init__(url, follow=follow)
        self._window = window
        end = min(window.until_ns or time.time_ns(), time.time_ns())
        self._since_ns = end - _DEFAULT_WINDOW_NS if window.since_ns is None else window.since_ns
        self._copied: dict[str, list[int]] = {}  # for each run, the sorted times of its rows
        self._next_sweep = 0.0

    @property
    def _file(self) -> Path:
        return self.folder / "rows.jsonl"

    def _connect(self) -> None:
        location = self._location
        try:
            self._tables = Tables(location)
        except Unreachable as error:
            hint = f"Check the HTTP port ({location.port}), the user and {PASSWORD_VARIABLE}."
            raise InputError(f"{self.name}: {error}. {hint}") from None
        if not self._tables.has_spans:
            table = f"{location.database}.{location.options.table}"
            raise InputError(f"{self.name}: there is no table of spans {table}. Name yours with /DATABASE?table=NAME.")

    def _copy(self) -> None:
        try:
            self._keep_trying(self._copy_runs, Unreachable, self._location.host)
        finally:
            self._tables.close()

    def _copy_runs(self) -> None:
        """A row is stamped with its span's start, so a late one can land anywhere: hence the occasional sweep."""
        while not self._closing.is_set():
            began = time.monotonic()
            if began >= self._next_sweep:
                self._sweep()
                rest = POLL_SECONDS
            else:
                found = self._tables.find_runs(max(self._since_ns, time.time_ns() - _RECENT_NS), self._until_ns(), 0)
                rest = max(POLL_SECONDS, _REST_PER_QUERY * (time.monotonic() - began))
                self._fetch(found)
            self._recovered()
            self._update(caught_up=True, progress=None)
            if not self._follow:
                return
            self._closing.wait(rest)

    def _sweep(self) -> None:
        began = time.monotonic()
        found = self._tables.find_runs(self._since_ns, self._until_ns(), _REACH_NS)
        rest = max(SWEEP_SECONDS, _REST_PER_QUERY * (time.monotonic() - began))
        most = self._location.options.runs
        if len(found) == most:
            self._report(f"only the newest {most:,} runs are read; narrow --since, or add ?runs=COUNT to the URL")
        elif not found and not self._follow:
            window = "in the last 24 hours" if self._window == Window() else "in that time"
            self._report(f"no run with a model or tool span {window}; try an earlier --since")
        self._fetch(found)
        self._copied = {run.id: self._copied[run.id] for run in found if run.id in self._copied}
        self._next_sweep = time.monotonic() + rest

    def _fetch(self, found: Sequence[Found]) -> None:
        missing = [Found(run.id, times) for run in found if (times := self._missing_times(run))]
        total, done = sum(len(run.times) for run in missing), 0
        for batch in _batches(missing):
            if self._closing.is_set():
                return
            ids = [run.id for run in batch]
            first, last = min(run.times[0] for run in batch), max(run.times[-1] for run in batch)
            # Content that was logged apart goes first, so that no span is judged without it.
            lines = [*map(log_line, self._tables.log_rows(ids, first, last))]
            lines += map(span_line, self._tables.span_rows(ids, first, last))
            with self._file.open("ab") as file:
                file.write(b"".join(lines))
            for run in batch:
                self._copied[run.id] = sorted([*self._copied.get(run.id, ()), *run.times])
                done += len(run.times)
            if not self._state.caught_up:
                self._update(progress=done / total)

    def _missing_times(self, run: Found) -> list[int]:
        times, copied = sorted(run.times), self._copied.get(run.id)
        if copied is None:
            return times
        return [] if copied == times else list((Counter(times) - Counter(copied)).elements())

    def _until_ns(self) -> int:
        latest = time.time_ns() + _CLOCK_SKEW_NS
        return latest if self._window.until_ns is None else min(self._window.until_ns, latest)


def _batches(runs: Sequence[Found]) -> Iterator[list[Found]]:
    """Few enough rows to hold in memory: many small runs together, or a slice of a huge one."""
    batch: list[Found] = []
    rows, most_runs = 0, _FIRST_BATCH_RUNS
    for run in runs:
        for start in range(0, len(run.times), _BATCH_ROWS):
            part = Found(run.id, run.times[start : start + _BATCH_ROWS])
            if len(batch) == most_runs or rows + len(part.times) > _BATCH_ROWS:
                yield batch
                batch, rows, most_runs = [], 0, _BATCH_RUNS
            batch.append(part)
            rows += len(part.times)
    if batch:
        yield batch
