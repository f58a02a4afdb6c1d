import json
import re

import pytest
from agent_logs import json_lines
from every_format import ANSWER, langfuse_trace, langsmith_runs, mlflow_trace
from folders import only_run, read_folder, story

from agentsight_tui.loaders.formats.otlp_json import read_id


def _as_the_python_sdk_dumps_it(download):
    def dumped(observation):
        fields = {re.sub("[A-Z]", lambda m: f"_{m[0].lower()}", key): value for key, value in observation.items()}
        times = {key: fields[key].replace("T", " ").replace("Z", "+00:00") for key in ("start_time", "end_time")}
        return fields | times | {"input": json.loads(fields["input"])}

    return download["trace"] | {"observations": [dumped(item) for item in download["observations"]]}


@pytest.mark.parametrize(
    "shape",
    [
        _as_the_python_sdk_dumps_it,
        lambda download: [download],
        lambda download: download["observations"],
        lambda download: {"data": download["observations"], "meta": {"page": 1}},
        lambda download: json_lines(download["observations"][::-1]),
    ],
)
def test_each_of_langfuse_s_shapes_gives_the_same_run(shape, tmp_path):
    expected, run = only_run(tmp_path, langfuse_trace(1)), only_run(tmp_path, shape(langfuse_trace(1)))
    assert (run.id, story(run), run.start_ns) == (expected.id, story(expected), expected.start_ns)


def test_a_langfuse_trace_gives_its_session_release_and_scores(tmp_path):
    download = langfuse_trace(1)
    download["trace"] |= {"release": "r9", "scores": [{"name": "helpful", "value": 0.25, "comment": "Terse."}]}
    run = only_run(tmp_path, download)
    assert (run.conversation_id, run.harness) == ("s1", {"service_version": "r9"})
    assert [(score.name, score.score, score.explanation) for score in run.evaluations] == [("helpful", 0.25, "Terse.")]


def test_a_langfuse_listing_without_observations_says_what_to_do(tmp_path):
    (tmp_path / "list.json").write_text(json.dumps({"data": [{"id": "t1", "observations": ["o1"]}]}))
    assert read_folder(tmp_path) == ({}, ["1 Langfuse trace without observations; fetch each trace by its id"])


def test_a_langfuse_observation_keeps_its_error_and_the_attributes_that_it_came_with(tmp_path):
    download = langfuse_trace(1)
    attributes = {"openinference.span.kind": "TOOL", "tool.name": "find_part"}
    download["observations"][2] |= {"type": "SPAN", "name": "x", "level": "ERROR", "statusMessage": "timed out"}
    download["observations"][2]["metadata"] = json.dumps({"attributes": attributes})
    failed = [step for step in only_run(tmp_path, download).tool_steps if step.error]
    assert [(step.name, step.error) for step in failed] == [("find_part", "timed out")]


def test_mlflow_s_older_layout_gives_the_same_run(tmp_path):
    trace = mlflow_trace(1)
    expected = only_run(tmp_path, trace)
    trace["info"] = {"request_id": trace["info"]["trace_id"]}
    for span in trace["data"]["spans"]:
        span["context"] = {key: f"0x{read_id(span.pop(key))}" for key in ("trace_id", "span_id")}
        span["parent_id"] = (parent := span.pop("parent_span_id")) and f"0x{read_id(parent)}"
        span["start_time"], span["end_time"] = span.pop("start_time_unix_nano"), span.pop("end_time_unix_nano")
    assert only_run(tmp_path, trace).tree == expected.tree


def test_an_mlflow_trace_gives_its_session_errors_and_assessments(tmp_path):
    trace = mlflow_trace(1)
    trace["info"]["trace_metadata"] = {"mlflow.trace.session": "s1"}
    trace["info"]["assessments"] = [{"assessment_name": "correct", "feedback": {"value": "no"}}]
    trace["data"]["spans"][2]["status"] = {"code": "STATUS_CODE_ERROR", "message": "timed out"}
    run = only_run(tmp_path, trace)
    assert (run.id, run.conversation_id, run.tool_steps[0].error) == (f"{1:032x}", "s1", "timed out")
    assert [(score.name, score.label) for score in run.evaluations] == [("correct", "no")]


@pytest.mark.parametrize(
    "shape",
    [
        lambda runs: runs,
        lambda runs: {"runs": runs, "cursors": {}},
        lambda runs: runs[0] | {"child_runs": runs[1:]},
        lambda runs: [run | {"trace_id": None, "parent_run_id": None} for run in runs],
    ],
)
def test_each_of_langsmith_s_shapes_gives_the_same_tree(shape, tmp_path):
    run = only_run(tmp_path, shape(langsmith_runs(1)))
    assert [node.depth for node in run.tree] == [0] + [1] * 13
    assert (run.answer, run.input_tokens, run.start_ns) == (ANSWER, 700, 1_798_891_200 * 10**9)


def test_a_time_in_another_form_is_reported_and_the_rest_loads(tmp_path):
    download, runs = langfuse_trace(1), langsmith_runs(2)
    download["observations"][0]["endTime"] = runs[0]["end_time"] = "01/02/2027 12:00"
    (tmp_path / "both.jsonl").write_bytes(json_lines([download, *runs]))
    loaded, problems = read_folder(tmp_path)
    assert [run.answer for run in loaded.values()] == [ANSWER, ANSWER]
    assert problems == ["the time '01/02/2027 12:00' is not in ISO 8601 form, and was left out"] * 2
