import gzip
import json
import os

import pytest
from builders import RECORDINGS, START_NS, Script, load, otlp_line, recording
from msgspec.structs import replace
from stores import CACHED, IN_WORKERS, facts, looping, opened, order, read

from agentsight_tui.analysis import diagnosis
from agentsight_tui.loaders.conventions.agentsight import STARTED_EVENT, STARTED_NAME
from agentsight_tui.loaders.listing import otlp_lines
from agentsight_tui.loaders.problems import InputError
from agentsight_tui.loaders.sources.feed import Window
from agentsight_tui.loaders.spans import Event, LogRecord
from agentsight_tui.store import dispatch
from agentsight_tui.store.store import Store


@pytest.mark.parametrize("path", sorted(RECORDINGS.glob("*/truncation.jsonl")), ids=lambda path: path.parent.name)
def test_the_fast_listing_gives_the_spans_that_the_general_reader_does(path):
    (expected,) = load(path)
    with opened(path) as store:
        run = store.diagnose(store.resolve(None).id).run
    assert run.spans == expected.spans


@pytest.mark.parametrize("late", ["parentSpanId", "endTimeUnixNano", "traceId"])
def test_a_header_field_may_come_after_the_attributes(tmp_path, late):
    lines = [json.loads(otlp_line([span])) for span in order().records()]
    for line in lines:
        (span,) = line["resourceSpans"][0]["scopeSpans"][0]["spans"]
        span |= {late: span.pop(late)} if late in span else {}
    (tmp_path / "a.jsonl").write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines[:-1]))
    with opened(tmp_path) as store:
        (listed,) = store.wait(analysed=False).runs
        (analysed,) = store.wait().runs
    assert (listed.analysed, listed.status, listed.spans, listed.end_ns) == (False, "incomplete", 3, analysed.end_ns)


def test_workers_and_short_ranges_change_nothing(monkeypatch):
    folders = [RECORDINGS / name for name in ("pydantic_ai", "openai_otel_v2_logs", "formats")]
    expected = facts(read(*folders))
    monkeypatch.setattr(dispatch, "_WORKER_TASK_BYTES", 20_000)
    assert facts(read(*folders, settings=IN_WORKERS)) == expected


def test_runs_are_newest_first_and_those_without_activity_are_hidden(tmp_path):
    old, new, other = looping(1), order(2), Script().span("GET /health")
    for script in (new, other, old):
        script.write(tmp_path / "a.jsonl")
    snapshot = read(tmp_path)
    assert [run.id for run in snapshot.runs] == [new.trace_id, old.trace_id]
    assert [(run.id, run.findings) for run in snapshot.hidden] == [(other.trace_id, ())]
    assert snapshot.flagged == 1


def test_runs_without_activity_are_shown_when_there_are_no_others(tmp_path):
    snapshot = read(Script().span("GET /health").write(tmp_path / "a.jsonl"))
    assert (len(snapshot.runs), len(snapshot.hidden)) == (1, 0)


def test_a_trace_may_span_files_and_repeat_and_its_source_holds_its_first_span(tmp_path, monkeypatch):
    *children, root = order().records()
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/z.jsonl").write_text(otlp_line([root]) + otlp_line(children[:1]))
    (tmp_path / "a.jsonl").write_text(otlp_line(children) * 2)
    monkeypatch.chdir(tmp_path)
    (run,) = read("./").runs
    assert (run.spans, run.status, run.source) == (4, "complete", "./deep/z.jsonl")


def test_logs_join_their_spans_from_another_file(tmp_path):
    whole = recording("openai_otel_v2_logs/truncation")
    for line in whole.read_text().splitlines(keepends=True):
        with (tmp_path / ("logs.jsonl" if "resourceLogs" in line else "spans.jsonl")).open("a") as file:
            file.write(line)
    assert read(tmp_path).runs[0].answer == load(whole)[0].answer is not None


def test_a_file_beside_its_compressed_copy_counts_once_and_a_different_one_is_not_lost(tmp_path):
    plain = order(1).write(tmp_path / "a.jsonl")
    older = "".join(otlp_line([span]) for span in order(0).records())
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(older.encode() + plain.read_bytes()))
    assert [run.spans for run in read(tmp_path).runs] == [4, 4]


def test_damaged_lines_are_named_by_number_in_any_range_and_the_rest_loads(tmp_path, monkeypatch):
    path = tmp_path / "a.jsonl"
    for number in range(5):
        order(number).write(path)
        with path.open("a") as file:
            file.write('\n{"resourceSpans":[{"scope\n' if number != 4 else '{"resourceSpans":[')
    monkeypatch.setattr(dispatch, "_LOCAL_TASK_BYTES", 3000)
    snapshot = read(path)
    assert [(problem.source, problem.line) for problem in snapshot.problems] == [
        (str(path), line) for line in (6, 12, 18, 24, 29)
    ]
    assert [run.spans for run in snapshot.runs] == [4] * 5


@pytest.mark.parametrize(
    "respell",
    [
        lambda line, run_id: line.replace(run_id, run_id.upper()),
        lambda line, _: line.replace("scopeSpans", "instrumentationLibrarySpans"),
        lambda line, _: line.replace('"traceId"', '"trace_id"').replace('"spanId"', '"span_id"'),
        lambda line, _: line.replace('"doubleValue":0.2', '"doubleValue":NaN'),
        lambda line, _: json.dumps(json.loads(line)) + "\r\n",
        lambda line, _: json.dumps(json.loads(line), indent=2) + "\n",
    ],
)
def test_an_unusual_line_among_usual_ones_joins_its_run(tmp_path, respell):
    script = order()
    lines = [otlp_line([span]) for span in script.records()]
    lines[2] = respell(lines[2], script.trace_id)
    (tmp_path / "a.jsonl").write_text("".join(lines))
    snapshot = read(tmp_path)
    assert [(run.spans, run.answer) for run in snapshot.runs] == [(4, "Sent.")]
    assert not snapshot.problems


def test_text_that_is_not_utf8_loads_but_not_in_silence(tmp_path):
    path = Script().user("Café?").reply("Oui.").write(tmp_path / "a.jsonl")
    path.write_bytes(path.read_text().encode("cp1252"))
    snapshot = read(path)
    assert [(problem.line, "UTF-8" in problem.cause) for problem in snapshot.problems] == [(1, True)]
    assert snapshot.runs[0].answer == "Oui."


def test_a_line_over_the_limit_is_refused_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(otlp_lines, "RECORD_BYTES", 5000)
    monkeypatch.setattr(dispatch, "_LOCAL_TASK_BYTES", 3000)
    path = order(0).write(tmp_path / "a.jsonl")
    Script().span("big", {"blob": "x" * 6000}).write(path, ended=False)
    snapshot = read(order(1).write(path))
    assert [(problem.line, "limit" in problem.cause) for problem in snapshot.problems] == [(5, True)]
    assert [run.spans for run in snapshot.runs] == [4, 4]


def test_what_is_no_trace_in_a_folder_is_passed_over_and_counted(tmp_path):
    order().write(tmp_path / "a.jsonl")
    (tmp_path / "notes.txt").write_text("hello\n")
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "dangling").symlink_to(tmp_path / "nowhere")
    (tmp_path / "alias.jsonl").symlink_to(tmp_path / "a.jsonl")
    snapshot = read(tmp_path)
    assert [run.source for run in snapshot.runs] == [str(tmp_path / "a.jsonl")]
    assert sorted(problem.source for problem in snapshot.passed_over) == [
        str(tmp_path / name) for name in ("dangling", "notes.txt", "pipe")
    ]


def test_an_unreadable_file_is_passed_over_with_its_cause(tmp_path, monkeypatch):
    order().write(tmp_path / "a.jsonl")
    secret, real_open = str(order(1).write(tmp_path / "secret.jsonl")), os.open

    def refusing(path, *arguments, **options):  # as root, no mode would
        if path == secret:
            raise PermissionError(13, "Permission denied")
        return real_open(path, *arguments, **options)

    monkeypatch.setattr(os, "open", refusing)
    assert [str(problem) for problem in read(tmp_path).passed_over] == [f"{secret}: permission denied"]


@pytest.mark.parametrize("content", [b"", b"null", b"hello\n", b'{"a": 1}\n', bytes(range(256))])
def test_a_named_file_that_is_no_trace_is_an_error(tmp_path, content):
    (tmp_path / "odd").write_bytes(content)
    with pytest.raises(InputError, match="odd: "):
        read(order().write(tmp_path / "a.jsonl"), tmp_path / "odd")
    with pytest.raises(InputError, match="odd: "), Store([str(tmp_path / "odd")]) as store:
        store.start(lambda _: None)


def test_a_missing_path_and_a_folder_with_no_trace_are_errors(tmp_path):
    with pytest.raises(InputError, match="nowhere: no such file"):
        read(tmp_path / "nowhere")
    with pytest.raises(InputError, match="no trace files"):
        read(tmp_path)


def test_a_window_keeps_the_runs_that_overlap_it(tmp_path):
    scripts = [order(number) for number in range(4)]
    for script in scripts:
        script.write(tmp_path / "a.jsonl")
    window = Window(scripts[1].start_ns + 1, scripts[2].start_ns)
    assert [run.id for run in read(tmp_path, window=window).runs] == [scripts[2].trace_id, scripts[1].trace_id]
    assert not read(tmp_path, window=Window(until_ns=START_NS - 1)).runs


def test_a_failure_in_one_analysis_is_reported_on_that_run(tmp_path, monkeypatch):
    unlucky, real = order(1), diagnosis.diagnose
    for script in (unlucky, looping(0)):
        script.write(tmp_path / "a.jsonl")
    monkeypatch.setattr(diagnosis, "diagnose", lambda run, *rest: 1 / (run.id != unlucky.trace_id) and real(run, *rest))
    with opened(tmp_path) as store:
        failed, other = store.wait().runs
        assert len(store.diagnose(failed.id).run.spans) == 4
    assert "ZeroDivisionError" in failed.failure
    assert (other.failure, other.is_flagged) == (None, True)


def test_resolving_takes_a_prefix_or_the_only_active_run_or_lists_the_candidates(tmp_path):
    order(0, trace_id="ab1" + "0" * 29).write(tmp_path / "a.jsonl")
    Script().span("GET /health").write(tmp_path / "a.jsonl")
    with opened(tmp_path) as store:
        assert store.resolve(None).id.startswith("ab1")
    order(1, trace_id="ab2" + "0" * 29).write(tmp_path / "a.jsonl")
    with opened(tmp_path) as store:
        assert store.resolve("AB2").prompt == "Where is order 1?"
        with pytest.raises(InputError, match=r"(?s)2 runs.*ab200000.*ab100000"):
            store.resolve("ab")
        with pytest.raises(InputError, match="no run's id starts with zz"):
            store.resolve("zz")


def test_resolving_one_run_does_not_analyse_the_others(tmp_path):
    scripts = [order(number) for number in range(5)]
    for script in scripts:
        script.write(tmp_path / "a.jsonl")
    with opened(tmp_path) as store:
        run_id = store.resolve(scripts[2].trace_id).id
        assert store.diagnose(run_id) is store.diagnose(run_id)  # the one that resolving made
        assert [run.id for run in store.snapshot().runs if run.analysed] == [scripts[2].trace_id]


def test_runs_with_no_times_keep_their_order_in_the_file(tmp_path):
    lines = [{"id": name, "messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]}
             for name in "cab"]  # fmt: skip
    (tmp_path / "a.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert [run.id for run in read(tmp_path).runs] == ["b", "a", "c"]


def test_a_span_that_is_written_again_replaces_the_earlier_copy(tmp_path, monkeypatch):
    script = order()
    path = script.write(tmp_path / "a.jsonl")
    with path.open("a") as file:
        file.write(otlp_line([replace(script.spans[1], name="later")]))
    monkeypatch.setattr(dispatch, "_LOCAL_TASK_BYTES", 1500)
    with opened(path) as store:
        assert store.diagnose(store.resolve(None).id).run.spans[script.spans[1].span_id].name == "later"


def test_a_file_whose_name_is_not_utf8_gets_a_label_that_can_be_stored(tmp_path):
    order().write(tmp_path / os.fsdecode(b"bad\xff.jsonl"))
    for _ in range(2):
        with opened(tmp_path, settings=CACHED) as store, store.connect() as database:
            assert database.sql("SELECT source FROM runs").fetchall() == [(f"{tmp_path}/bad\\xff.jsonl",)]


def test_a_call_that_has_only_started_is_a_run(tmp_path):
    started = LogRecord("ab" * 16, "cd" * 8, Event(STARTED_EVENT, START_NS, {STARTED_NAME: "execute_tool track"}))
    (tmp_path / "a.jsonl").write_text(otlp_line([started]))
    assert [(run.spans, run.status) for run in read(tmp_path).runs] == [(1, "incomplete")]
