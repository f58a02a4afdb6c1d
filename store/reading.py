"""The first pass: takes on what is new in each file, newest first, and lists it into the catalog."""

import os
import time
from functools import partial

from ..loaders.listing.otlp_lines import is_otlp_lines, whole_lines_end
from ..loaders.listing.parts import Flaw, Listing
from ..loaders.listing.stretches import GradualReader, Stretch, list_stretch, list_stretches
from ..loaders.sources.files import FileChangedError, identity, mark, opened, reason
from ..loaders.sources.spool import Spool
from ..loaders.sources.tail import Changes, SeenFile, Tail
from .backlog import Backlog, Work
from .catalog import Catalog
from .filtering import Filtering
from .keeping import Keeping
from .source_file import SourceFile
from .sources import Sources
from .workers import Task

_MOST_READERS = 32
_COPIED_AT_ONCE_BYTES = 4 << 20
_CLOCK_TICK_NS = 3 * 10**9  # of the coarsest file system


class Reading:
    def __init__(
        self, sources: Sources, catalog: Catalog, spool: Spool, keeping: Keeping, filtering: Filtering
    ) -> None:
        self.tail = Tail(sources.roots)
        self.files: dict[int, SourceFile] = {}  # by number, those that are gone too
        self.backlog = Backlog()
        self.done = 0
        self.listed_in_place = 0
        self.last_arrival_ns: int | None = None
        self.live = False  # what is found from now on has just arrived
        self.troubled: set[SourceFile] = set()  # their problems have changed
        self._sources = sources
        self._catalog = catalog
        self._spool = spool
        self._keeping = keeping
        self._filtering = filtering
        self._readers: dict[SourceFile, GradualReader] = {}

    @property
    def pending(self) -> int:
        return self.backlog.pending

    @property
    def in_flight(self) -> int:
        return sum(work.weight for work in self.backlog.under_way)

    def apply(self, changes: Changes) -> None:
        for seen in changes.removed:
            self._remove(self.files[seen.number])
        if renamed := [self.files[seen.number] for seen in changes.renamed]:
            for file in renamed:
                file.label = self._sources.label(file.seen)
                self._readers.pop(file, None)
                self.troubled.add(file)
            self._catalog.unshown.update(dict.fromkeys(self._catalog.in_files(renamed)))
        arrived_ns = self._arrival()
        for seen in (*changes.renamed, *changes.touched):
            self.backlog.add_file(self.files.get(seen.number) or self._add(seen), arrived_ns)

    def refresh(self, file: SourceFile) -> None:
        """A read has failed: find out what became of the file."""
        self.apply(self.tail.scan())
        if not file.gone:
            self._plan(Work(file, 0, self._arrival()))

    def feeds_changed(self) -> None:
        """A feed that has ended has its files read to the very end. Any may have learnt their line numbers."""
        for file in list(self.files.values()):
            if file.flaws:
                self.troubled.add(file)
            if not file.finished and not file.gone and self._sources.is_final(file.seen):
                self._await(file)

    def resume(self, file: SourceFile) -> None:
        """The cache has supplied the file's listing, but for the lines that go through the spool."""
        for start, end in file.unusual:
            self.backlog.add_lines(file, start, end, None)
        file.unusual, file.finished = (), file.size == file.seen.size and self._sources.is_final(file.seen)
        self.last_arrival_ns = max(self.last_arrival_ns or 0, file.modified_ns)
        if file.flaws:
            self.troubled.add(file)
        if self._sources.follow:
            self._keeping.keep(file, 0, file.size, now=False)

    def unread(self, most: int) -> list[Stretch]:
        """The newest of what has not reached the catalog yet."""
        return [
            self._stretch(work.file, work.lines if work.planned else (work.file.size, work.file.seen.size))
            for work in [work for work in self.backlog.unfinished() if not work.file.gone][:most]
        ]

    def take(self, most: int, *, here: bool) -> Task | None:
        """About `most` bytes of work, to be done `here` or by a worker. None if all that there was has been planned."""
        batch: list[Work] = []
        while self.backlog.has_work and most > 0:
            work = self.backlog.pop()
            if not work.planned:
                self._plan(work)
                most -= 1024
            elif work.lines is None and (here or self._is_for_here(work, most)):
                if not batch:
                    return self._gradually(work)
                self.backlog.put_back(work)
                break
            else:
                batch.append(self.backlog.split(work, most))
                most -= batch[-1].weight
        if not batch:
            return None
        self.backlog.under_way.update(batch)
        stretches = [self._stretch(work.file, work.lines) for work in batch]
        return Task(partial(list_stretches, stretches, self._spool), partial(self._listed, batch, stretches, here))

    def _is_for_here(self, work: Work, most: int) -> bool:
        """A large file that is all there is to read would gain nothing from a worker, and would show no progress."""
        has_grown = work.arrived_ns is not None and work.file.is_trace
        return work.file in self._readers or has_grown or (work.weight > most and self.backlog.is_done)

    def _add(self, seen: SeenFile) -> SourceFile:
        file = self.files[seen.number] = SourceFile(seen, self._sources.label(seen))
        return file

    def _arrival(self) -> int | None:
        return time.time_ns() if self.live else None

    def _await(self, file: SourceFile) -> None:
        self.backlog.add_file(file, self._arrival())

    def _stretch(self, file: SourceFile, lines: tuple[int, int] | None) -> Stretch:
        seen = file.seen
        patient = self._sources.is_stream(seen)
        return Stretch(file.location(), seen.root.folder, lines, file.finished, patient, self._filtering.sift)

    def _plan(self, work: Work) -> None:
        file = work.file
        if file.gone:
            return
        try:
            with opened(file.seen.path) as descriptor:
                if identity(status := os.fstat(descriptor)) != file.seen.identity:
                    raise FileChangedError
                self._plan_from(descriptor, status, file, work.arrived_ns)
        except OSError as error:
            path = file.seen.path
            self.apply(self.tail.scan())
            if not file.gone and file.seen.path == path:
                self._reject(file, reason(error))

    def _plan_from(self, descriptor: int, status: os.stat_result, file: SourceFile, arrived_ns: int | None) -> None:
        size, final = status.st_size, self._sources.is_final(file.seen)
        if size < file.size or (file.size and mark(descriptor, file.size) != file.mark):
            self._lose(file)
            file = self._add(self.tail.renew(file.seen))
        if (size == file.size and final == file.finished) or (file.layout == "rejected" and size < 2 * file.size):
            return
        if file.layout == "other" and file.unlisted:
            file.outgrown = True
            return
        if file.layout != "lines" and not file.is_trace and is_otlp_lines(descriptor):
            file.layout, file.is_trace, file.size, file.flaws = "lines", True, 0, None
        start = file.size
        file.rejection, file.finished, file.seen_size, file.modified_ns = None, final, size, status.st_mtime_ns
        file.settled_ns = status.st_ctime_ns if time.time_ns() - status.st_ctime_ns > _CLOCK_TICK_NS else -1
        file.size = whole_lines_end(descriptor, start, size) if file.layout == "lines" else size
        file.mark = mark(descriptor, file.size)
        if not file.token or file.layout != "lines":
            file.token = _token(file, status)
        if file.layout != "lines":
            file.layout = "other"
            self.backlog.add_whole(file, arrived_ns, first=not start)
            return
        self.backlog.add_lines(file, start, file.size, arrived_ns)
        if final:
            self.backlog.add_lines(file, file.size, size, arrived_ns)
        if self._is_at_risk(file):
            self._keeping.hold(file, descriptor, busy=arrived_ns is not None)

    def _is_at_risk(self, file: SourceFile) -> bool:
        return self._sources.follow and file.seen.root not in self._sources.feeds

    def _gradually(self, work: Work) -> Task:
        """A file that only the general reader understands is followed by a reader that we keep."""
        file, stretch = work.file, self._stretch(work.file, None)
        reader = self._readers[file] = self._readers.pop(file, None) or GradualReader(stretch)
        if len(self._readers) > _MOST_READERS:
            del self._readers[next(iter(self._readers))]

        start = reader.offset

        def listed(result: Listing | Exception) -> None:
            if isinstance(result, Exception) or result.rejection or (file.finished and not reader.has_more):
                self._readers.pop(file, None)
            elif reader.has_more:
                rest = work.weight * max(0, file.size - reader.offset) // max(1, file.size - start)
                self.backlog.push(Work(file, rest, work.arrived_ns, planned=True))
                work.weight -= rest
            self._listed([work], [stretch], True, [result])

        return Task(partial(reader.list_more, file.finished, self._spool), listed, local=True)

    def _listed(
        self, batch: list[Work], stretches: list[Stretch], here: bool, results: list[Listing | Exception] | Exception
    ) -> None:
        for place, work in enumerate(batch):
            file, result = work.file, results if isinstance(results, Exception) else results[place]
            self.backlog.under_way.discard(work)
            if isinstance(result, Exception):
                self._failed(work, stretches[place], result)
            else:
                self._merge(work, result, here)
                self._filtering.note_sifted(stretches[place].sift, result.sifted_out)
            file.unlisted -= 1
            if not file.unlisted:
                if file.flaws:
                    self.troubled.add(file)
                if file.outgrown:
                    file.outgrown = False
                    self._await(file)

    def _merge(self, work: Work, listing: Listing, here: bool) -> None:
        file = work.file
        self.done += work.weight
        for parts in (listing.parts, listing.spooled):
            for run_id, part in parts.items():
                self._catalog.add(run_id, file, part, work.arrived_ns)
        if listing.parts:
            self.listed_in_place += work.weight
        if listing.parts or listing.spooled:
            self.last_arrival_ns = max(self.last_arrival_ns or 0, work.arrived_ns or file.modified_ns)
        for flaw in listing.flaws:
            file.add_flaw(flaw)
        file.unusual += tuple(listing.unusual)
        file.is_trace |= listing.is_trace
        if listing.rejection:
            self._reject(file, listing.rejection)
        elif work.lines is None:
            self.troubled.add(file)
        if work.lines and listing.parts and self._is_at_risk(file):
            self._keeping.keep(file, *work.lines, now=here and work.weight <= _COPIED_AT_ONCE_BYTES)

    def _failed(self, work: Work, stretch: Stretch, error: Exception) -> None:
        file = work.file
        if not file.gone:
            self.refresh(file)
        if not file.gone and (file.seen.path != stretch.file.path or not work.attempts):
            work.attempts += 1
            self.backlog.push(work)
        elif not file.drained:
            cause = str(FileChangedError()) if file.gone else reason(error) if isinstance(error, OSError) else error
            file.has_gaps = True
            file.add_flaw(Flaw(0, None, f"part of it was not read: {cause}"))

    def _reject(self, file: SourceFile, rejection: str) -> None:
        if file.is_trace:
            file.add_flaw(Flaw(0, None, rejection))
        else:
            file.layout, file.rejection = "rejected", rejection
        self.troubled.add(file)

    def _remove(self, file: SourceFile) -> None:
        """Read the last of a file that has left the folder, if we still have it open."""
        descriptor = self._keeping.held(file)
        if descriptor is not None and mark(descriptor, file.size) == file.mark:
            end = os.fstat(descriptor).st_size
            rest = [work for work in self.backlog.unfinished() if work.file is file and work.lines]
            rest.append(Work(file, 0, self._arrival(), planned=True, lines=(file.size, end)))
            for work in rest:
                self._merge(work, list_stretch(descriptor, self._stretch(file, work.lines), self._spool), here=True)
            file.drained = True
        self._lose(file)

    def _lose(self, file: SourceFile) -> None:
        file.count_lines()
        self._keeping.release(file)
        self._readers.pop(file, None)
        self.troubled.add(file)
        file.gone = True


def _token(file: SourceFile, status: os.stat_result) -> int:
    return abs(hash((file.seen.identity, status.st_mtime_ns, file.size, file.mark, file.finished))) >> 1
