"""What the Python SDK's console exporters print: one indented object for each span or log record."""

from collections.abc import Iterator

from ..spans import Event, LogRecord, Record, Span
from ..values import Json, as_dict, as_list, as_text
from .format import self_contained_format
from .iso_time import read_iso_time
from .otlp_json import identify, read_id, read_kind


def _recognises(document: dict[str, Json]) -> bool:
    if "context" in document:
        return "start_time" in document and {"trace_id", "span_id"} <= as_dict(document["context"]).keys()
    return "severity_number" in document and "trace_flags" in document and "trace_id" in document


def _read(document: dict[str, Json]) -> Iterator[Record]:
    if "context" in document:
        yield _span(document)
    elif trace_id := read_id(document["trace_id"]):
        yield LogRecord(trace_id, read_id(document.get("span_id")) or "", _log(document))


def _span(span: dict[str, Json]) -> Span:
    context, status, name = as_dict(span["context"]), as_dict(span.get("status")), as_text(span.get("name"))
    start, end = read_iso_time(span.get("start_time")), read_iso_time(span.get("end_time"))
    trace_id, span_id = identify(context["trace_id"], context["span_id"], name, start)
    resource = as_dict(span.get("resource"))
    return Span(
        trace_id=trace_id,
        span_id=span_id,
        parent_id=read_id(span.get("parent_id")),
        name=name,
        start_ns=start or end or 0,
        end_ns=end,
        attributes=as_dict(span.get("attributes")),
        events=tuple(_event(as_dict(event)) for event in as_list(span.get("events"))),
        failed=status.get("status_code") == "ERROR",
        status_message=as_text(status.get("description")),
        kind=read_kind(span.get("kind")),
        resource=as_dict(resource.get("attributes", resource)),  # older SDKs print the attributes alone
    )


def _event(event: dict[str, Json]) -> Event:
    return Event(
        as_text(event.get("name")), read_iso_time(event.get("timestamp")) or 0, as_dict(event.get("attributes"))
    )


def _log(record: dict[str, Json]) -> Event:
    attributes = as_dict(record.get("attributes"))
    name = as_text(record.get("event_name") or attributes.get("event.name"))
    time = read_iso_time(record.get("timestamp")) or read_iso_time(record.get("observed_timestamp")) or 0
    return Event(name, time, attributes, record.get("body"))


FORMAT = self_contained_format("Python SDK console output", _recognises, _read)
