"""A table's rows, turned back into the OTLP JSON that the Collector received."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec

from ...values import Json, decode

_KINDS = {"internal": 1, "server": 2, "client": 3, "producer": 4, "consumer": 5}
_STATUSES = {"ok": 1, "error": 2}
# The table has no column for what an SDK dropped. A span that is exactly at the default limit has most likely lost
# something, and taking it for whole would blame the agent for the loss.
_SDK_LIMIT = 128
_TAGS: dict[type, str] = {str: "stringValue", bool: "boolValue", int: "intValue", float: "doubleValue"}


class _Pairs(list[tuple[str, Any]]):
    """A JSON object. A column of the JSON type repeats a key when it holds both `ai.prompt` and `ai.prompt.tools`."""


def span_line(row: bytes) -> bytes:
    column = _columns(row)
    attributes = _attributes(column["SpanAttributes"])
    events = zip(column["EventTimes"], column["EventNames"], column["EventAttributes"], strict=False)
    span = {
        "traceId": column["TraceId"],
        "spanId": column["SpanId"],
        "parentSpanId": column["ParentSpanId"],
        "name": column["SpanName"],
        "kind": _KINDS.get(_last_word(column["SpanKind"]), 0),
        "startTimeUnixNano": column["Start"],
        "endTimeUnixNano": column["End"],
        "attributes": attributes,
        "droppedAttributesCount": int(len(attributes) == _SDK_LIMIT),
        "droppedEventsCount": int(len(column["EventNames"]) == _SDK_LIMIT),
        "events": [{"timeUnixNano": at, "name": name, "attributes": _attributes(pairs)} for at, name, pairs in events],
        "status": {"code": _STATUSES.get(_last_word(column["StatusCode"]), 0), "message": column["StatusMessage"]},
    }
    resource = {"attributes": _attributes(column["ResourceAttributes"])}
    scoped = {"scope": {"name": column["ScopeName"]}, "spans": [span]}
    return msgspec.json.encode({"resourceSpans": [{"resource": resource, "scopeSpans": [scoped]}]}) + b"\n"


def log_line(row: bytes) -> bytes:
    column = _columns(row)
    record = {
        "traceId": column["TraceId"],
        "spanId": column["SpanId"],
        "timeUnixNano": column["Time"],
        "eventName": column["EventName"],
        "body": _any_value(_body(column["Body"])),
        "attributes": _attributes(column["LogAttributes"]),
    }
    return msgspec.json.encode({"resourceLogs": [{"scopeLogs": [{"logRecords": [record]}]}]}) + b"\n"


def _columns(row: bytes) -> dict[str, Any]:
    return dict(json.loads(row.decode(errors="replace"), object_pairs_hook=_Pairs))


def _last_word(name: str) -> str:
    """Exporters have written both `Error` and `STATUS_CODE_ERROR`."""
    return name.rpartition("_")[2].lower()


def _body(text: str) -> Json:
    """The exporter stores a structured body as JSON text."""
    try:
        return decode(text) if text.startswith("{") else text or None
    except ValueError:
        return text


def _attributes(pairs: _Pairs) -> list[Json]:
    return [{"key": key, "value": _any_value(value)} for key, value in _dotted(pairs, "")]


def _dotted(pairs: _Pairs, prefix: str) -> Iterator[tuple[str, Any]]:
    """A column of the JSON type splits keys at their dots."""
    for key, value in pairs:
        if isinstance(value, _Pairs):
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _any_value(value: Json | _Pairs) -> dict[str, Json]:
    if tag := _TAGS.get(type(value)):
        return {tag: value}  # pyright: ignore[reportReturnType]
    if isinstance(value, (_Pairs, dict)):
        pairs = value.items() if isinstance(value, dict) else value
        return {"kvlistValue": {"values": [{"key": key, "value": _any_value(item)} for key, item in pairs]}}
    if isinstance(value, list):
        return {"arrayValue": {"values": [_any_value(item) for item in value]}}
    return {}
