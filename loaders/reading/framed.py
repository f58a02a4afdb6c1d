"""Binary files whose records each start with their length: the Collector's, and bare OTLP protobuf."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from ..values import Json, as_dict
from .compressed import ZSTD_MAGIC, unpack_message
from .limits import RECORD_BYTES, TOO_LARGE, Patience, decode_record
from .stage import Damage, Document, Piece
lazy from ..formats.otlp_protobuf import decode_any_request

_VARINT = rb"[\x80-\xff]{0,4}[\x00-\x7f]"
# A request starts with a resource, which starts with an attribute or is empty.
_REQUEST = rb"\x0a%b\x0a(?:\x00|%b\x0a%b\x0a)" % (_VARINT, _VARINT, _VARINT)
_RESOURCE_HEADER = re.compile(rb"\x0a(%b)" % _VARINT)
_HEADER_BYTES = 32


class Framing(Struct, frozen=True):
    extent: Callable[[bytes], tuple[int, int] | None]  # where the payload starts and ends; None if too short to say
    likely_start: re.Pattern[bytes]


def _prefixed_extent(header: bytes) -> tuple[int, int] | None:
    return (4, 4 + int.from_bytes(header[:4])) if len(header) >= 4 else None


def _resource_extent(header: bytes) -> tuple[int, int] | None:
    """A request is nothing but its resources, one after another, and each of them alone is a request too."""
    if found := _RESOURCE_HEADER.match(header):
        return 0, found.end() + sum((byte & 0x7F) << 7 * index for index, byte in enumerate(found[1]))
    if header[:1] == b"\n" and len(header) < 6:
        return None
    raise ValueError("not the start of an OTLP protobuf record")


PREFIXED = Framing(
    _prefixed_extent, re.compile(rb'(?s)[\x00-\x0f]...(?:%b|\{"|%b)' % (re.escape(ZSTD_MAGIC), _REQUEST))
)
BARE = Framing(_resource_extent, re.compile(_REQUEST))


class Framed:
    """A damaged record's length cannot be trusted either, so after one we look for the next that decodes."""

    def __init__(self, framing: Framing, patience: Patience) -> None:
        self._framing = framing
        self._patience = patience
        self._data = bytearray()
        self._offset = 0
        self._tried = 0
        self._lost = False
        patience.amplified = True

    def feed(self, data: bytes) -> Iterator[Piece]:
        self._data += data
        return self.drain(False)

    def drain(self, final: bool) -> Iterator[Piece]:
        while self._data and (not self._lost or self._find_start()):
            place = f"byte {self._offset}"
            try:
                taken = self._take(final)
            except ValueError as error:
                if not self._lost:
                    yield Damage(place, str(error), {"resourceSpans": []} if self._starts_well() else None)
                self._patience.spend(self._effort(error))
                self._lost = True
                self._discard(1)
                continue
            if taken is None:
                return
            request, size = taken
            if self._lost and not any(request.values()):  # any bytes may pass for an empty request
                self._discard(1)
                continue
            self._lost = False
            self._discard(size)
            if request:
                yield Document(request, place)

    def _starts_well(self) -> bool:
        return self._framing.likely_start.match(self._data) is not None

    def _take(self, final: bool) -> tuple[dict[str, Json], int] | None:
        """The first record and its size, or None until all of it is here."""
        self._tried = 0
        extent = self._framing.extent(bytes(self._data[:_HEADER_BYTES]))
        if extent and extent[1] - extent[0] > RECORD_BYTES:
            raise ValueError(TOO_LARGE)
        if extent is None or extent[1] > len(self._data):
            if final:
                raise ValueError("record is cut off by the end of the file")
            return None
        start, end = extent
        if start == end:
            self._patience.spend(end, binary=True)
            return {}, end
        self._tried = end
        return _decode(bytes(self._data[start:end])), end

    def _effort(self, error: ValueError) -> int:
        """The bytes that a failed try has cost."""
        return RECORD_BYTES if self._tried and str(error) == TOO_LARGE else self._tried

    def _find_start(self) -> bool:
        found = self._framing.likely_start.search(self._data)
        skipped = found.start() if found else max(0, len(self._data) - _HEADER_BYTES)
        self._discard(skipped)
        self._patience.spend(skipped, pieces=bool(found), binary=True)
        return found is not None

    def _discard(self, count: int) -> None:
        del self._data[:count]
        self._offset += count


def _decode(payload: bytes) -> dict[str, Json]:
    if payload.startswith(ZSTD_MAGIC):
        payload = unpack_message(payload)
    if payload.startswith(b"{"):
        return as_dict(decode_record(payload))

    return decode_any_request(payload) if payload else {}
