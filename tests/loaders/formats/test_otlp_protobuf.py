import json

import pytest
from builders import recording
from layouts import TRACE_ID, as_protobuf, logs_request, metrics_request, otlp_span, read, request

from agentsight_tui.loaders.formats.otlp_protobuf import decode_request

VALUES = [
    {"stringValue": ""},
    {"intValue": "-9007199254740993"},
    {"boolValue": False},
    {"doubleValue": 0.0},
    {"doubleValue": "NaN"},
    {"doubleValue": "-Infinity"},
    {"bytesValue": "AAE="},
    {},
    {"kvlistValue": {"values": [{"key": "a", "value": {"stringValue": "b"}}]}},
]
PAIRS = [{"key": "all", "value": {"arrayValue": {"values": VALUES}}}]


def test_a_trace_request_becomes_valid_otlp_json():
    span = otlp_span(
        1,
        parentSpanId="00f067aa0ba902b7",
        traceState="a=b",
        flags=0x301,
        attributes=PAIRS,
        events=[{"timeUnixNano": "5", "name": "retry", "attributes": PAIRS, "droppedAttributesCount": 1}],
        links=[{"traceId": TRACE_ID, "spanId": "00f067aa0ba902b7", "attributes": PAIRS}],
        status={"code": 2, "message": "timed out"},
        droppedAttributesCount=3,
        droppedEventsCount=4,
        droppedLinksCount=5,
    )
    assert json.dumps(decode_request(as_protobuf(request(span)), "traces"), sort_keys=True) == json.dumps(
        request(span), sort_keys=True
    )


def test_a_logs_request_becomes_valid_otlp_json():
    log = {"timeUnixNano": "5", "severityNumber": 9, "eventName": "e", "traceId": TRACE_ID, "body": VALUES[-1]}
    assert decode_request(as_protobuf(logs_request(log)), "logs") == logs_request(log)


def test_bytes_that_are_no_request_are_refused():
    with pytest.raises(ValueError, match="not valid OTLP protobuf"):
        decode_request(b"\x0a\xff\xff", "traces")


def test_requests_of_each_signal_are_told_apart_when_joined_with_cat():
    traces, logs = (
        recording(f"formats/openai_otel_v2_logs_truncation{end}").read_bytes() for end in (".binpb", ".logs.binpb")
    )
    joined = read(logs + as_protobuf(metrics_request()) + traces)
    assert (joined.records, joined.problems) == (read(logs).records + read(traces).records, [])
    assert {type(record).__name__ for record in joined.records} == {"Span", "LogRecord"}
