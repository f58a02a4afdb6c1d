"""Finding line boundaries in a file without reading more of it than that takes."""

import os
from bisect import bisect_right, insort

from msgspec import Struct

_STEP = 1 << 17


def next_line_start(descriptor: int, offset: int, limit: int) -> int:
    """The first offset from `offset` on at which a line starts, or `limit` if there is none before it."""
    if offset <= 0:
        return 0
    for start in range(offset - 1, limit, _STEP):
        if (found := os.pread(descriptor, min(_STEP, limit - start), start).find(b"\n")) >= 0:
            return start + found + 1
    return limit


def line_start(descriptor: int, offset: int, limit: int = 0) -> int:
    """Where the line that holds `offset` starts, looking no further back than `limit`."""
    end, step = offset, 64  # at the end of a file, the first byte tells
    while end > limit:
        start = max(limit, end - step)
        if (found := os.pread(descriptor, end - start, start).rfind(b"\n")) >= 0:
            return start + found + 1
        end, step = start, _STEP
    return limit


class LineCounter(Struct, gc=False):
    """Counts lines only when a problem needs its number, and never the same ones twice."""

    known: list[tuple[int, int]] = []  # offsets, with the number of lines that end before each

    def lines_before(self, descriptor: int, offset: int) -> int:
        place = bisect_right(self.known, offset, key=lambda pair: pair[0])
        counted, lines = self.known[place - 1] if place else (0, 0)
        if counted < offset:
            for start in range(counted, offset, _STEP):
                lines += os.pread(descriptor, min(_STEP, offset - start), start).count(b"\n")
            insort(self.known, (offset, lines))
        return lines
