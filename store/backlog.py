"""What is still to be listed: a stack with the newest on top, and the work that is under way."""

from msgspec import Struct

from ..loaders.listing.lines import line_start
from ..loaders.sources.files import opened
from .source_file import SourceFile

_TRICKLE_BYTES = 1 << 20
# How much slower a byte of file is to list than one of plain OTLP, judged by its name.
_COMPRESSED_WEIGHT = 10
_COMPRESSED_SUFFIXES = (".gz", ".zst", ".zstd")


class Work(Struct, eq=False, gc=False):
    """A file that is to be looked at or, once `planned`, a stretch of it that is to be listed."""

    file: SourceFile
    weight: int
    arrived_ns: int | None
    planned: bool = False
    lines: tuple[int, int] | None = None
    attempts: int = 0


class Backlog:
    def __init__(self) -> None:
        self.pending = 0  # bytes that are waiting
        self.under_way: set[Work] = set()
        self._stack: list[Work] = []
        self._unplanned: set[SourceFile] = set()

    @property
    def has_work(self) -> bool:
        return bool(self._stack)

    @property
    def is_done(self) -> bool:
        return not self._stack and not self.under_way

    @property
    def is_trickling(self) -> bool:
        return not self.under_way and self.pending < _TRICKLE_BYTES

    def unfinished(self) -> list[Work]:
        """Newest first."""
        return [*self.under_way, *reversed(self._stack)]

    def add_file(self, file: SourceFile, arrived_ns: int | None) -> None:
        if file not in self._unplanned:
            self._unplanned.add(file)
            self.put_back(Work(file, _growth(file), arrived_ns))

    def add_lines(self, file: SourceFile, start: int, end: int, arrived_ns: int | None) -> None:
        if start < end:
            self.push(Work(file, end - start, arrived_ns, planned=True, lines=(start, end)))

    def add_whole(self, file: SourceFile, arrived_ns: int | None, *, first: bool) -> None:
        """For the general reader."""
        weight = max(_growth(file) or file.size, file.size * _factor(file) * first)
        self.push(Work(file, weight, arrived_ns, planned=True))

    def push(self, work: Work) -> None:
        work.file.unlisted += 1
        self.put_back(work)

    def put_back(self, work: Work) -> None:
        self._stack.append(work)
        self.pending += work.weight

    def pop(self) -> Work:
        work = self._stack.pop()
        self.pending -= work.weight
        if not work.planned:
            self._unplanned.discard(work.file)
        return work

    def split(self, work: Work, most: int) -> Work:
        """The newest lines of a long stretch. The rest goes back."""
        if work.lines is None or work.weight <= most:
            return work
        start, end = work.lines
        try:
            with opened(work.file.seen.path) as descriptor:
                cut = line_start(descriptor, end - most, start)
        except OSError:
            return work  # its listing fails too, and that is handled
        self.add_lines(work.file, start, cut, work.arrived_ns)
        work.weight, work.lines = end - cut, (cut, end)
        return work

    def reweigh(self) -> None:
        """After the cache has supplied listings. A file that has nothing more need not be looked at."""
        self._unplanned = {file for file in self._unplanned if not file.size or _growth(file)}
        self._stack = [work for work in self._stack if work.planned or work.file in self._unplanned]
        for work in self._stack:
            if not work.planned:
                work.weight = _growth(work.file)
        self.pending = sum(work.weight for work in self._stack)


def _factor(file: SourceFile) -> int:
    return _COMPRESSED_WEIGHT if file.seen.path.endswith(_COMPRESSED_SUFFIXES) else 1


def _growth(file: SourceFile) -> int:
    return abs(file.seen.size - file.size) * _factor(file)
