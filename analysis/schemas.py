"""Where a value's shape departs from a JSON Schema: its required fields and types, not its ranges or patterns."""

from collections.abc import Iterator

from ..loaders.values import Json, as_dict, as_list, as_text
from .drift import Drift
from .shapes import type_of

_DEEPEST = 40  # a schema may refer to itself


def departures(value: Json, schema: Json) -> list[Drift]:
    root = as_dict(schema)
    if not root:
        return []
    # MCP servers describe a result that is no object as the field `result` of one.
    if list(as_dict(root.get("properties"))) == ["result"] and "result" not in as_dict(value):
        value = {"result": value}
    return list(dict.fromkeys(_check(value, root, root, "", 0)))


def _check(value: Json, schema: dict[str, Json], root: dict[str, Json], path: str, depth: int) -> Iterator[Drift]:
    if depth > _DEEPEST or value is None:
        return
    if target := as_text(schema.get("$ref")):
        yield from _check(value, _resolve(root, target), root, path, depth + 1)
    if choices := as_list(schema.get("anyOf") or schema.get("oneOf")):
        tried = [list(_check(value, as_dict(choice), root, path, depth + 1)) for choice in choices]
        yield from min(tried, key=len)
    stated = schema.get("type")
    types = [as_text(name).replace("integer", "number") for name in as_list(stated) or [stated] if name]
    if types and type_of(value) not in types:
        yield Drift("retyped", path, " or ".join(types), type_of(value))
    elif isinstance(value, list):
        for item in value:
            yield from _check(item, as_dict(schema.get("items")), root, f"{path}[]", depth + 1)
    elif isinstance(value, dict):
        fields, prefix = as_dict(schema.get("properties")), f"{path}." if path else ""
        yield from _fields_out_of_place(value, schema, prefix)
        for key in filter(value.__contains__, fields):
            yield from _check(value[key], as_dict(fields[key]), root, prefix + key, depth + 1)


def _fields_out_of_place(value: dict[str, Json], schema: dict[str, Json], prefix: str) -> list[Drift]:
    gone = [prefix + as_text(key) for key in as_list(schema.get("required")) if as_text(key) not in value]
    new = [prefix + key for key in value if key not in as_dict(schema.get("properties"))]
    if len(gone) == len(new) == 1:
        return [Drift("renamed", gone[0], now=new[0])]
    forbidden = new if schema.get("additionalProperties") is False else []
    return [*(Drift("gone", path) for path in gone), *(Drift("new", path) for path in forbidden)]


def _resolve(root: dict[str, Json], pointer: str) -> dict[str, Json]:
    for key in pointer.split("/")[1:]:
        root = as_dict(root.get(key))
    return root
