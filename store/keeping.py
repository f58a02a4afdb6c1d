"""Guards followed files against rotation: keeps the busiest open, and copies what has been listed of each."""

import os
from contextlib import suppress

from ..loaders.sources.copies import BLOCK_BYTES, copy_blocks
from ..loaders.sources.files import mark, opened
from ..loaders.sources.spool import Ring
from .source_file import SourceFile

_MOST_HELD = 32


class Keeping:
    def __init__(self, ring: Ring) -> None:
        self._ring = ring
        self._held: dict[SourceFile, int] = {}
        self._uncopied: dict[SourceFile, list[tuple[int, int]]] = {}

    def hold(self, file: SourceFile, descriptor: int, *, busy: bool) -> None:
        """What is written just before a file is removed can only be read through an open descriptor."""
        if file in self._held:
            self._held[file] = self._held.pop(file)
        elif busy or len(self._held) < _MOST_HELD:
            self._held[file] = os.dup(descriptor)
            if len(self._held) > _MOST_HELD:
                os.close(self._held.pop(next(iter(self._held))))

    def held(self, file: SourceFile) -> int | None:
        return self._held.get(file)

    def keep(self, file: SourceFile, start: int, end: int, *, now: bool) -> None:
        if now:
            self._copy(file, start, end)
        else:
            self._uncopied.setdefault(file, []).append((start, end))

    def copy_some(self) -> bool:
        """For when there is nothing else to do. Half of the room is left for what arrives later."""
        if self._ring.written > self._ring.capacity // 2:
            self._uncopied.clear()
        if not self._uncopied:
            return False
        file, ranges = next(iter(self._uncopied.items()))
        start, end = ranges.pop(0)
        cut = max(start, end - 2 * BLOCK_BYTES)
        if cut > start:
            ranges.insert(0, (start, cut))
        if not ranges:
            del self._uncopied[file]
        self._copy(file, cut, end)
        return True

    def release(self, file: SourceFile) -> None:
        """The file is gone: copy the rest if it can still be read."""
        for start, end in self._uncopied.pop(file, ()):
            self._copy(file, start, end)
        if file in self._held:
            os.close(self._held.pop(file))

    def close(self) -> None:
        while self._held:
            os.close(self._held.popitem()[1])

    def _copy(self, file: SourceFile, start: int, end: int) -> None:
        with suppress(OSError):  # with no copy, a run says that it was lost
            if file in self._held:
                self._copy_from(self._held[file], file, start, end)
            else:
                with opened(file.seen.path) as descriptor:
                    self._copy_from(descriptor, file, start, end)

    def _copy_from(self, descriptor: int, file: SourceFile, start: int, end: int) -> None:
        blocks = copy_blocks(descriptor, start, end, self._ring)
        if mark(descriptor, file.size) == file.mark:
            file.copied += blocks
