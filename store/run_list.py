"""The rows of the run list, kept in order as they change, so that a snapshot costs one copy."""

from bisect import bisect_left

from .catalog import Entry
from .summary import RunSummary

type _Key = tuple[int, int, int, str]


class _Sorted:
    def __init__(self) -> None:
        self.keys: list[_Key] = []
        self.rows: list[RunSummary] = []


class RunList:
    """Newest first. A row that a filter leaves out is counted, but not listed."""

    def __init__(self) -> None:
        self._lists = {True: _Sorted(), False: _Sorted()}
        self._places: dict[Entry, tuple[bool, _Key | None]] = {}
        self.totals = {True: 0, False: 0}  # with and without activity
        self.flagged = 0

    def put(self, entry: Entry, row: RunSummary, *, listed: bool) -> None:
        self.remove(entry)
        key = None
        if listed:
            time_ns = entry.time_ns
            timeless = time_ns != entry.outline.start_ns
            key = (-time_ns, -entry.first_file.seen.number * timeless, -entry.ordinal * timeless, entry.id)
            group = self._lists[row.has_activity]
            place = bisect_left(group.keys, key)
            group.keys.insert(place, key)
            group.rows.insert(place, row)
            self.flagged += bool(row.findings) and row.is_flagged
        self._places[entry] = (row.has_activity, key)
        self.totals[row.has_activity] += 1

    def remove(self, entry: Entry) -> None:
        if (known := self._places.pop(entry, None)) is None:
            return
        active, key = known
        self.totals[active] -= 1
        if key is not None:
            group = self._lists[active]
            place = bisect_left(group.keys, key)
            del group.keys[place]
            self.flagged -= group.rows.pop(place).is_flagged

    @property
    def total(self) -> int:
        """How many runs would be shown with no filter."""
        return self.totals[True] or self.totals[False]

    def shown(self, most: int | None = None) -> list[RunSummary]:
        return self._lists[self.totals[True] > 0].rows[:most]

    def hidden(self) -> list[RunSummary]:
        return self._lists[False].rows[:] if self.totals[True] else []
