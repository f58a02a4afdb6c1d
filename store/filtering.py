"""Narrows the store to the runs that match, looking through their raw bytes in the workers where need be."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from msgspec import Struct

from ..loaders.listing.fetching import RawRun
from ..loaders.listing.parts import Sift
from ..loaders.sources.feed import Window
from .catalog import Catalog, Entry
from .examination import Examiner
from .summary import RunSummary
from .workers import Task


class Filter(Struct, frozen=True):
    """A run matches if `probe` finds something true in it, and `accepts` takes its summary.

    `probe` runs in the workers, so it must pickle, and so must what it returns. It comes first, and only the runs
    that pass it are analysed. `accepts` is only given summaries that are analysed.

    `sift` passes at least one record of any run that `probe` would. It is tried while files are listed, and spares
    most runs from being read again.
    """

    accepts: Callable[[RunSummary], bool] | None = None
    probe: Callable[[RawRun], object] | None = None
    sift: Sift | None = None


class Filtering:
    def __init__(self, catalog: Catalog, examiner: Examiner, window: Window) -> None:
        self.found: dict[str, object] = {}  # what the probe returned for each run that passed it
        self.pending = 0
        self.done = 0
        self._catalog = catalog
        self._examiner = examiner
        self._window = window
        self._filter = Filter()
        self._queue: dict[Entry, int] = {}
        self._sifted_out = Counter[str]()  # how many bytes of each run
        self.in_flight = 0

    @property
    def sift(self) -> Sift | None:
        return self._filter.sift

    @property
    def is_done(self) -> bool:
        return not self._queue and not self.in_flight

    def narrow(self, wanted: Filter) -> None:
        everything = dict.fromkeys(self._catalog.entries.values())
        if wanted.probe != self._filter.probe:
            self.found, self._queue, self.pending, self.done = {}, {}, 0, 0
            self._sifted_out.clear()
            self._catalog.grown |= everything
            self._catalog.unjudged |= everything
        self._catalog.unshown |= everything
        self._filter = wanted

    def note_sifted(self, sift: Sift | None, sizes: dict[str, int]) -> None:
        if sift is self.sift:
            self._sifted_out.update(sizes)

    def is_candidate(self, entry: Entry) -> bool:
        """Whether the run is worth analysing."""
        return (self._filter.probe is None or entry.id in self.found) and entry.is_within(self._window)

    def matches(self, entry: Entry, row: RunSummary) -> bool:
        accepts = self._filter.accepts
        if self._filter.probe is not None and entry.id not in self.found:
            return False
        return accepts is None or (row.analysed and accepts(row))

    def triage(self) -> None:
        grown, self._catalog.grown = self._catalog.grown, {}
        if self._filter.probe is None:
            return
        for entry in sorted(grown, key=lambda entry: entry.time_ns):
            if entry.is_within(self._window) and self._sifted_out.get(entry.id) != entry.outline.size:
                self.pending += entry.outline.size - self._queue.get(entry, 0)
                self._queue[entry] = entry.outline.size

    def take(self, most: int, *, here: bool) -> Task | None:
        probe = self._filter.probe
        batch: list[Entry] = []
        while self._queue and most > 0:
            entry, weight = self._queue.popitem()
            batch.append(entry)
            self.pending -= weight
            most -= weight
        if not batch or probe is None:
            return None
        weight = sum(entry.outline.size for entry in batch)
        self.in_flight += weight
        call = partial(self._examiner.probe, [entry.stored() for entry in batch], probe)
        return Task(call, partial(self._probed, batch, weight, probe, call))

    def _probed(
        self,
        batch: list[Entry],
        weight: int,
        probe: object,
        call: Callable[[], list[object]],
        results: list[object] | Exception,
    ) -> None:
        self.in_flight -= weight
        if probe != self._filter.probe:
            return
        if isinstance(results, Exception):
            results = call()  # the worker may have been killed; a fault of the probe's own is raised here
        for entry, result in zip(batch, results, strict=True):
            self.done += entry.outline.size
            if result:
                self.found[entry.id] = result
                self._catalog.unjudged[entry] = self._catalog.unshown[entry] = None
            elif self.found.pop(entry.id, None):
                self._catalog.unshown[entry] = None
