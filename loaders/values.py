"""JSON values: decoding, encoding, and reading a value that may have the wrong type."""

import json
import math
from typing import TYPE_CHECKING, Any

import msgspec

if TYPE_CHECKING:
    type Json = bool | int | float | str | list[Json] | dict[str, Json] | None
else:
    Json = Any  # msgspec cannot follow a recursive alias

NESTING = 200
TOO_DEEP = f"JSON is nested deeper than the limit of {NESTING} levels"

_decode = msgspec.json.Decoder().decode
_encode = msgspec.json.Encoder().encode
_encode_sorted = msgspec.json.Encoder(order="sorted").encode


def decode(data: bytes | str | memoryview) -> Json:
    """Parse JSON, or raise ValueError."""
    try:
        return _decode(data)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    except ValueError:
        return _decode_leniently(data if isinstance(data, str) else str(data, "utf-8", "replace"))


def _decode_leniently(text: str) -> Json:
    """Python and Node write bare NaN and half emoji, which only the standard parser takes."""
    try:
        plain = json.dumps(json.loads(text, parse_constant=str, parse_float=_finite), ensure_ascii=False)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    return json.loads(plain.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def _finite(digits: str) -> float | str:
    number = float(digits)
    return number if math.isfinite(number) else digits


def encode(value: Json, *, sort_keys: bool = False) -> str:
    return (_encode_sorted if sort_keys else _encode)(value).decode()


def as_dict(value: Json) -> dict[str, Json]:
    return value if isinstance(value, dict) else {}


def as_list(value: Json) -> list[Json]:
    return value if isinstance(value, list) else []


def as_text(value: Json) -> str:
    """A string as it is, nothing as "", and anything else as JSON."""
    if isinstance(value, str):
        return value
    return "" if value is None else encode(value)


def as_int(value: Json) -> int | None:
    if type(value) is int or value is None:
        return value
    if type(value) is not str and type(value) is not float:
        return None
    try:
        return int(value)
    except ValueError, OverflowError:
        number = as_float(value)
        return None if number is None else int(number)


def as_float(value: Json) -> float | None:
    if value is None or isinstance(value, (bool, list, dict)):
        return None
    try:
        number = float(value)
    except ValueError, OverflowError, TypeError:
        return None
    return number if math.isfinite(number) else None


def first(values: dict[str, Json], *keys: str) -> Json:
    """The value of the first key that has one."""
    for key in keys:
        if key in values and (value := values[key]) is not None:
            return value
    return None


def text_of(values: dict[str, Json], *keys: str) -> str | None:
    """The value of the first key that has one, as text that is not empty."""
    for key in keys:
        if key in values and (value := values[key]) is not None:
            return as_text(value) or None
    return None
