"""How much of a file we are willing to read."""

import gc

from ..values import NESTING, TOO_DEEP, Json, decode

MEGABYTE = 1 << 20
RECORD_BYTES = 256 * MEGABYTE

TOO_LARGE = f"record is over the limit of {RECORD_BYTES // MEGABYTE} MB"

# The bytes, and the lines or other pieces, that may go by before the first record; and between two in a binary file.
_SEARCH = (16 * MEGABYTE, 50_000)
_GAP = (2048 * MEGABYTE, 500_000)
_BINARY_BYTES = 64 * 1024


def decode_record(data: bytes | str | memoryview) -> Json:
    """Parse one JSON value, or raise ValueError."""
    value = decode(data)
    if len(data) > 2 * NESTING and _too_deep(value):
        raise ValueError(TOO_DEEP)
    return value


def _too_deep(value: Json) -> bool:
    # The collector lists what a whole level of containers holds in one call, ten times faster than a loop.
    level: list[Json] = [value]
    for _ in range(NESTING):
        if not (level := gc.get_referents(*level)):
            return False
    return any(isinstance(item, (dict, list)) for item in level)


class GiveUp(Exception):
    """The rest of the file will not be read. The message says why."""


class Patience:
    """Counts what has gone by since the last record, and gives up on junk and on compression bombs."""

    def __init__(self, *, endless: bool) -> None:
        self.amplified = False  # a few bytes of the file can cost a great deal of work
        self._endless = endless
        self._rewarded = False
        self._bytes = self._pieces = self._binary = 0

    def renew(self) -> None:
        self._rewarded = True
        self._bytes = self._pieces = 0

    def spend(self, size: int, *, pieces: int = 1, binary: bool = False) -> None:
        self._bytes += size
        self._pieces += pieces
        if self._rewarded or self._endless:
            if self.amplified and (self._bytes > _GAP[0] or self._pieces > _GAP[1]):
                raise GiveUp(f"no record in {_in_words(_GAP)}, as in a compression bomb; the rest is not read")
            return
        self._binary += size * binary
        if self._binary > _BINARY_BYTES:
            raise GiveUp("it holds binary data that is not OTLP")
        if self._bytes > _SEARCH[0] or self._pieces > _SEARCH[1]:
            raise GiveUp(f"no record of a known format in its first {_in_words(_SEARCH)}")


def _in_words(allowance: tuple[int, int]) -> str:
    return f"{allowance[0] // MEGABYTE:,} MB or {allowance[1]:,} lines"
