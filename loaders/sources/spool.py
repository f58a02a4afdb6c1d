"""Scratch space for bytes that cannot be read from their source again."""

import fcntl
import os
import tempfile
import threading
import zlib
from collections.abc import Generator
from contextlib import contextmanager
from functools import cache
lazy from compression import zstd

from msgspec import Struct

_WRITING = threading.Lock()


class Spool(Struct, frozen=True):
    """A compressed, append-only file with no name, so that it vanishes however the program ends.

    Workers inherit the descriptor under the same number, and write to it too.
    """

    descriptor: int

    def write(self, data: bytes) -> tuple[int, int]:
        """The offset and length to read it back with."""
        with _WRITING:
            packed = _pack(data)
            fcntl.lockf(self.descriptor, fcntl.LOCK_EX)
            try:
                offset = os.lseek(self.descriptor, 0, os.SEEK_END)
                _write_all(self.descriptor, packed, offset)
            finally:
                fcntl.lockf(self.descriptor, fcntl.LOCK_UN)
        return offset, len(packed)

    def read(self, offset: int, length: int) -> bytes:
        return _unpack(os.pread(self.descriptor, length, offset))


class Slot(Struct, frozen=True, array_like=True, gc=False):
    offset: int
    length: int
    checksum: int


class Ring(Struct):
    """A spool of bounded size that overwrites its oldest content. Only one process writes to it."""

    descriptor: int
    capacity: int
    written: int = 0

    def write(self, data: bytes) -> Slot:
        with _WRITING:
            packed = _pack(data)
        room = self.capacity - self.written % self.capacity
        if len(packed) > room:
            self.written += room
        offset = self.written % self.capacity
        _write_all(self.descriptor, packed, offset)
        self.written += len(packed)
        return Slot(offset, len(packed), zlib.crc32(packed))

    def read(self, slot: Slot) -> bytes | None:
        """None if the slot has been overwritten."""
        packed = os.pread(self.descriptor, slot.length, slot.offset)
        return _unpack(packed) if zlib.crc32(packed) == slot.checksum else None


@contextmanager
def nameless_file() -> Generator[int]:
    with tempfile.TemporaryFile(prefix="agentsight-") as file:
        yield file.fileno()


def _write_all(descriptor: int, data: bytes, offset: int) -> None:
    written = 0
    while written < len(data):  # a short write is how a full disk first shows
        written += os.pwrite(descriptor, data[written:], offset + written)


def _pack(data: bytes) -> bytes:
    return _compressor().compress(data, zstd.ZstdCompressor.FLUSH_FRAME)


def _unpack(frame: bytes) -> bytes:
    return zstd.ZstdDecompressor().decompress(frame)


@cache
def _compressor() -> zstd.ZstdCompressor:
    return zstd.ZstdCompressor(level=1)
