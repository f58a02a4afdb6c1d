import json
import subprocess
import sys
from pathlib import Path

import pytest
from builders import START_NS, Script, otlp_line, recording
from command import run, run_json

from agentsight_tui.loaders.spans import Span

HOSTILE = "[/b] [@click=app.quit]x \x1b]0;owned\x07 \x9b2J \u202e"


def quiet(**options):
    return Script(**options).user("Price of A?").call("get_price", {"sku": "A"}, {"price": 71}).reply("It is $71.")


def looping(question="Where is it?", tool="find_parcel"):
    script = Script().user(question)
    for _ in range(3):
        script.call(tool, {"parcel": "A"}, {"state": "unknown"})
    return script.reply("I cannot find it.")


def test_the_likely_cause_comes_first_and_the_status_is_1():
    result = run("check", recording("pydantic_ai/truncation_zh"))

    heading, cause, *_ = result.stdout.splitlines()
    assert result.exit_code == 1
    assert "order_desk" in heading or "weather" in heading
    assert cause.split()[:2] == ["cause", "harness:"]
    assert "truncation" in result.stdout and "unmatched_entity" in result.stdout
    assert result.stdout.endswith("1 run, 1 flagged.\n")


def test_a_quiet_run_gets_status_0_and_no_pass(tmp_path):
    result = run("check", quiet().write(tmp_path / "a.jsonl"))

    assert result.exit_code == 0
    assert result.stdout.startswith("1 run, 0 flagged. A plausible wrong record leaves no sign")


def test_json_has_the_contracts_fields_for_every_run_hidden_ones_too(tmp_path):
    path = quiet().write(tmp_path / "a.jsonl")
    with path.open("a") as file:
        file.write(otlp_line([Span("ab" * 16, "cd" * 8, None, "GET /health", START_NS + 10**10, START_NS + 10**11)]))

    agent, other = run_json("check", path)

    wanted = {"source": str(path), "name": "desk", "status": "complete", "spans": 4, "model_calls": 2, "tool_calls": 1}
    assert agent | wanted | {"answer": "It is $71.", "findings": [], "hypotheses": []} == agent
    assert (other["input_tokens"], other["findings"]) == (None, [])


@pytest.mark.parametrize(("level", "status"), [("warning", 1), ("error", 0), ("never", 0)])
def test_fail_on_sets_the_least_severity_that_fails(tmp_path, level, status):
    path = Script().user("Price?").call("get_price", {}, {"price": 71}).reply("It is $98.").write(tmp_path / "a.jsonl")

    assert [finding["severity"] for finding in run_json("check", path)[0]["findings"]] == ["warning"]
    assert run("check", path, "--fail-on", level).exit_code == status


def test_stall_after_moves_the_threshold(tmp_path):
    path = Script().user("Go").call("get_report", {}, "done", seconds=20).reply("Done.").write(tmp_path / "a.jsonl")

    assert (run("check", path).exit_code, run("check", path, "--stall-after", 10).exit_code) == (0, 1)


def test_since_and_until_narrow_the_runs(tmp_path):
    for hour in range(3):
        quiet(start_ns=START_NS + hour * 3600 * 10**9).write(tmp_path / "a.jsonl")

    (only,) = run_json("check", tmp_path, "--since", "2027-01-02T12:30", "--until", "2027-01-02T13:30Z")

    assert only["start_ns"] == START_NS + 3600 * 10**9
    assert "30m, 2d" in run("check", tmp_path, "--since", "lately").stderr


def test_one_run_of_a_source_can_be_named(tmp_path):
    good = quiet()
    looping().write(good.write(tmp_path / "a.jsonl"))

    assert [one["id"] for one in run_json("check", f"{tmp_path}::{good.trace_id[:8]}")] == [good.trace_id]


@pytest.mark.parametrize("content", [None, "just some notes\n", "null", "123", '"x"', '{"name": "package"}'])
def test_a_missing_path_or_a_file_that_is_no_trace_gets_one_line_and_status_2(tmp_path, content):
    path = tmp_path / "a.json"
    if content is not None:
        path.write_text(content)

    result = run("check", path)

    assert (result.exit_code, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    assert line.startswith(f"{path}: ")


def test_in_a_folder_other_files_are_passed_over_and_counted(tmp_path):
    quiet().write(tmp_path / "a.jsonl")
    (tmp_path / "notes.txt").write_text("just some notes\n")

    result = run("check", tmp_path)

    assert result.exit_code == 0
    assert "passed over 1 file" in result.stderr


def test_a_damaged_line_is_named_and_the_rest_loads(tmp_path):
    path = quiet().write(tmp_path / "a.jsonl")
    with path.open("a") as file:
        file.write('{"resourceSpans": [{"scopeSp\n')
    looping().write(path)

    result = run("check", path)

    assert result.stderr.startswith(f"{path}:5: ")
    assert "2 runs, 1 flagged" in result.stdout


@pytest.mark.parametrize("words", [["check"], ["check", "--json"], ["show"], ["show", "--full"], ["show", "--json"]])
def test_control_codes_in_a_trace_never_reach_the_terminal(tmp_path, words):
    path = looping(HOSTILE, HOSTILE).reply(HOSTILE).write(tmp_path / "a.jsonl")

    output = run(*words, path).stdout

    assert "[@click=app.quit]x" in output
    assert not set("\x1b\x07\x9b\u202e") & set(output)


def test_json_keeps_the_text_that_it_escapes(tmp_path):
    assert run_json("check", Script().user("Hi").reply(HOSTILE).write(tmp_path / "a.jsonl"))[0]["answer"] == HOSTILE


def test_follow_prints_each_finding_once_as_it_arises(tmp_path):
    first, second = looping(), looping()
    first.write(tmp_path / "a.jsonl")
    command = [Path(sys.executable).with_name("agentsight-tui"), "check", tmp_path, "--follow", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            seen = [json.loads(process.stdout.readline())]
            first.span("cleanup").write(tmp_path / "a.jsonl")
            second.write(tmp_path / "b.jsonl")
            seen.append(json.loads(process.stdout.readline()))
        finally:
            process.terminate()

        assert process.stdout.read() == b""
    assert [(one["id"], one["kind"]) for one in seen] == [(first.trace_id, "loop"), (second.trace_id, "loop")]
