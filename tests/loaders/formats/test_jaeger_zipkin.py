import pytest
from builders import load, recording
from layouts import START_NS, TRACE_ID, as_json, jaeger_download, read, zipkin_span

from agentsight_tui.loaders.spans import Event, Span

SPAN = Span(
    trace_id=TRACE_ID,
    span_id="0000000000abc001",
    parent_id="00f067aa0ba902b7",
    name="get_part",
    start_ns=START_NS,
    end_ns=START_NS + 5000,
    attributes={"part": "P-1"},
    events=(Event("exception", START_NS + 1000, {"exception.type": "Timeout"}),),
    failed=True,
    status_message="timed out",
    kind=3,
    resource={"service.name": "shop"},
    scope="parts",
    dropped_attributes=19,
)


def jaeger(**fields):
    [span] = read(as_json({"data": [{"spans": [{"traceID": TRACE_ID, "spanID": "a1", **fields}]}]})).records
    return span


def zipkin(**fields):
    [span] = read(as_json([{"traceId": TRACE_ID, "id": "a1".zfill(16), "localEndpoint": {}, **fields}])).records
    return span


@pytest.mark.parametrize(
    "document",
    [jaeger_download([SPAN]), jaeger_download([SPAN])["data"], [zipkin_span(SPAN)], [[zipkin_span(SPAN)]]],
    ids=["jaeger download", "jaeger traces", "zipkin spans", "zipkin search"],
)
def test_fields_that_travel_as_tags_are_fields_again(document):
    reading = read(as_json(document))
    assert (reading.records, reading.problems) == ([SPAN], [])


def test_jaegers_parent_is_the_child_of_reference_within_the_trace():
    references = [
        {"refType": "FOLLOWS_FROM", "traceID": TRACE_ID, "spanID": "b1"},
        {"refType": "CHILD_OF", "traceID": "ff", "spanID": "b2"},
    ]
    assert jaeger(references=references).parent_id is None
    references.append({"refType": "CHILD_OF", "traceID": TRACE_ID, "spanID": "b3"})
    assert jaeger(references=references).parent_id == "00000000000000b3"


def test_jaegers_ids_get_their_leading_zeros_back():
    assert jaeger(traceID="f" * 31).trace_id == "0" + "f" * 31
    assert jaeger(traceID="f" * 16).trace_id == "f" * 16


@pytest.mark.parametrize(("value", "failed"), [(True, True), ("true", True), (False, False), ("false", False)])
def test_jaegers_error_tag_says_whether_a_span_failed(value, failed):
    span = jaeger(tags=[{"key": "error", "value": value}])
    assert (span.failed, span.status_message) == (failed, "")


@pytest.mark.parametrize("message", ["", "timed out"])
def test_zipkins_error_tag_means_failure_even_when_empty(message):
    span = zipkin(tags={"error": message})
    assert (span.failed, span.status_message) == (True, message)


def test_a_shared_zipkin_span_hangs_under_its_client_half():
    server = zipkin(shared=True, kind="SERVER", parentId="b1".zfill(16))
    assert server.parent_id == zipkin().span_id != server.span_id


def test_a_zipkin_span_with_no_duration_has_not_ended():
    assert zipkin(timestamp=START_NS // 1000).end_ns is None


@pytest.mark.parametrize("text", ['"retry": {"n": 2}', '"retry":{"n":2}', 'retry: {"n": 2}', 'retry|{"n":2}|0'])
def test_each_exporters_way_of_writing_an_event_as_an_annotation_is_read(text):
    assert zipkin(annotations=[{"timestamp": 5, "value": text}]).events == (Event("retry", 5000, {"n": 2}),)


def test_a_plain_annotation_is_an_events_name():
    assert zipkin(annotations=[{"value": "cache: {miss}"}]).events == (Event("cache: {miss}"),)


def test_the_real_zipkin_exporter_gives_the_same_steps_as_otlp():
    [run], [twin] = load(recording("formats/failed_tool.zipkin.json")), load(recording("formats/failed_tool.binpb"))
    assert (run.answer, run.input_tokens, run.tool_calls) == ("Yes, 37 are in stock.", 110, 1)
    assert [(step.span_id, type(step)) for step in run.steps] == [(step.span_id, type(step)) for step in twin.steps]
    assert run.tool_steps[0].error == twin.tool_steps[0].error
    assert "offline" in run.tool_steps[0].error
    for step, same in zip(run.model_steps, twin.model_steps, strict=True):
        assert (step.sampling, step.finish, step.usage) == (same.sampling, same.finish, same.usage)
