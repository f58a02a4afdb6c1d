import json
import os
import subprocess
import sys
import threading
import time
import urllib.request

import command
import pytest
from builders import Script, load
from opentelemetry import trace
from opentelemetry.sdk.trace import SpanProcessor

from agentsight_tui.analysis.diagnosis import diagnose
from agentsight_tui.harness import agent, capture, tool
from agentsight_tui.loaders.sources.receiver import Receiver

CUSTOMER = {"first_name": "Ingrid", "last_name": "Okafor", "plan": "gold"}


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    started = []
    yield lambda to=tmp_path / "traces", **options: started.append(capture(to, **options)) or started[-1]
    for each in started:
        each.shutdown()


def runs_in(tmp_path):
    files = list(tmp_path.glob("traces/**/*.jsonl"))
    return load(*files) if files else []


def python(program, *arguments, **variables):
    words = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, check=True, env=os.environ | variables).stdout


@tool(ignore=["db"])
def find_customer(ctx, surname, db=None):
    return CUSTOMER


@agent(name="desk", config={"limit": 100, "stop": ["a"]})
def desk():
    return f"Hello {find_customer('a context', 'Okafor', db='a database')['first_name']}"


def record(script):
    """A script's spans, through the SDK, as a framework's instrumentation would make them."""
    for span in script.spans:
        trace.get_tracer("framework").start_span(span.name, attributes=span.attributes).end()


def test_a_run_is_written_to_a_private_file_and_only_that_copy_is_masked(start, tmp_path):
    capturing = start()
    assert desk() == "Hello Ingrid"
    capturing.force_flush()
    (run,), (file,) = runs_in(tmp_path), tmp_path.glob("traces/*")
    (call,) = run.tool_steps
    assert (run.name, run.status, run.harness) == ("desk", "complete", {"limit": 100, "stop": '["a"]'})
    assert (list(call.arguments), json.loads(call.raw)["plan"]) == (["surname"], "gold")
    assert not any(word in file.read_text() for word in ("Ingrid", "Okafor", "a context", "a database"))
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_a_name_is_masked_though_it_was_said_long_before_a_field_showed_it(start, tmp_path):
    capturing = start()

    @agent
    def run():
        record(Script().user("Any news for Okafor?").reply("One moment."))
        capturing.force_flush()
        find_customer(None, "x")

    run()
    capturing.shutdown()
    assert runs_in(tmp_path)[0].prompt.startswith("Any news for [NAME_")


@pytest.mark.parametrize("options", [{"hold_seconds": 0}, {"redact": False}])
def test_a_run_that_is_not_held_is_written_as_it_goes(start, tmp_path, options):
    capturing = start(**options)

    @agent
    def run():
        find_customer(None, "x")
        capturing.force_flush()
        return runs_in(tmp_path)[0]

    so_far = run()
    assert (so_far.status, "gold" in so_far.tool_steps[0].raw) == ("incomplete", True)


async def test_an_async_tool_s_failure_is_recorded_and_raised_unchanged(start, tmp_path):
    capturing, error = start(redact=False), TimeoutError("no answer")

    @tool(name="fetch")
    async def failing(url):
        raise error

    with pytest.raises(TimeoutError) as caught:
        await failing("a")
    capturing.force_flush()
    assert caught.value is error
    assert [(s.name, s.error) for s in runs_in(tmp_path)[0].tool_steps] == [("fetch", "TimeoutError: no answer")]


def test_a_hanging_call_is_visible_by_name_while_it_hangs(start, tmp_path):
    capturing, release = start(), threading.Event()

    @tool
    def query_warehouse(secret):
        release.wait()

    thread = threading.Thread(target=agent(lambda: query_warehouse("Okafor")))
    thread.start()
    try:
        while not any(
            b"query_warehouse" in (text := f.read_bytes()) and text[-1:] == b"\n" for f in tmp_path.glob("*/*")
        ):
            time.sleep(0.02)
        assert [(step.name, step.end_ns) for step in runs_in(tmp_path)[0].tool_steps] == [("query_warehouse", None)]
        assert b"Okafor" not in text
        assert [step["name"] for step in command.run_json("show", tmp_path / "traces")[0]["steps"]] == [
            "query_warehouse"
        ]
    finally:
        release.set()
        thread.join()
    capturing.force_flush()
    assert [step.raw for step in runs_in(tmp_path)[0].tool_steps] == ["null"]


def test_sampling_keeps_a_share_of_the_clean_runs_and_every_flagged_one(start, tmp_path):
    capturing, run = start(sample=0.3), agent(record)
    for _ in range(100):
        run(Script().user("Stock?").call("stock", {}, {"left": 41}).reply("41 are left."))
    for _ in range(20):
        run(Script().user("Stock?").call("stock", {}, {"left": 41}).reply("7,350 are left."))
    capturing.shutdown()
    flagged = [any(finding.is_alarm for finding in diagnose(run).findings) for run in runs_in(tmp_path)]
    assert flagged.count(True) == 20
    assert 5 < flagged.count(False) < 60
    assert {len(run.spans) for run in runs_in(tmp_path)} == {4}


def test_spans_reach_an_otlp_endpoint(start, tmp_path):
    receiver = Receiver(tmp_path / "traces", "127.0.0.1:0")
    receiver.start()
    try:
        empty = urllib.request.Request(f"{receiver.urls[0]}/v1/traces", b"{}", {"Content-Type": "application/json"})
        urllib.request.urlopen(empty).close()  # returns once the receiver has loaded
        capturing = start(receiver.urls[0])
        desk()
        capturing.force_flush()
    finally:
        receiver.close()
    assert runs_in(tmp_path)[0].answer.startswith("Hello [NAME_")


class Unprintable:
    def __str__(self):
        raise RuntimeError


class Faulty(SpanProcessor):
    is_on = True

    def on_end(self, span):
        if self.is_on:
            raise RuntimeError


def test_no_fault_in_capture_reaches_the_agent(start, tmp_path, caplog):
    (tmp_path / "traces").write_text("a file, where the folder should be")
    capturing, faulty, circular = start(), Faulty(), []
    circular.append(circular)
    trace.get_tracer_provider().add_span_processor(faulty)
    echo = agent(config=lambda: 1 / 0)(tool(lambda value: value))
    try:
        for value in (Unprintable(), circular, {(1, 2): 3}, "half \ud83d", 10**30, b"\xff"):
            assert echo(value) is value
    finally:
        faulty.is_on = False
    capturing.force_flush()
    assert "could not export to" in caplog.text
    assert "lost spans" not in caplog.text


OWN_PROVIDER = """
import os, sys
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from agentsight_tui import harness

provider, own = TracerProvider(), InMemorySpanExporter()
provider.add_span_processor(SimpleSpanProcessor(own))
trace.set_tracer_provider(provider)
tracer = trace.get_tracer("earlier")
try:
    harness.capture(sys.argv[1])
except ValueError:
    print(os.environ.get("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "refused"), flush=True)
harness.capture(sys.argv[1], share_content=True)
if os.fork() == 0:
    tracer.start_span("child").end()
    sys.exit()
os.wait()
tracer.start_span("wide", attributes={f"k{n}": "ana@post.example " * 9 for n in range(300)}).end()
tracer.start_span("never ended")
print(own.get_finished_spans()[0].attributes["k0"][:16])
print(os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"])
print(*{"openai", "aiohttp", "textual"} & set(sys.modules))
"""


def test_capture_joins_the_user_s_provider_if_asked_lifts_its_limits_and_lasts_through_fork_and_exit(tmp_path):
    printed = python(OWN_PROVIDER, tmp_path / "traces", OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT="20")
    assert printed.split() == ["refused", "ana@post.example", "SPAN_ONLY"]
    spans = {span.name: span for run in runs_in(tmp_path) for span in run.spans.values()}
    assert spans.keys() == {"child", "wide", "never ended"}
    assert list(spans["wide"].attributes.values()) == ["[EMAIL_1] " * 9] * 300
