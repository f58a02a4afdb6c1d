"""What differs between two tool catalogs."""

from collections.abc import Iterable

from ...loaders.messages import ToolDefinition
from ...loaders.values import Json, as_dict, as_list, as_text
from .values import fingerprint

_UNORDERED = ("required", "type", "anyOf", "oneOf")


def catalog(tools: Iterable[ToolDefinition]) -> dict[str, Json]:
    found: dict[str, Json] = {}
    for tool in tools:
        parts = {"description": tool.description, "parameters": tool.parameters, "output_schema": tool.output_schema}
        found[tool.name] = {name: _in_order(part) for name, part in parts.items() if part}
    return found


def _in_order(schema: Json, key: str = "") -> Json:
    if isinstance(schema, dict):
        return {name: _in_order(item, name) for name, item in schema.items()}
    if isinstance(schema, list):
        items = [_in_order(item) for item in schema]
        return sorted(items, key=fingerprint) if key in _UNORDERED else items
    return schema


def essentials(a: Json, b: Json, is_required: tuple[bool, bool] | None = None) -> tuple[Json, Json]:
    """Two schemas, reduced to what both say of fields, types and choices.

    Each framework derives a schema from a function in its own way: with titles, bounds, `null` for an optional
    field, or every field required.
    """
    one, other = _stated(a, is_required and is_required[0]), _stated(b, is_required and is_required[1])
    left, right = ({key: side[key] for key in side if key in one and key in other} for side in (one, other))
    if "items" in left:
        left["items"], right["items"] = essentials(left["items"], right["items"])
    if "properties" in left:
        fields_a, fields_b = dict(as_dict(left["properties"])), dict(as_dict(right["properties"]))
        for name in fields_a.keys() & fields_b.keys():
            required = name in as_list(left["required"]), name in as_list(right["required"])
            fields_a[name], fields_b[name] = essentials(fields_a[name], fields_b[name], required)
        left["properties"], right["properties"] = fields_a, fields_b
    del left["required"], right["required"]
    return left, right


def _stated(schema: Json, is_required: bool | None) -> dict[str, Json]:
    whole = as_dict(schema)
    variants = [as_dict(each) for each in as_list(whole.get("anyOf") or whole.get("oneOf"))] or [whole]
    types = {as_text(name) for each in variants for name in as_list(each.get("type")) or [each.get("type")]} - {""}
    stated: dict[str, Json] = {"required": []}
    for each in (*variants, whole):
        stated |= {key: each[key] for key in ("description", "enum", "items", "properties", "required") if key in each}
    if types - {"null"}:
        stated["type"] = " or ".join(sorted(types - {"null"}))
    if is_required is not None:
        stated["optional"] = not is_required or "null" in types or "default" in whole
    return stated
