"""Finds where a JSON object ends, or goes wrong, without building it."""

import re
from contextlib import suppress

import jiter
import msgspec
from msgspec import Struct

from ..values import Json

_skip = msgspec.json.Decoder(msgspec.Raw).decode
_ERROR = re.compile(r"JSON is malformed: (.*) \(byte (\d+)\)")
_UNFINISHED_WORD = re.compile(rb"[A-Za-z]{0,7}\Z")  # such as half of Infinity, or nothing after a minus sign
# What Python and Node write and msgspec refuses, each with a stand-in of its length.
_STAND_INS = ((b"NaN", b"1.0"), (b"Infinity", b"1.000000"), (b"\\ud", b"\\u0"), (b"\\uD", b"\\u0"))
_SHALLOW_BYTES = 128  # too few to nest deeper than jiter allows


class Malformed(Struct, frozen=True):
    at: int
    cause: str


class Extents:
    """The objects in bytes that do not change meanwhile."""

    def __init__(self, data: bytearray) -> None:
        self._data = data
        self._strict = False

    def end_of(self, start: int) -> int | Malformed | None:
        """The offset after the object at `start`, or None if it is unfinished. May raise RecursionError."""
        end = _end_of(self._data, start)
        # Half an emoji near the end passes for one that is unfinished.
        suspect = isinstance(end, Malformed) or (end is None and b"\\u" in self._data[-16:])
        if suspect and not self._strict:
            self._data, self._strict = _made_strict(self._data), True
            end = _end_of(self._data, start)
        if isinstance(end, Malformed) and _UNFINISHED_WORD.match(self._data, end.at):
            return None
        return end


def _made_strict(data: bytearray) -> bytearray:
    for written, stand_in in _STAND_INS:
        if written in data:
            data = data.replace(written, stand_in)
    return data


def _end_of(data: bytearray, start: int) -> int | Malformed | None:
    with memoryview(data) as whole, whole[start:] as rest:
        try:
            return start + len(_skip(rest))
        except msgspec.DecodeError as error:
            found = _ERROR.match(str(error))
    if found is None:
        return None
    cause, at = found[1], start + int(found[2])
    if cause == "trailing characters":
        return data.rindex(b"}", start, at - 1) + 1
    return Malformed(at, cause)


def opening_of(data: bytearray) -> Json:
    """As much of a JSON value as its first bytes hold."""
    for part in (data, data[:_SHALLOW_BYTES]):
        with suppress(ValueError):
            return jiter.from_json(_made_strict(part).decode(errors="ignore").encode(), partial_mode="trailing-strings")
    return None
