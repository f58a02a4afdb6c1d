"""Spans and log records as OTLP JSON Lines, which this program and any OpenTelemetry tool can read."""

import re
from collections.abc import Iterable, Iterator
from hashlib import blake2b

from ...loaders.spans import Event, LogRecord, Record, Span
from ...loaders.values import Json, encode

ORIGINAL_ID = "agentsight.original_span_id"

_ERROR = 2
_HEX = re.compile(r"[0-9a-f]+")


def otlp_lines(records: Iterable[Record]) -> Iterator[str]:
    """A line for each span, so that none comes near a reader's limit, and lines of log records."""
    for record in records:
        if isinstance(record, Span):
            scoped: Json = {"scope": {"name": record.scope}, "spans": [_span(record)]}
            yield _line("resourceSpans", record.resource, "scopeSpans", scoped)
            # A span's event has no body, so one with a body is a log record again.
            events, resource = [event for event in record.events if event.body is not None], record.resource
        else:
            events, resource = [record.event], {}
        if events:
            logs: Json = {"logRecords": [_log(LogRecord(record.trace_id, record.span_id, event)) for event in events]}
            yield _line("resourceLogs", resource, "scopeLogs", logs)


def _line(signal: str, resource: dict[str, Json], scopes: str, scoped: Json) -> str:
    return encode({signal: [{"resource": {"attributes": _attributes(resource)}, scopes: [scoped]}]}) + "\n"


def hex_id(name: str, digits: int) -> str:
    """OTLP allows only hex ids of one length. Any other id gets one that is the same in every export."""
    if len(name) == digits and _HEX.fullmatch(name):
        return name
    return blake2b(name.encode(errors="replace"), digest_size=digits // 2).hexdigest()


def _span(span: Span) -> Json:
    is_renamed = hex_id(span.span_id, 16) != span.span_id
    fields: dict[str, Json] = {
        "traceId": hex_id(span.trace_id, 32),
        "spanId": hex_id(span.span_id, 16),
        "parentSpanId": span.parent_id and hex_id(span.parent_id, 16),
        "name": span.name,
        "kind": span.kind,
        "startTimeUnixNano": str(span.start_ns),
        "endTimeUnixNano": None if span.end_ns is None else str(span.end_ns),
        "attributes": _attributes(span.attributes | ({ORIGINAL_ID: span.span_id} if is_renamed else {})),
        "droppedAttributesCount": span.dropped_attributes,
        "events": [_event(event) for event in span.events if event.body is None],
        "droppedEventsCount": span.dropped_events,
        "status": _without_defaults({"code": _ERROR if span.failed else 0, "message": span.status_message}),
    }
    return _without_defaults(fields)


def _event(event: Event) -> Json:
    return {"timeUnixNano": str(event.time_ns), "name": event.name, "attributes": _attributes(event.attributes)}


def _log(record: LogRecord) -> Json:
    return {
        "timeUnixNano": str(record.event.time_ns),
        "eventName": record.event.name,
        "traceId": hex_id(record.trace_id, 32),
        "spanId": hex_id(record.span_id, 16),
        "attributes": _attributes(record.event.attributes),
        "body": _value(record.event.body),
    }


def _without_defaults(fields: dict[str, Json]) -> Json:
    return {name: value for name, value in fields.items() if value}


def _attributes(attributes: dict[str, Json]) -> Json:
    return [{"key": key, "value": _value(value)} for key, value in attributes.items()]


def _value(value: Json) -> Json:
    match value:
        case None:
            return {}
        case bool():
            return {"boolValue": value}
        case int():
            return {"intValue": str(value)} if -(2**63) <= value < 2**63 else {"stringValue": str(value)}
        case float():
            return {"doubleValue": value}
        case str():
            return {"stringValue": value}
        case list():
            return {"arrayValue": {"values": [_value(item) for item in value]}}
        case dict():
            return {"kvlistValue": {"values": _attributes(value)}}
