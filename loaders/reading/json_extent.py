"""Finds where a JSON object ends, or goes wrong, without building it."""

import re
from contextlib import suppress

import jiter
import msgspec
from msgspec import Struct

from ..values import Json

_skip = msgspec.json.Decoder(msgspec.Raw).decode
_ERROR = re.compile(r"JSON is malformed: (.*) \(byte (\d+)\)")
# What Python and Node write and msgspec refuses, each with a stand-in of its length.
_STAND_INS = ((b"NaN", b"1.0"), (b"Infinity", b"1.000000"), (b"\\ud", b"\\u0"), (b"\\uD", b"\\u0"))
_SHALLOW_BYTES = 128  # too few to nest deeper than jiter allows


class Malformed(Struct, frozen=True):
    at: int
    cause: str


def skippable(data: bytearray) -> bytearray:
    """The same bytes as far as structure and offsets go, in a form that `end_of_object` takes."""
    for written, stand_in in _STAND_INS:
        if written in data:
            data = data.replace(written, stand_in)
    return data


def end_of_object(data: bytearray, start: int) -> int | Malformed | None:
    """The offset after the object at `start`, or None if it is not all there. Raises RecursionError if far too deep."""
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
    # A number, or a word such as Infinity, may only be unfinished.
    if len(data) - at <= len(b"Infinity") and b"\n" not in data[at:]:
        return None
    return Malformed(at, cause)


def opening_of(data: bytes) -> Json:
    """As much of a JSON value as its first bytes hold."""
    for part in (data, data[:_SHALLOW_BYTES]):
        with suppress(ValueError):
            return jiter.from_json(part.decode(errors="ignore").encode(), partial_mode="trailing-strings")
    return None
