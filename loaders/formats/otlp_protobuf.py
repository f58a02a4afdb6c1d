"""OTLP protobuf, turned into valid OTLP/JSON: hex ids, integer enums, and 64-bit integers as strings.

protobuf's own `MessageToDict` writes base64 ids and enum names, and is several times slower.
"""

import math
from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

from google.protobuf.message import DecodeError, Message
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, InstrumentationScope, KeyValue
from opentelemetry.proto.logs.v1.logs_pb2 import LogRecord, LogsData
from opentelemetry.proto.metrics.v1.metrics_pb2 import MetricsData
from opentelemetry.proto.resource.v1.resource_pb2 import Resource
from opentelemetry.proto.trace.v1.trace_pb2 import Span, TracesData

from ..values import Json

type Object = dict[str, Json]


def decode_request(data: bytes, signal: Literal["traces", "logs"]) -> Object:
    """An export request of a known signal. Raises ValueError if it is not one."""
    return _traces(_parse(TracesData, data)) if signal == "traces" else _logs(_parse(LogsData, data))


def decode_any_request(data: bytes) -> Object:
    """A record of a file, which does not say what its signal is. Metrics come back as a request that holds none.

    One signal often parses as another, but only its own has times where it expects them.
    """
    with suppress(ValueError):
        traces = _parse(TracesData, data)
        spans = (span for group in traces.resource_spans for scoped in group.scope_spans for span in scoped.spans)
        if any(span.start_time_unix_nano or (len(span.trace_id), len(span.span_id)) == (16, 8) for span in spans):
            return _traces(traces)
    with suppress(ValueError):
        logs = _parse(LogsData, data)
        records = (log for group in logs.resource_logs for scoped in group.scope_logs for log in scoped.log_records)
        if any(log.time_unix_nano or log.observed_time_unix_nano or len(log.trace_id) == 16 for log in records):
            return _logs(logs)
    groups = _parse(MetricsData, data).resource_metrics
    metrics = (metric for group in groups for scoped in group.scope_metrics for metric in scoped.metrics)
    if not groups or not all(metric.name for metric in metrics):
        raise ValueError("record is not valid OTLP protobuf")
    return {"resourceMetrics": []}


def _parse[Data: Message](kind: type[Data], data: bytes) -> Data:
    try:
        return kind.FromString(data)
    except DecodeError:
        raise ValueError("record is not valid OTLP protobuf") from None


def _traces(data: TracesData) -> Object:
    return {
        "resourceSpans": [
            _present(
                resource=_resource(group.resource),
                scopeSpans=[
                    _present(scope=_scope(each.scope), spans=list(map(_span, each.spans)), schemaUrl=each.schema_url)
                    for each in group.scope_spans
                ],
                schemaUrl=group.schema_url,
            )
            for group in data.resource_spans
        ]
    }


def _logs(data: LogsData) -> Object:
    return {
        "resourceLogs": [
            _present(
                resource=_resource(group.resource),
                scopeLogs=[
                    _present(
                        scope=_scope(each.scope),
                        logRecords=list(map(_log, each.log_records)),
                        schemaUrl=each.schema_url,
                    )
                    for each in group.scope_logs
                ],
                schemaUrl=group.schema_url,
            )
            for group in data.resource_logs
        ]
    }


def _resource(resource: Resource) -> Object:
    return _present(attributes=_pairs(resource.attributes), droppedAttributesCount=resource.dropped_attributes_count)


def _scope(scope: InstrumentationScope) -> Object:
    return _present(name=scope.name, version=scope.version, attributes=_pairs(scope.attributes))


def _span(span: Span) -> Object:
    return _present(
        traceId=span.trace_id.hex(),
        spanId=span.span_id.hex(),
        traceState=span.trace_state,
        parentSpanId=span.parent_span_id.hex(),
        flags=span.flags,
        name=span.name,
        kind=span.kind,
        startTimeUnixNano=_time(span.start_time_unix_nano),
        endTimeUnixNano=_time(span.end_time_unix_nano),
        attributes=_pairs(span.attributes),
        droppedAttributesCount=span.dropped_attributes_count,
        events=list(map(_event, span.events)),
        droppedEventsCount=span.dropped_events_count,
        links=list(map(_link, span.links)),
        droppedLinksCount=span.dropped_links_count,
        status=_present(code=span.status.code, message=span.status.message),
    )


def _event(event: Span.Event) -> Object:
    return _present(
        timeUnixNano=_time(event.time_unix_nano),
        name=event.name,
        attributes=_pairs(event.attributes),
        droppedAttributesCount=event.dropped_attributes_count,
    )


def _link(link: Span.Link) -> Object:
    return _present(
        traceId=link.trace_id.hex(),
        spanId=link.span_id.hex(),
        traceState=link.trace_state,
        attributes=_pairs(link.attributes),
        droppedAttributesCount=link.dropped_attributes_count,
        flags=link.flags,
    )


def _log(log: LogRecord) -> Object:
    return _present(
        timeUnixNano=_time(log.time_unix_nano),
        observedTimeUnixNano=_time(log.observed_time_unix_nano),
        severityNumber=log.severity_number,
        severityText=log.severity_text,
        eventName=log.event_name,
        body=_value(log.body),
        attributes=_pairs(log.attributes),
        droppedAttributesCount=log.dropped_attributes_count,
        flags=log.flags,
        traceId=log.trace_id.hex(),
        spanId=log.span_id.hex(),
    )


def _present(**fields: Json) -> Object:
    return {key: value for key, value in fields.items() if value}


def _time(nanoseconds: int) -> str:
    return str(nanoseconds) if nanoseconds else ""


def _pairs(pairs: Iterable[KeyValue]) -> list[Json]:
    return [{"key": pair.key, "value": _value(pair.value)} for pair in pairs]


def _value(value: AnyValue) -> Object:
    if text := value.string_value:
        return {"stringValue": text}
    match value.WhichOneof("value"):
        case "string_value":
            return {"stringValue": ""}
        case "int_value":
            return {"intValue": str(value.int_value)}
        case "bool_value":
            return {"boolValue": value.bool_value}
        case "double_value":
            return {"doubleValue": _double(value.double_value)}
        case "array_value":
            return {"arrayValue": {"values": list(map(_value, value.array_value.values))}}
        case "kvlist_value":
            return {"kvlistValue": {"values": _pairs(value.kvlist_value.values)}}
        case "bytes_value":
            return {"bytesValue": b64encode(value.bytes_value).decode()}
        case _:
            return {}


def _double(number: float) -> float | str:
    if math.isfinite(number):
        return number
    return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"
