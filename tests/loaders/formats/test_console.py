import io
import json

import pytest
from layouts import TRACE_ID, Reading, console_output, console_span, numbered_requests, read, spans_of
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import ConsoleLogRecordExporter, SimpleLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor
from opentelemetry.trace import SpanKind

SPANS = spans_of(numbered_requests(3))
CHATTER = [
    b"INFO: started\n",
    b"[2027-01-02 12:00] GET / {unclosed\n",
    b"{'role': 'user'}\n[{'role': 'user'}]\n",
    b'{"level": "info", "message": "hello"}\n',
    b'request: {"messages": [{"role": "user", "content": "hi"}]}\n',
    b'{"role": "assistant", "content": "a printed message"}\n',
    b"}\n]\n  \x1b[1mbold\x1b[0m \xff\n",
    b"a streamed answer with no line break",
]


def test_what_the_real_exporters_print_is_read():
    out, traces, logs = io.StringIO(), TracerProvider(shutdown_on_exit=False), LoggerProvider(shutdown_on_exit=False)
    traces.add_span_processor(SimpleSpanProcessor(ConsoleSpanExporter(out=out)))
    logs.add_log_record_processor(SimpleLogRecordProcessor(ConsoleLogRecordExporter(out=out)))
    tracer = traces.get_tracer("test")
    with tracer.start_as_current_span("agent") as agent, pytest.raises(TimeoutError):  # noqa: SIM117
        with tracer.start_as_current_span("chat", kind=SpanKind.CLIENT, attributes={"score": float("nan")}) as chat:
            logs.get_logger("test").emit(event_name="gen_ai.choice", body={"index": 0})
            raise TimeoutError("too slow")

    log, child, root = read(out.getvalue().encode()).records
    assert (root.trace_id, root.parent_id) == (f"{agent.context.trace_id:032x}", None)
    assert (child.span_id, child.parent_id, child.kind) == (f"{chat.context.span_id:016x}", root.span_id, 3)
    assert abs(child.start_ns - chat.start_time) < 2000
    assert (child.failed, child.status_message, child.attributes) == (True, "TimeoutError: too slow", {"score": "NaN"})
    assert child.events[0].attributes["exception.message"] == "too slow"
    assert root.resource["telemetry.sdk.language"] == "python"
    assert (log.span_id, log.event.name, log.event.body) == (child.span_id, "gen_ai.choice", {"index": 0})


@pytest.mark.parametrize("chatter", CHATTER)
def test_a_programs_other_output_is_passed_over_in_silence(chatter):
    data = b"".join(chatter + console_output([span]) for span in SPANS) + chatter
    bytewise = Reading()
    for at in range(len(data)):
        bytewise.append(data[at : at + 1])
    for reading in (read(data), bytewise.append(b"", final=True)):
        assert (reading.records, reading.problems) == (SPANS, [])


def test_a_span_that_was_cut_short_is_reported():
    first, second, third = (console_output([span]) for span in SPANS)
    reading = read(first + second[:200] + b"\nKilled\n" + third)
    assert reading.names == ["step 0", "step 2"]
    assert [problem.line for problem in reading.problems] == [first.count(b"\n") + 1]


def test_spans_saved_as_an_array_or_one_a_line_load():
    documents = [console_span(span) for span in SPANS]
    assert read(json.dumps(documents, indent=2).encode()).records == SPANS
    assert read("\n".join(map(json.dumps, documents)).encode()).records == SPANS


def test_an_older_sdk_prints_a_resource_as_its_attributes():
    [span] = read(json.dumps(console_span(SPANS[0]) | {"resource": {"service.name": "old"}}).encode()).records
    assert (span.trace_id, span.resource) == (TRACE_ID, {"service.name": "old"})
