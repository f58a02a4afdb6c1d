import re

import pytest
from layouts import START_NS, TRACE_ID, as_json, logs_request, otlp_span, read, request, with_base64_ids

from agentsight_tui.loaders.spans import Event, LogRecord, Span

VALUES = {
    "text": {"stringValue": "杭州"},
    "count": {"intValue": "9007199254740993"},
    "ratio": {"doubleValue": 0.5},
    "flag": {"boolValue": False},
    "blob": {"bytesValue": "AAE="},
    "empty": {},
    "list": {"arrayValue": {"values": [{"intValue": 1}, {"kvlistValue": {"values": [{"key": "a", "value": {}}]}}]}},
}
FULL = otlp_span(
    1,
    parentSpanId="00f067aa0ba902b7",
    kind=3,
    attributes=[{"key": key, "value": value} for key, value in VALUES.items()],
    events=[{"timeUnixNano": str(START_NS + 1), "name": "retry"}],
    status={"code": 2, "message": "timed out"},
    droppedAttributesCount=19,
    droppedEventsCount=2,
)
LOG = {"observedTimeUnixNano": "7", "eventName": "gen_ai.choice", "traceId": TRACE_ID, "spanId": FULL["spanId"]}
CLEAN = request(FULL) | logs_request(LOG | {"body": VALUES["list"]})
CLEAN["resourceSpans"][0]["scopeSpans"][0]["scope"] = {"name": "parts"}


def span_with(**fields):
    reading = read(as_json(request(otlp_span(1, **fields))))
    assert reading.problems == []
    return reading.records[0]


def test_every_field_of_a_span_and_a_log_record_is_read():
    items = [1, {"a": None}]
    attributes = {"text": "杭州", "count": 2**53 + 1, "ratio": 0.5, "flag": False, "blob": "AAE=", "empty": None}
    assert read(as_json(CLEAN)).records == [
        Span(
            trace_id=TRACE_ID,
            span_id="0000000000abc001",
            parent_id="00f067aa0ba902b7",
            name="step 1",
            start_ns=START_NS + 10**6,
            end_ns=START_NS + 2 * 10**6,
            attributes=attributes | {"list": items},
            events=(Event("retry", START_NS + 1),),
            failed=True,
            status_message="timed out",
            kind=3,
            resource={"service.name": "shop"},
            scope="parts",
            dropped_attributes=19,
            dropped_events=2,
        ),
        LogRecord(TRACE_ID, "0000000000abc001", Event("gen_ai.choice", 7, {}, items)),
    ]


def replaced(text, *pairs):
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    return text


TEXT = as_json(CLEAN).decode()
BASE64 = as_json(with_base64_ids(CLEAN)).decode()
LEGACY = (("scopeSpans", "instrumentationLibrarySpans"), ('"scope"', '"instrumentationLibrary"'))
DIALECTS = {
    "snake_case": re.sub(r'"\w+":', lambda key: re.sub("[A-Z]", lambda c: f"_{c[0].lower()}", key[0]), TEXT),
    "base64 ids": BASE64,
    "upper-case ids": replaced(TEXT, (TRACE_ID, TRACE_ID.upper()), ("abc001", "ABC001"), ("f067aa", "F067AA")),
    "enum names": replaced(TEXT, ('"kind":3', '"kind":"SPAN_KIND_CLIENT"'), ('"code":2', '"code":"STATUS_CODE_ERROR"')),
    "bare integers": re.sub(r'(Nano|intValue)":"(\d+)"', r'\1":\2', TEXT),
    "legacy keys": replaced(TEXT, *LEGACY, ("scopeLogs", "instrumentationLibraryLogs"), ("logRecords", "logs")),
    "tempo": replaced(BASE64, *LEGACY, ("resourceSpans", "batches")),
    "tempo v2": f'{{"trace":{BASE64}}}',
    "jaeger v3": f'{{"result":{TEXT}}}',
    "unknown fields": replaced(TEXT, ('"name":"step 1"', '"name":"step 1","future":{"x":1}')),
    "unset alternatives": replaced(TEXT, ('{"doubleValue"', '{"stringValue":null,"intValue":null,"doubleValue"')),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_gives_the_same_records(dialect):
    assert DIALECTS[dialect] != TEXT
    reading = read(DIALECTS[dialect].encode())
    assert (reading.records, reading.problems) == (read(TEXT.encode()).records, [])


def test_tempo_batches_are_recognised_on_their_own():
    assert read(as_json({"batches": request(FULL)["resourceSpans"]})).names == ["step 1"]


@pytest.mark.parametrize("parent", ["", None, "0000000000000000", "AAAAAAAAAAA="])
def test_an_empty_or_all_zero_parent_makes_a_root(parent):
    assert span_with(parentSpanId=parent).parent_id is None


def test_ids_that_are_neither_hex_nor_base64_are_kept_as_written():
    span = span_with(traceId="Run-7", spanId=12, parentSpanId="not/base64é=")
    assert (span.trace_id, span.span_id, span.parent_id) == ("Run-7", "12", "not/base64é=")


def test_spans_with_no_id_of_their_own_stay_apart():
    first, second, again = read(as_json(request(*(otlp_span(n, spanId="") for n in (1, 2, 1))))).records
    assert first.span_id == again.span_id != second.span_id


def test_spans_that_belong_to_no_trace_are_reported_and_their_neighbours_load():
    reading = read(as_json(request(otlp_span(0, traceId=""), "oops", otlp_span(1), otlp_span(2, traceId="0" * 32))))
    assert reading.names == ["step 1"]
    assert reading.messages == ["file:1: span 'step 0' has no trace id (and 2 more in this record)"]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ({"intValue": "many"}, "many"),
        ({"intValue": "1.5"}, "1.5"),
        ({"intValue": "1e-1"}, "1e-1"),
        ({"stringValue": 7}, 7),
        ({"doubleValue": "NaN"}, "NaN"),
        ({"doubleValue": "0.25"}, 0.25),
        ({"arrayValue": [{"boolValue": True}]}, [True]),
        ({"arrayValue": "oops"}, "oops"),
        ({"arrayValue": {}}, []),
        ("untagged", "untagged"),
        ({"city": "Reno"}, {"city": "Reno"}),
    ],
)
def test_a_value_of_the_wrong_type_shows_as_what_it_is(written, shown):
    assert span_with(attributes=[{"key": "a", "value": written}]).attributes == {"a": shown}


def test_attributes_may_be_a_plain_object():
    assert span_with(attributes={"a": 1, "b": {"stringValue": "x"}}).attributes == {"a": 1, "b": "x"}


def test_fields_of_the_wrong_type_do_not_lose_the_span():
    span = span_with(name=5, kind=[], status="bad", events=[3], attributes=[7], droppedAttributesCount="-4")
    assert (span.name, span.kind, span.failed, span.events, span.dropped_attributes) == ("5", 0, False, (), 0)


def test_a_span_that_ends_before_it_starts_has_a_negative_duration():
    assert span_with(endTimeUnixNano=str(START_NS)).duration_ns == -(10**6)


@pytest.mark.parametrize("end", ["0", None, "soon", "-1", str(2**64 - 1)])
def test_a_span_with_no_usable_end_has_not_ended(end):
    assert span_with(endTimeUnixNano=end).end_ns is None
