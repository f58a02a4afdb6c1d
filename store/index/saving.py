"""Saves what the store has learnt, and takes up again all of it that still holds."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from msgspec import Struct, msgpack

from ...loaders.listing.lines import LineCounter
from ...loaders.listing.parts import LOCATOR, Flaw, Kind, Outline
from ...loaders.sources.files import Identity, mark, opened
from ...loaders.sources.spool import Spool
from ..catalog import Catalog, Entry
from ..judging import Judging, Recalled
from ..reading import Reading
from ..source_file import SourceFile
from ..workers import Task
from .cache import Cache
from .rows import RowsPlace
from .tables import RowSources, SavedTables, write_tables

# Below this share of runs, analysing them again for a query is cheaper than rewriting the tables.
_WORTH_REWRITING = 0.05
_RUNS_A_WRITE = 256


class _SavedFile(Struct, array_like=True, gc=False):
    identity: Identity
    token: int
    size: int
    seen_size: int
    modified_ns: int
    settled_ns: int
    mark: int
    latest_ns: int
    unusual: tuple[tuple[int, int], ...]
    flaws: list[tuple[Flaw, int | None]]
    excess_flaws: int
    lines: list[tuple[int, int]]


class _SavedRun(Struct, array_like=True, gc=False):
    id: str
    outline: Outline
    parts: list[tuple[int, bytes]]  # by the file's token
    analysis: Recalled | None


type _Saved = tuple[list[_SavedFile], SavedTables | None, list[_SavedRun]]
# How MessagePack opens an array of three, and one whose length follows in four bytes.
_THREE_ITEMS, _MANY_ITEMS = b"\x93", b"\xdd"


class Saving:
    """Only plain OTLP has locators that outlast the process. Other files are read, but not analysed, again."""

    def __init__(self, cache: Cache, catalog: Catalog, reading: Reading, judging: Judging, spool: Spool) -> None:
        self.tables: SavedTables | None = None
        self.under_way = False
        self._cache = cache
        self._catalog = catalog
        self._reading = reading
        self._judging = judging
        self._spool = spool
        self._saved_work = 0

    @property
    def unsaved(self) -> int:
        """Bytes' worth of work that a restart would have to do again."""
        return self._reading.listed_in_place + self._judging.done - self._saved_work

    def restore(self, data: memoryview) -> None:
        saved_files, self.tables, saved_runs = msgpack.decode(data, type=_Saved)
        current = {file.seen.identity: file for file in self._reading.files.values()}
        files: dict[int, SourceFile] = {}
        for old in saved_files:
            if (file := current.get(old.identity)) and _still_holds(old, file):
                files[old.token] = _resumed(old, file)
                self._reading.resume(file)
        self._reading.backlog.reweigh()
        for run in saved_runs:
            if parts := [(files[token], locators) for token, locators in run.parts if token in files]:
                self._catalog.restore(run.id, run.outline, parts)
            if run.analysis:
                self._judging.recalled[run.id] = run.analysis

    def forget_tables(self) -> None:
        self.tables = None
        for entry in self._catalog.entries.values():
            entry.indexed = False
        self._judging.recalled = {
            run_id: Recalled(old.basis, old.summary, old.first_token, indexed=False)
            for run_id, old in self._judging.recalled.items()
        }

    def start(self) -> Task | None:
        """Save the catalog, or return the task that writes the tables first."""
        entries = list(self._catalog.entries.values())
        fresh = {entry: entry.rows for entry in entries if entry.rows and not entry.indexed}
        if len(fresh) <= _WORTH_REWRITING * len(entries) or not self._cache.prepare():
            self.save_catalog()
            return None
        self.under_way = True
        kept = [entry.id for entry in entries if entry.indexed]
        kept += [run_id for run_id, old in self._judging.recalled.items() if old.indexed]
        call = partial(write_tables, RowSources(self.tables, kept, list(fresh.values()), self._spool))
        return Task(partial(call, self._cache.new_tables_folder()), partial(self._tables_written, fresh))

    def save_catalog(self, superseded: SavedTables | None = None) -> None:
        self._saved_work += self.unsaved
        if self._cache.prepare():
            self._cache.write(self._encoded(), self.tables and self.tables.folder, superseded and superseded.folder)

    def _encoded(self) -> Iterator[bytes]:
        """A `_Saved`, a few runs at a time, since the whole would double our memory."""
        files = [file for file in self._reading.files.values() if _is_resumable(file)]
        resumable, entries = set(files), self._catalog.entries.values()
        yield _THREE_ITEMS + msgpack.encode([_saved_file(file) for file in files]) + msgpack.encode(self.tables)
        yield _MANY_ITEMS + len(entries).to_bytes(4)
        runs = (msgpack.encode(self._saved_run(entry, resumable)) for entry in entries)
        while piece := b"".join(islice(runs, _RUNS_A_WRITE)):
            yield piece

    def _tables_written(self, fresh: dict[Entry, RowsPlace], result: SavedTables | Exception) -> None:
        self.under_way = False
        superseded = self.tables
        if isinstance(result, Exception):
            self.forget_tables()
        else:
            self.tables = result
            for entry, rows in fresh.items():
                entry.indexed = entry.rows == rows
        self.save_catalog(superseded)

    def _saved_run(self, entry: Entry, resumable: set[SourceFile]) -> _SavedRun:
        parts = [
            (file.token, kept)
            for file, locators in entry.parts
            if file in resumable and (kept := _in_place(locators) if file.unusual else locators)
        ]
        analysis, summary = self._judging.recalled.get(entry.id), entry.summary
        if entry.basis is not None and summary and summary.status != "running" and not summary.failure:
            analysis = Recalled(entry.basis, summary, entry.first_file.token, entry.indexed)
        return _SavedRun(entry.id, entry.outline, parts, analysis)


def _is_resumable(file: SourceFile) -> bool:
    return file.layout == "lines" and not file.gone and not file.unlisted and not file.has_gaps


def _in_place(locators: bytes) -> bytes:
    return b"".join(LOCATOR.pack(*found) for found in LOCATOR.iter_unpack(locators) if found[0] != Kind.SPOOLED)


def _saved_file(file: SourceFile) -> _SavedFile:
    """A half-written last line is left for the next reader."""
    return _SavedFile(
        file.seen.identity,
        file.token,
        file.size,
        file.seen_size,
        file.modified_ns,
        file.settled_ns,
        file.mark,
        file.latest_ns,
        tuple(lines for lines in file.unusual if lines[0] < file.size),
        [(flaw, line) for flaw, line in (file.flaws or {}).items() if flaw.offset < file.size],
        file.excess_flaws,
        file.lines.known,
    )


def _still_holds(old: _SavedFile, file: SourceFile) -> bool:
    """It is untouched or has grown, and both ends of what we read are as they were."""
    seen = file.seen
    if file.size or seen.size < old.seen_size or (seen.size == old.seen_size and seen.modified_ns != old.modified_ns):
        return False
    if seen.changed_ns == old.settled_ns and seen.size == old.seen_size:
        return True
    try:
        with opened(seen.path) as descriptor:
            return mark(descriptor, old.size) == old.mark
    except OSError:
        return False


def _resumed(old: _SavedFile, file: SourceFile) -> SourceFile:
    file.layout, file.is_trace, file.token = "lines", True, old.token
    file.size, file.seen_size, file.mark, file.settled_ns = old.size, old.seen_size, old.mark, old.settled_ns
    file.modified_ns, file.latest_ns, file.unusual = old.modified_ns, old.latest_ns, old.unusual
    file.flaws, file.excess_flaws, file.lines = dict(old.flaws) or None, old.excess_flaws, LineCounter(old.lines)
    return file
