import json
import socket
import time
from contextlib import closing
from importlib.util import find_spec

import pytest
from builders import RECORDINGS, Script, otlp_line
from clickhouse_exporter import JSON, MAP, Exporter
from clickhouse_server import PASSWORD, ClickHouse
from source_checks import checked, command, lines_of, until
from tcp_relay import Relay

from agentsight_tui.loaders.formats.otlp_json import read_request
from agentsight_tui.loaders.problems import InputError
from agentsight_tui.loaders.spans import Event, LogRecord, Span

pytestmark = pytest.mark.skipif(
    not (find_spec("chdb") and find_spec("clickhouse_connect")), reason="needs chdb-core and clickhouse-connect"
)
MINUTE = 60 * 10**9
HOUR = 60 * MINUTE


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with closing(ClickHouse(tmp_path_factory.mktemp("clickhouse"))) as server:
        yield server


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.setenv("CLICKHOUSE_PASSWORD", PASSWORD)
    monkeypatch.delenv("CLICKHOUSE_USER", raising=False)
    monkeypatch.setattr("agentsight_tui.loaders.sources.clickhouse.feed.POLL_SECONDS", 0.02)


@pytest.fixture
def table(server):
    return Exporter(server)


def run_from(ago, **options):
    return Script(start_ns=time.time_ns() - ago, **options).user("Hi").reply("Hello")


def export(table, *records):
    table.export([json.loads(otlp_line([record])) for record in records])


def records_of(feed):
    lines = (line for path in feed.folder.iterdir() for line in path.read_bytes().split(b"\n")[:-1])
    return [record for line in lines for record in read_request(json.loads(line))]


def runs_of(feed):
    until(lambda: feed.state().ended)
    return {record.trace_id for record in records_of(feed)}


def causes(feed):
    until(lambda: feed.state().ended)
    return [problem.cause for problem in feed.state().problems]


@pytest.mark.parametrize("attributes", [MAP, JSON], ids=["map", "json"])
def test_the_recordings_give_the_same_runs_and_findings_as_their_files(server, attributes):
    files = [path for path in sorted(RECORDINGS.glob("*/*.jsonl")) if path.parent.name != "formats"]
    table = Exporter(server, attributes)
    table.export([json.loads(line) for path in files for line in path.read_bytes().splitlines()])
    expected = {key: run for key, run in checked(*files).items() if run["model_calls"] or run["tool_calls"]}
    found = checked(table.url, "--since", "2020-01-01")
    assert any(run["findings"] for run in expected.values())
    assert {key: run for key, run in found.items() if run["model_calls"] or run["tool_calls"]} == expected


def test_a_span_comes_back_whole_with_its_values_as_text(table, start_feed):
    start, attributes = time.time_ns() - MINUTE, {"gen_ai.system": '杭州 "\\\n', "gen_ai.usage.input_tokens": "12"}
    event = Event("exception", start + 1, {"exception.type": "Timeout"})
    span = Span(
        "a" * 32, "b" * 16, "c" * 16, "chat", start, start + 7, attributes, (event,), True, "no", 3, {"k": "v"}, "s"
    )
    log = LogRecord(span.trace_id, span.span_id, Event("gen_ai.choice", start + 2, {"k": "v"}, {"index": 0}))
    export(table, span, log)
    assert runs_of(feed := start_feed(table.url)) == {span.trace_id}
    assert records_of(feed) == [log, span]


def test_with_no_since_it_reads_the_last_day_and_only_fetches_runs_of_agents(server, table, start_feed):
    recent, old = run_from(23 * HOUR), run_from(25 * HOUR)
    other = Span("f" * 32, "f" * 16, None, "GET /health", recent.start_ns, recent.now, {"url.path": "/health"})
    export(table, *recent.records(), *old.records(), other)
    before = len(server.history())
    assert runs_of(start_feed(table.url)) == {recent.trace_id}
    ours = [asked for asked in server.history()[before:] if "Identifier" in asked["query"]]
    assert [asked["read_only"] for asked in ours] == [True] * 3
    assert [asked["parameters"].get("runs") for asked in ours] == [None, *[f"['{recent.trace_id}']"] * 2]


def test_a_run_that_overlaps_the_window_comes_whole(table, start_feed):
    straddling = run_from(5 * HOUR).wait(3 * 3600).reply("Done")
    export(table, *straddling.records(), *run_from(6 * HOUR).records(), *run_from(HOUR).records())
    feed = start_feed(table.url, since_ns=time.time_ns() - 4 * HOUR, until_ns=time.time_ns() - 3 * HOUR)
    assert runs_of(feed) == {straddling.trace_id}
    assert len(records_of(feed)) == 3


def test_the_newest_runs_come_first_and_a_limit_on_their_number_is_reported(table, start_feed):
    runs = [run_from(minutes * MINUTE) for minutes in range(1, 41)]
    export(table, *(span for run in runs for span in run.records()))
    feed = start_feed(f"{table.url}?runs=30")
    assert runs_of(feed) == {run.trace_id for run in runs[:30]}
    assert {span.trace_id for span in records_of(feed)[:40]} == {run.trace_id for run in runs[:20]}
    assert "only the newest 30 runs" in causes(feed)[0]


def test_a_run_too_large_for_one_query_comes_in_slices(table, start_feed):
    run = run_from(HOUR)
    for _ in range(2500):
        run.span("step")
    export(table, *run.records())
    assert runs_of(feed := start_feed(table.url))
    assert sorted(span.span_id for span in records_of(feed)) == sorted(span.span_id for span in run.records())


def test_names_in_the_url_stay_text(server, start_feed):
    table = Exporter(server, logs=False)
    odd = run_from(MINUTE, resource={"service.name": "x' OR '1'='1"})
    export(table, *odd.records(), *run_from(MINUTE).records())
    assert runs_of(start_feed(f"{table.url}?service=x'+OR+'1'%3D'1")) == {odd.trace_id}
    with pytest.raises(InputError, match="there is no table of spans"):
        start_feed(f"{table.url}?table=otel_traces%3B+DROP+TABLE+otel_traces")


def test_an_empty_window_suggests_an_earlier_one(table, start_feed):
    assert causes(start_feed(table.url)) == [
        "no run with a model or tool span in the last 24 hours; try an earlier --since"
    ]


@pytest.mark.parametrize(("ago", "sweep_seconds"), [(MINUTE, 3600), (5 * HOUR, 0)], ids=["recent", "hours late"])
def test_new_runs_and_late_spans_are_picked_up_once(table, start_feed, monkeypatch, ago, sweep_seconds):
    monkeypatch.setattr("agentsight_tui.loaders.sources.clickhouse.feed.SWEEP_SECONDS", sweep_seconds)
    call, root = run_from(ago).records()
    export(table, call)
    feed = start_feed(table.url, follow=True)
    until(lambda: feed.state().caught_up)
    export(table, root)
    until(lambda: len(records_of(feed)) >= 2)
    export(table, *(later := run_from(0).records()))
    until(lambda: len(records_of(feed)) >= 4)
    assert sorted(span.span_id for span in records_of(feed)) == sorted(span.span_id for span in (call, root, *later))


def test_an_outage_is_a_notice_and_what_came_meanwhile_is_read_after_it(server, table, start_feed):
    with closing(Relay(server.port)) as relay:
        feed = start_feed(table.url.replace(str(server.port), str(relay.port), 1), follow=True)
        until(lambda: feed.state().caught_up)
        relay.allowance = 0
        assert until(lambda: feed.state().notice).startswith("127.0.0.1: reconnecting")
        export(table, *run_from(MINUTE).records())
        relay.allowance = float("inf")
        until(lambda: len(lines_of(feed.folder)) == 2 and not feed.state().notice)


def test_a_closed_port_is_named(start_feed):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(
            InputError, match=rf"Connection refused\. Check the HTTP port \({closed.getsockname()[1]}\)"
        ):
            start_feed(f"clickhouse://127.0.0.1:{closed.getsockname()[1]}")


def test_a_wrong_password_is_not_printed(table, monkeypatch):
    monkeypatch.setenv("CLICKHOUSE_PASSWORD", "hunter2")
    result = command("check", table.url)
    assert (result.returncode, b"hunter2" in result.stdout + result.stderr) == (2, False)
    assert b"Authentication failed" in result.stderr


@pytest.mark.parametrize("form", ["me:hunter2@{}", "me:1/hunter2#?@{}", "{}?password=hunter2", "{}?pwd=hunter2"])
def test_a_password_in_the_url_is_refused_and_not_repeated(server, start_feed, form):
    with pytest.raises(InputError) as refusal:
        start_feed("clickhouse://" + form.format(f"127.0.0.1:{server.port}/default"))
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("verb", ["check", "show"])
def test_no_command_repeats_a_password_in_the_url(server, verb):
    result = command(verb, f"clickhouse://me:hunter2::hunter3@127.0.0.1:{server.port}/default")
    assert (result.returncode, b"hunter" in result.stdout + result.stderr) == (2, False)
    assert b"CLICKHOUSE_PASSWORD" in result.stderr
