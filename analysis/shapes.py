"""The shape of a tool's result: its fields and their types, without the values."""

import re
from functools import lru_cache
from hashlib import blake2b

from ..loaders.values import Json

# Path to type, such as {"": "object", "items": "array", "items[]": "object", "items[].price": "number"}.
# A field of several types has them joined by "|". Keys that are data (ids, dates) are written `*`.
type Shape = dict[str, str]

_TYPES: dict[type, str] = {
    dict: "object",
    list: "array",
    str: "string",
    int: "number",
    float: "number",
    bool: "boolean",
    type(None): "null",
}
_DATA_KEY = re.compile(r"^\d|\d{3}|[@/]|^[A-Z]{1,4}-\d|\.\w{1,4}$")


def shape_of(value: Json) -> Shape:
    shape: Shape = {}
    _describe(value, "", shape)
    return shape


def signature(shape: Shape) -> str:
    """A short name that results with the same fields share, in any order, whichever of them are null."""
    return blake2b("\n".join(sorted(shape)).encode(errors="replace"), digest_size=4).hexdigest()


def type_of(value: Json) -> str:
    return _TYPES.get(type(value), "string")


def types_in(description: str) -> set[str]:
    """Null says nothing of a field's type, so it is left out."""
    return set(description.split("|")) - {"null"}


def _describe(value: Json, path: str, shape: Shape) -> None:
    name = type_of(value)
    known = shape.setdefault(path, name)
    if name not in known:
        shape[path] = "|".join(sorted([*known.split("|"), name]))
    if isinstance(value, dict):
        prefix = f"{path}." if path else ""
        for key, item in value.items():
            _describe(item, prefix + _field_name(key), shape)
    elif isinstance(value, list):
        inside = f"{path}[]"
        for item in value:
            _describe(item, inside, shape)


@lru_cache(maxsize=4096)
def _field_name(key: str) -> str:
    return "*" if _DATA_KEY.search(key) else key
