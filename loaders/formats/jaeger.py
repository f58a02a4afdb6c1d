"""Jaeger's JSON: what its UI downloads and its query API returns."""

from collections.abc import Iterator

from ..spans import Event, Record, Span
from ..values import Json, as_dict, as_list, as_text
from .flat_tags import flat_span, padded_id, read_microseconds
from .format import self_contained_format
from .otlp_json import raise_faults


def _traces(document: dict[str, Json]) -> list[Json]:
    return as_list(document["data"]) if "data" in document else [document]


def _recognises(document: dict[str, Json]) -> bool:
    spans = (span for trace in _traces(document)[:8] for span in as_list(as_dict(trace).get("spans"))[:8])
    return any("spanID" in as_dict(span) for span in spans)


def _read(document: dict[str, Json]) -> Iterator[Record]:
    faults: list[str] = []
    for trace in map(as_dict, _traces(document)):
        resources = {key: _resource(process) for key, process in as_dict(trace.get("processes")).items()}
        for span in map(as_dict, as_list(trace.get("spans"))):
            resource = resources.get(as_text(span.get("processID"))) or _resource(span.get("process"))
            try:
                yield _span(span, span.get("traceID") or trace.get("traceID"), resource)
            except ValueError as error:
                faults.append(str(error))
    raise_faults(faults)


def _span(span: dict[str, Json], trace_id: Json, resource: dict[str, Json]) -> Span:
    return flat_span(
        ids=(trace_id, span.get("spanID"), _parent(span, trace_id)),
        name=span.get("operationName"),
        start_us=span.get("startTime"),
        duration_us=span.get("duration"),
        tags=_tags(span.get("tags")),
        events=tuple(_event(as_dict(log)) for log in as_list(span.get("logs"))),
        resource=resource,
    )


def _parent(span: dict[str, Json], trace_id: Json) -> Json:
    for reference in map(as_dict, as_list(span.get("references"))):
        same_trace = padded_id(reference.get("traceID") or trace_id) == padded_id(trace_id)
        if reference.get("refType") == "CHILD_OF" and same_trace:
            return reference.get("spanID")
    return span.get("parentSpanID")


def _event(log: dict[str, Json]) -> Event:
    fields = _tags(log.get("fields"))
    name = fields.pop("event", None) or fields.get("message")
    return Event(as_text(name), read_microseconds(log.get("timestamp")) or 0, fields)


def _resource(process: Json) -> dict[str, Json]:
    service = as_dict(process).get("serviceName")
    return ({"service.name": service} if service else {}) | _tags(as_dict(process).get("tags"))


def _tags(tags: Json) -> dict[str, Json]:
    return {as_text(tag.get("key")): tag.get("value") for tag in as_list(tags) if isinstance(tag, dict)}


FORMAT = self_contained_format("Jaeger", _recognises, _read)
