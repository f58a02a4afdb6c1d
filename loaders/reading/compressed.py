"""Whole-file gzip and zstd, of any number of frames, and the Collector's zstd for each message."""

import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from typing import Protocol

from msgspec import Struct

from .limits import RECORD_BYTES, TOO_LARGE, Patience
from .stage import Damage, Piece, Stage

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_ZSTD_SKIPPABLE = b"\x50\x2a\x4d\x18"
_GZIP_MAGIC = b"\x1f\x8b\x08"

# So few bytes unpack to 32 MB at most, and little is lost with them when they turn out to be damaged.
_SLICE = 1024
# A frame that was cut short swallows up to a block of the next before it fails.
_LOOK_BACK = 256 * 1024


class _Frame(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, /) -> bytes: ...


class Codec(Struct, frozen=True):
    name: str
    openings: tuple[bytes, ...]  # the first starts every frame that holds data
    frame: Callable[[], _Frame]


CODECS = (
    Codec("zstd", (ZSTD_MAGIC, _ZSTD_SKIPPABLE), zstd.ZstdDecompressor),
    Codec("gzip", (_GZIP_MAGIC,), lambda: zlib.decompressobj(wbits=31)),
)


class Compressed:
    """Unpacks frame after frame into the stage within. After damage it goes on at the next frame."""

    def __init__(self, codec: Codec, within: Stage, patience: Patience) -> None:
        self._codec = codec
        self._within = within
        self._patience = patience
        self._data = bytearray()
        self._at = 0  # the next byte to unpack; those before it are kept to look back through
        self._begun = 0  # where the current frame starts
        self._frame: _Frame | None = None
        self._lost = False
        patience.amplified = True

    def feed(self, data: bytes) -> Iterator[Piece]:
        self._data += data
        while self._at < len(self._data) and (not self._lost or self._frame or self._find_frame()):
            piece = bytes(self._data[self._at : self._at + _SLICE])
            if self._frame is None:
                self._frame = self._codec.frame()
                self._begun = self._at
            if self._begun and self._data.startswith(self._codec.openings, self._begun):
                self._discard(self._begun)  # the frame before ended where it should have
            frame = self._frame
            try:
                plain = frame.decompress(piece)
            except zlib.error, zstd.ZstdError:
                yield from self._abandon_frame("is damaged")
                continue
            self._at += len(piece)
            if frame.eof:
                self._at -= len(frame.unused_data)
                self._frame, self._lost = None, False
            if plain:
                yield from self._within.feed(plain)
        self._discard(max(0, self._at - _LOOK_BACK))

    def drain(self, final: bool) -> Iterator[Piece]:
        while final and self._frame:
            yield from self._abandon_frame("is cut off")
            yield from self.feed(b"")
        yield from self._within.drain(final)

    def _find_frame(self) -> bool:
        magic = self._codec.openings[0]
        found = self._data.find(magic)
        self._discard(found if found >= 0 else max(0, len(self._data) - len(magic)))
        return found >= 0

    def _abandon_frame(self, how: str) -> Iterator[Piece]:
        yield from self._within.drain(False)
        if not self._lost:
            yield Damage(None, f"{self._codec.name} data {how}")
        self._patience.spend(self._at)
        self._discard(1)
        self._frame, self._at, self._lost = None, 0, True

    def _discard(self, count: int) -> None:
        del self._data[:count]
        self._at, self._begun = max(0, self._at - count), max(0, self._begun - count)


def unpack_message(data: bytes) -> bytes:
    """One zstd frame. Raises ValueError if it is damaged or holds too much."""
    frame = zstd.ZstdDecompressor()
    try:
        if (zstd.get_frame_info(data).decompressed_size or 0) > RECORD_BYTES:
            raise ValueError(TOO_LARGE)
        plain = frame.decompress(data, RECORD_BYTES + 1)
    except zstd.ZstdError:
        raise ValueError("zstd data is damaged") from None
    if len(plain) > RECORD_BYTES:
        raise ValueError(TOO_LARGE)
    if not frame.eof or frame.unused_data:
        raise ValueError("zstd data does not match the record's length")
    return plain
