"""A private copy of a followed file, so that its runs still open after it is truncated or removed."""

import os
import struct
from bisect import bisect_right

from .files import FileChangedError
from .spool import Ring, Slot

BLOCK_BYTES = 1 << 19

_BLOCK = struct.Struct("<QIQII")  # where it starts in the file, its length there, and its slot


def copy_blocks(descriptor: int, start: int, end: int, ring: Ring) -> bytes:
    """Copy a part of a file. The result describes the copy, and can be joined to those of other parts."""
    blocks = bytearray()
    for offset in range(start, end, BLOCK_BYTES):
        data = os.pread(descriptor, min(BLOCK_BYTES, end - offset), offset)
        slot = ring.write(data)
        blocks += _BLOCK.pack(offset, len(data), slot.offset, slot.length, slot.checksum)
    return bytes(blocks)


class Copy:
    """Reads what `copy_blocks` kept of a file."""

    def __init__(self, blocks: bytes, ring: Ring) -> None:
        self._blocks = sorted(_BLOCK.iter_unpack(blocks))
        self._ring = ring
        self._latest: tuple[int, bytes | None] = (-1, None)

    def read(self, length: int, offset: int) -> bytes:
        """As `os.pread`. Raises FileChangedError unless all of it was copied and is still there."""
        found = bytearray()
        while len(found) < length:
            position = offset + len(found)
            place = bisect_right(self._blocks, position, key=lambda block: block[0]) - 1
            if place < 0:
                raise FileChangedError
            start, size, *slot = self._blocks[place]
            if self._latest[0] != place:
                self._latest = (place, self._ring.read(Slot(*slot)))
            if (data := self._latest[1]) is None or position >= start + size:
                raise FileChangedError
            found += data[position - start : offset + length - start]
        return bytes(found)
