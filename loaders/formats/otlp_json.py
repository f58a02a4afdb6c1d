"""OTLP/JSON as the specification has it, and as tools really write it.

That takes in snake_case keys, base64 ids, enum names, the keys from before OTLP 0.15, and Tempo's `batches`.
"""

import binascii
import re
import zlib
from base64 import b64decode
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ..spans import Event, LogRecord, Record, Span
from ..values import Json, as_dict, as_float, as_int, as_list, as_text, first
from .format import self_contained_format

_SPAN_GROUPS = ("resourceSpans", "resource_spans", "batches")
_LOG_GROUPS = ("resourceLogs", "resource_logs")
_OTHER_GROUPS = ("resourceMetrics", "resource_metrics", "resourceProfiles", "resource_profiles")
_SCOPE_SPANS = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "instrumentation_library_spans")
_SCOPE_LOGS = ("scopeLogs", "scope_logs", "instrumentationLibraryLogs", "instrumentation_library_logs")
_SCOPE = ("scope", "instrumentationLibrary", "instrumentation_library")
_REQUEST_KEYS = frozenset((*_SPAN_GROUPS, *_LOG_GROUPS, *_OTHER_GROUPS)) - {"batches"}
_WRAPPERS = ("trace", "result")  # the query APIs of Tempo and Jaeger

_KINDS = {"INTERNAL": 1, "SERVER": 2, "CLIENT": 3, "PRODUCER": 4, "CONSUMER": 5}
ERROR_CODES = (2, "2", "STATUS_CODE_ERROR", "ERROR", "Error", "error")
_HEX = re.compile(r"(?:0x)?([0-9a-fA-F]+)")
_PLAIN_ID = re.compile(r"0*+[0-9a-f]++").fullmatch


def recognises(document: dict[str, Json]) -> bool:
    return _request(document) is not None


def _request(document: dict[str, Json]) -> dict[str, Json] | None:
    for request in (document, *(as_dict(document.get(key)) for key in _WRAPPERS)):
        if not _REQUEST_KEYS.isdisjoint(request):
            return request
        # `batches` is too common a word to go by alone.
        if any(
            first(as_dict(batch), "resource", *_SCOPE_SPANS) is not None for batch in as_list(request.get("batches"))
        ):
            return request
    return None


def read_request(document: dict[str, Json]) -> Iterator[Record]:
    """Every span, and every log record that belongs to a trace. What cannot be read raises ValueError, last of all."""
    request = _request(document) or {}
    faults: list[str] = []
    for group in _objects(request, _SPAN_GROUPS, faults):
        resource = read_attributes(as_dict(group.get("resource")).get("attributes"))
        for scoped in _objects(group, _SCOPE_SPANS, faults):
            scope = as_text(as_dict(first(scoped, *_SCOPE)).get("name"))
            for span in _objects(scoped, ("spans",), faults):
                try:
                    yield read_span(span, resource, scope)
                except ValueError as error:
                    faults.append(str(error))
    for group in _objects(request, _LOG_GROUPS, faults):
        for scoped in _objects(group, _SCOPE_LOGS, faults):
            yield from filter(None, map(read_log, _objects(scoped, ("logRecords", "log_records", "logs"), faults)))
    raise_faults(faults)


def raise_faults(faults: list[str]) -> None:
    if faults:
        raise ValueError(faults[0] + (f" (and {len(faults) - 1} more in this record)" if len(faults) > 1 else ""))


def _objects(holder: dict[str, Json], keys: tuple[str, ...], faults: list[str]) -> Iterator[dict[str, Json]]:
    for key in keys:
        items = holder.get(key)
        if items is not None and not isinstance(items, list):
            faults.append(f"{key} is not a list")
        for item in as_list(items):
            if isinstance(item, dict):
                yield item
            else:
                faults.append(f"an item of {key} is not an object")


def read_span(span: dict[str, Json], resource: dict[str, Json], scope: str) -> Span:
    """Raises ValueError for a span that belongs to no trace."""
    get = (span if "traceId" in span else _in_camel_case(span)).get
    name = as_text(get("name"))
    start, end = read_time(get("startTimeUnixNano")), read_time(get("endTimeUnixNano"))
    trace_id, span_id = identify(get("traceId"), get("spanId"), name, start)
    status, events = as_dict(get("status")), get("events")
    return Span(
        trace_id,
        span_id,
        read_id(get("parentSpanId")),
        name,
        start or end or 0,
        end,
        read_attributes(get("attributes")),
        tuple(_read_events(as_list(events))) if events else (),
        status.get("code") in ERROR_CODES,
        as_text(status.get("message")),
        read_kind(get("kind")),
        resource,
        scope,
        read_count(get("droppedAttributesCount")),
        read_count(get("droppedEventsCount")),
    )


def _read_events(events: list[Json]) -> Iterable[Event]:
    for event in events:
        if isinstance(event, dict):
            time = read_time(event.get("timeUnixNano") or event.get("time_unix_nano"))
            yield Event(as_text(event.get("name")), time or 0, read_attributes(event.get("attributes")))


def read_log(record: dict[str, Json]) -> LogRecord | None:
    """None for a line of an application's log that is outside any trace."""
    get = (record if "traceId" in record else _in_camel_case(record)).get
    if (trace_id := read_id(get("traceId"))) is None:
        return None
    attributes = read_attributes(get("attributes"))
    name = as_text(get("eventName") or attributes.get("event.name") or get("name"))
    time = read_time(get("timeUnixNano")) or read_time(get("observedTimeUnixNano")) or 0
    return LogRecord(trace_id, read_id(get("spanId")) or "", Event(name, time, attributes, read_value(get("body"))))


def _in_camel_case(fields: dict[str, Json]) -> dict[str, Json]:
    return {_camel_case(key): value for key, value in fields.items()}


@lru_cache(maxsize=256)
def _camel_case(key: str) -> str:
    head, *rest = key.split("_")
    return head + "".join(map(str.capitalize, rest))


def identify(trace_id: Json, span_id: Json, name: str, start_ns: int | None) -> tuple[str, str]:
    """A span's trace id and its own. With no id of its own it gets one that is the same at every reading."""
    trace = read_id(trace_id)
    if trace is None:
        raise ValueError(f"span {name[:80]!r} has no trace id")
    return trace, read_id(span_id) or f"{zlib.crc32(f'{name} {start_ns}'.encode()):016x}"


def read_id(value: Json) -> str | None:
    """Lower-case hex for hex or base64, None for no id or all zeros, and any other id as it is."""
    text = value if isinstance(value, str) else as_text(value)
    if _PLAIN_ID(text):
        return text
    if digits := _HEX.fullmatch(text):
        text = digits[1].lower()
    elif (len(text), text[-1:]) in ((24, "="), (12, "=")):
        try:
            text = b64decode(text.replace("-", "+").replace("_", "/")).hex() or text
        except binascii.Error, ValueError:
            return text
    return text if text.strip("0") else None


def read_time(value: Json) -> int | None:
    """Nanoseconds, or None where there are none that a clock could show."""
    time = as_int(value)
    return time if time and 0 < time < 2**63 else None


def read_count(value: Json) -> int:
    return 0 if value is None else min(max(as_int(value) or 0, 0), 2**32)


def read_kind(value: Json) -> int:
    if isinstance(value, str):
        return _KINDS.get(value.replace(".", "_").rpartition("_")[2].upper()) or read_kind(as_int(value))
    return value if type(value) is int and 0 <= value <= len(_KINDS) else 0


def read_attributes(items: Json) -> dict[str, Json]:
    if not isinstance(items, list):
        return {key: read_value(value) for key, value in as_dict(items).items()}
    attributes: dict[str, Json] = {}
    for item in items:
        if type(item) is dict and type(key := item.get("key")) is str:
            value = item.get("value")
            text = value.get("stringValue") if type(value) is dict else None  # nine values in ten are text
            attributes[key] = read_value(value) if text is None else text
    return attributes


def read_value(value: Json) -> Json:
    """What an AnyValue holds. Content that is not of the type it claims stays as it was written."""
    if not isinstance(value, dict):
        return value
    for kind, content in value.items():
        if content is None:
            continue
        match kind:
            case "stringValue" | "boolValue" | "bytesValue" | "string_value" | "bool_value" | "bytes_value":
                return content
            case "intValue" | "int_value":
                return _integer(content) if isinstance(content, str) else content
            case "doubleValue" | "double_value":
                number = as_float(content)
                return content if number is None else number
            case "arrayValue" | "array_value":
                items = _values(content)
                return [read_value(item) for item in items] if isinstance(items, list) else items
            case "kvlistValue" | "kvlist_value":
                return read_attributes(_values(content))
            case _:
                pass
    return value if any(item is not None for item in value.values()) else None


def _integer(digits: str) -> Json:
    try:
        return int(digits)
    except ValueError:
        return digits


def _values(content: Json) -> Json:
    return content.get("values") or [] if isinstance(content, dict) else content


FORMAT = self_contained_format("OTLP JSON", recognises, read_request)
