"""Writes OTLP requests in each layout and span format that we read, and reads bytes back."""

import gzip
import json
from base64 import b64encode
from compression import zstd
from datetime import UTC, datetime, timedelta
from io import BytesIO
from pathlib import Path

from google.protobuf.json_format import ParseDict
from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
from opentelemetry.proto.metrics.v1.metrics_pb2 import MetricsData
from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

from agentsight_tui.loaders.formats.format import Origin
from agentsight_tui.loaders.formats.otlp_json import read_request
from agentsight_tui.loaders.problems import Problem
from agentsight_tui.loaders.reading.file_reader import FileReader
from agentsight_tui.loaders.spans import Span

START_NS = 1_790_000_000 * 10**9
TRACE_ID = "5b8efff798038103d269b633813fc60c"
_KINDS = ("UNSPECIFIED", "INTERNAL", "SERVER", "CLIENT", "PRODUCER", "CONSUMER")


def otlp_span(number, text="杭州 😀", **fields):
    return {
        "traceId": TRACE_ID,
        "spanId": f"{0xABC000 + number:016x}",
        "name": f"step {number}",
        "kind": 1,
        "startTimeUnixNano": str(START_NS + number * 10**6),
        "endTimeUnixNano": str(START_NS + (number + 1) * 10**6),
        "attributes": [{"key": "note", "value": {"stringValue": text}}],
        **fields,
    }


def _resource():
    return {"attributes": [{"key": "service.name", "value": {"stringValue": "shop"}}]}


def request(*spans):
    return {"resourceSpans": [{"resource": _resource(), "scopeSpans": [{"spans": list(spans)}]}]}


def logs_request(*records):
    return {"resourceLogs": [{"resource": _resource(), "scopeLogs": [{"logRecords": list(records)}]}]}


def metrics_request():
    # As long as a trace id and a span id, which are the fields of a span that they share numbers with.
    metric = {"name": "http.server.time", "unit": "s", "gauge": {"dataPoints": [{"asDouble": 0.5}]}}
    return {"resourceMetrics": [{"resource": _resource(), "scopeMetrics": [{"metrics": [metric]}]}]}


def numbered_requests(count):
    return [request(otlp_span(number)) for number in range(count)]


def with_base64_ids(value):
    if isinstance(value, list):
        return [with_base64_ids(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: b64encode(bytes.fromhex(item)).decode() if key.endswith("Id") else with_base64_ids(item)
        for key, item in value.items()
    }


def as_json(document, indent=None):
    return json.dumps(document, ensure_ascii=False, indent=indent, separators=None if indent else (",", ":")).encode()


def as_protobuf(document):
    kind = {"resourceSpans": TracesData, "resourceLogs": LogsData, "resourceMetrics": MetricsData}[next(iter(document))]
    return ParseDict(with_base64_ids(document), kind()).SerializeToString()


def prefixed(payload):
    return len(payload).to_bytes(4) + payload


# The bytes of one request, in the layouts that grow by appending such bytes.
APPENDED = {
    "json lines": lambda each: as_json(each) + b"\n",
    "crlf and blank lines": lambda each: b"\r\n" + as_json(each) + b"\r\n \r\n",
    "back to back": as_json,
    "pretty": lambda each: as_json(each, indent=2) + b"\n",
    "a list a line": lambda each: as_json([each]) + b"\n",
    "byte-order marks": lambda each: b"\xef\xbb\xbf" + as_json(each) + b"\n",
    "bare protobuf": as_protobuf,
    "prefixed protobuf": lambda each: prefixed(as_protobuf(each)),
    "zstd json messages": lambda each: prefixed(zstd.compress(as_json(each))),
    "zstd protobuf messages": lambda each: prefixed(zstd.compress(as_protobuf(each))),
    "zstd frames of json": lambda each: zstd.compress(as_json(each) + b"\n"),
    "zstd frames of protobuf": lambda each: zstd.compress(prefixed(as_protobuf(each))),
    "gzip members": lambda each: gzip.compress(as_json(each) + b"\n", mtime=0),
}


def _appended(name):
    return lambda requests: b"".join(map(APPENDED[name], requests))


json_lines = _appended("json lines")

# The bytes of a whole file.
LAYOUTS = {name: _appended(name) for name in APPENDED} | {
    "array": as_json,
    "pretty array": lambda requests: as_json(requests, indent=2),
    "array of arrays": lambda requests: as_json([[each] for each in requests]),
    "utf-16": lambda requests: json_lines(requests).decode().replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": lambda requests: ("\ufeff" + as_json(requests, indent=4).decode()).encode("utf-16-be"),
    "gzip": lambda requests: gzip.compress(json_lines(requests), 1, mtime=0),
    "zstd": lambda requests: zstd.compress(json_lines(requests)),
    "gzip of zstd messages": lambda requests: gzip.compress(_appended("zstd json messages")(requests), 1, mtime=0),
}


def spans_of(requests):
    return [record for each in requests for record in read_request(each) if isinstance(record, Span)]


def _iso(nanoseconds):
    time = datetime.fromtimestamp(0, UTC) + timedelta(microseconds=nanoseconds // 1000)
    return time.strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def console_span(span):
    status = {"status_code": "ERROR", "description": span.status_message} if span.failed else {"status_code": "UNSET"}
    return {
        "name": span.name,
        "context": {"trace_id": f"0x{span.trace_id}", "span_id": f"0x{span.span_id}", "trace_state": "[]"},
        "kind": f"SpanKind.{_KINDS[span.kind]}",
        "parent_id": span.parent_id and f"0x{span.parent_id}",
        "start_time": _iso(span.start_ns),
        "end_time": _iso(span.end_ns),
        "status": status,
        "attributes": span.attributes,
        "events": [{"name": e.name, "timestamp": _iso(e.time_ns), "attributes": e.attributes} for e in span.events],
        "links": [],
        "resource": {"attributes": span.resource, "schema_url": ""},
    }


def console_output(spans):
    return "".join(json.dumps(console_span(span), indent=4) + "\n" for span in spans).encode()


def _field_tags(span):
    tags = {"otel.scope.name": span.scope, "otel.dropped_attributes_count": span.dropped_attributes}
    return tags | ({"otel.status_code": "ERROR", "otel.status_description": span.status_message} if span.failed else {})


def _jaeger_tags(values):
    types = {str: "string", bool: "bool", int: "int64", float: "float64"}
    return [
        {
            "key": key,
            "type": types.get(type(value), "string"),
            "value": value if type(value) in types else json.dumps(value),
        }
        for key, value in values.items()
    ]


def jaeger_download(spans):
    traces = {}
    for span in spans:
        trace = traces.setdefault(span.trace_id, {"traceID": span.trace_id, "spans": [], "processes": {}})
        service = {"serviceName": span.resource.get("service.name"), "tags": _jaeger_tags(span.resource)}
        trace["processes"]["p1"] = service
        parent = {"refType": "CHILD_OF", "traceID": span.trace_id, "spanID": span.parent_id}
        logs = [
            {"timestamp": event.time_ns // 1000, "fields": _jaeger_tags({"event": event.name, **event.attributes})}
            for event in span.events
        ]
        trace["spans"].append(
            {
                "traceID": span.trace_id,
                "spanID": span.span_id,
                "operationName": span.name,
                "references": [parent] if span.parent_id else [],
                "startTime": span.start_ns // 1000,
                "duration": span.duration_ns // 1000,
                "tags": _jaeger_tags(span.attributes | _field_tags(span) | {"span.kind": _KINDS[span.kind].lower()}),
                "logs": logs,
                "processID": "p1",
            }
        )
    return {"data": list(traces.values()), "total": 0, "limit": 0, "offset": 0, "errors": None}


def zipkin_span(span):
    tags = span.attributes | _field_tags(span)
    return {
        "traceId": span.trace_id,
        "id": span.span_id,
        "parentId": span.parent_id,
        "name": span.name,
        "kind": _KINDS[span.kind] if span.kind > 1 else None,
        "timestamp": span.start_ns // 1000,
        "duration": span.duration_ns // 1000,
        "localEndpoint": {"serviceName": span.resource.get("service.name")},
        "tags": {key: value if isinstance(value, str) else json.dumps(value) for key, value in tags.items()},
        "annotations": [
            {"timestamp": event.time_ns // 1000, "value": json.dumps({event.name: event.attributes})}
            for event in span.events
        ],
    }


class Reading:
    """A reader on a file in memory, with everything that it has yielded so far."""

    def __init__(self, **options):
        self.reader = FileReader(Origin(Path("/traces/file"), Path("/traces")), "file", **options)
        self.records, self.problems = [], []
        self._file = BytesIO()

    def append(self, data, *, final=False):
        self._file.seek(0, 2)
        self._file.write(data)
        for item in self.reader.read(final, self._file):
            (self.problems if isinstance(item, Problem) else self.records).append(item)
        return self

    @property
    def names(self):
        return [record.name for record in self.records if isinstance(record, Span)]

    @property
    def messages(self):
        return [str(problem) for problem in self.problems]


def read(data, **options):
    return Reading(**options).append(data, final=True)
