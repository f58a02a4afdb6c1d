import json

import pytest
from agent_logs import ClaudeLog, iso, tool_use
from folders import only_run, read_folder, runs_of, story

from agentsight_tui.loaders.formats.format import Origin
from agentsight_tui.loaders.reading.file_reader import FileReader

SOURCE = "import os\n\nprint(os.getcwd())  # 42 [truncated]\n"
PREVIEW = (
    "<persisted-output>\nOutput too large (48.8KB). Full output saved to: {}\n\n"
    "Preview (first 2KB):\nrow 1\n...\n</persisted-output>"
)


@pytest.mark.parametrize("has_request_id", [True, False])
def test_usage_that_repeats_on_each_block_is_counted_once(has_request_id, tmp_path):
    thought = {"type": "thinking", "thinking": "Hm.", "signature": "x"}
    log = ClaudeLog().user("Hi").assistant(thought, "\n\n", "Hello.", written=[1, 1, 80], given=5, cached=95)
    for line in log.lines[1:] if has_request_id else ():
        line["requestId"] = "req_1"
    run = only_run(tmp_path, log)
    [call] = run.model_steps
    assert (run.input_tokens, run.output_tokens, call.usage.cache_read_tokens) == (100, 80, 95)
    assert (call.reply, call.output.reasoning) == ("Hello.", "Hm.")


def test_a_result_between_two_blocks_of_one_reply_goes_to_the_next_call(tmp_path):
    log = ClaudeLog().user("Hi").ask("Bash", {"command": "a"}, "t1").result("one")
    log.calls -= 1
    log.assistant(tool_use("t2", "Bash", {"command": "b"}), stop="tool_use").result("two", call_id="t2")
    run = only_run(tmp_path, log.assistant("Done."))
    assert story(run) == ["Hi", "model", "Bash", "Bash", "Done."]
    assert [(step.injected, step.injected_at) for step in run.tool_steps] == [("one", 4), ("two", 4)]


@pytest.mark.parametrize(
    ("injected", "recorded", "raw"),
    [
        (
            "".join(f"{n:6}→{line}" for n, line in enumerate(SOURCE.splitlines(True), 1)) + "\n<system-reminder>",
            {"type": "text", "file": {"content": SOURCE}},
            SOURCE,
        ),
        ("1\tok\n2\t", {"file": {"content": "ok\n"}}, "ok\n"),
        ("The file a.py has been updated.", {"filePath": "a.py", "originalFile": SOURCE}, None),
        ("Found 2 files\na.py\nb.py", {"filenames": ["a.py", "b.py"], "numFiles": 2}, "a.py\nb.py"),
        ("out\nerr", {"stdout": "\nout", "stderr": "err"}, "\nout\nerr"),
        ("Command running in background with ID: 7", {"stdout": "", "stderr": ""}, None),
        ([{"type": "text", "text": "It is 7."}, {"type": "text", "text": "agentId: a1"}],
         {"agentId": "a1", "content": [{"type": "text", "text": "It is 7."}]}, "It is 7."),
    ],
)  # fmt: skip
def test_the_harness_s_usual_dressing_is_no_cut(injected, recorded, raw, tmp_path):
    log = ClaudeLog().user("Hi").ask("Tool", {}).result(injected, recorded).assistant("Done.")
    [step] = only_run(tmp_path, log).tool_steps
    assert step.raw == (raw or injected)
    assert step.delivery in ("same", "reformatted")


def test_an_output_that_was_cut_before_it_was_logged_has_no_raw(tmp_path):
    text = "Exit code 1\nstart\n\n... [6000 characters truncated] ...\n\nend"
    log = ClaudeLog().user("Hi").ask("Bash", {}).result(text, f"Error: {text}", error=True).assistant("It failed.")
    [step] = only_run(tmp_path, log).tool_steps
    assert (step.raw, step.injected) == (None, text)
    assert step.error.startswith("Exit code 1")


def _persisting(folder, path):
    log = ClaudeLog().user("Hi").ask("Bash", {}).result(PREVIEW.format(path), {"stdout": "row 1"}).assistant("Done.")
    log.write(folder / "session-1.jsonl")
    (folder / "session-1" / "tool-results").mkdir(parents=True)
    return folder / "session-1" / "tool-results" / "x.txt"


@pytest.mark.parametrize("path", ["/home/ada/.claude/p/session-1/tool-results/x.txt", r"C:\Users\ada\x.txt"])
def test_a_persisted_output_is_the_raw_result_and_its_preview_is_a_cut(path, tmp_path):
    _persisting(tmp_path, path).write_text("row 1\nrow 2")
    runs, problems = read_folder(tmp_path)
    [step] = runs["session-1"].tool_steps
    assert (step.raw, step.injected, step.delivery, problems) == ("row 1\nrow 2", PREVIEW.format(path), "cut", [])


def test_a_missing_persisted_output_is_stated(tmp_path):
    _persisting(tmp_path, "/elsewhere/x.txt")
    runs, [problem] = read_folder(tmp_path)
    assert "session-1/tool-results/x.txt, which is not in the folder" in problem
    assert [(step.raw, step.delivery) for step in runs["session-1"].tool_steps] == [(None, "cut")]
    assert runs["session-1"].answer == "Done."


@pytest.mark.parametrize("way", ["path", "link", "session id"])
def test_a_persisted_output_outside_the_folder_is_not_read(way, tmp_path):
    outside = tmp_path / "private" / "tool-results" / "x.txt"
    outside.parent.mkdir(parents=True)
    outside.write_text("not for the trace")
    folder = tmp_path / "logs"
    saved = _persisting(folder, outside)
    if way == "link":
        saved.symlink_to(outside)
    if way == "session id":
        log = folder / "session-1.jsonl"
        log.write_text(log.read_text().replace('"sessionId":"session-1"', '"sessionId":"../private"'))
    runs, problems = read_folder(folder)
    assert [step.raw for run in runs.values() for step in run.tool_steps] == [None]
    assert len(problems) == 1


def test_an_output_that_only_quotes_the_marker_was_not_persisted(tmp_path):
    log = ClaudeLog().user("Hi").bash("cat notes", PREVIEW.format("/a/x.txt")).assistant("Done.")
    assert only_run(tmp_path, log).tool_steps[0].delivery == "same"


def test_what_the_harness_says_in_the_user_s_role_is_context_and_no_step(tmp_path):
    log = ClaudeLog().user("Caveat: ignore these.", isMeta=True).user("<command-name>/clear</command-name>")
    log.user("<local-command-stdout>port 8123</local-command-stdout>")
    log.user([{"type": "text", "text": "<ide_selection>x</ide_selection>"}, {"type": "text", "text": "Fix it"}])
    log.line("attachment", attachment={"type": "date"}, rendered=[{"content": "unused"}])
    log.line("attachment", attachment={"type": "date", "date": "x"}, rendered=[{"content": "It is 2027-01-02."}])
    run = only_run(tmp_path, log.assistant("Fixed."))
    assert story(run) == ["Fix it", "Fixed."]
    seen = " ".join(message.text for message in run.model_steps[0].context)
    assert "port 8123" in seen
    assert "2027-01-02" in seen


def test_a_slash_command_that_reaches_the_model_is_the_user_s_message(tmp_path):
    log = ClaudeLog().user("<command-name>/review</command-name>\n<command-args>12</command-args>")
    run = only_run(tmp_path, log.user("Review the change.", isMeta=True).assistant("Fine."))
    assert story(run) == ["/review 12", "Fine."]


def test_each_turn_is_a_span_and_the_wait_for_the_user_is_in_neither(tmp_path):
    run = only_run(tmp_path, ClaudeLog().user("One").assistant("1").wait(3600).user("Two").assistant("2"))
    assert [(node.role, node.depth) for node in run.tree] == [("agent", 0), ("model", 1)] * 2
    assert max(node.span.duration_ns for node in run.tree) <= 10**9
    assert (run.prompt, run.answer) == ("Two", "2")


def test_a_followed_session_is_running_in_each_turn_and_complete_between_them(tmp_path):
    log = ClaudeLog().user("One").assistant("Let me see.", tool_use("t", "Bash", {}), stop=None)
    log.result("ok", call_id="t").assistant("1", stop=None).user("Two")
    log.user([{"type": "text", "text": "[Request interrupted by user]"}])
    path = tmp_path / "live.jsonl"
    reader, records, seen = FileReader(Origin(path, tmp_path), "live"), [], []
    for line in log.bytes().splitlines(keepends=True):
        with path.open("ab") as file:
            file.write(line)
        records += reader.read(final=False)
        run = runs_of(records, following=True)["session-1"]
        seen.append((run.status, run.prompt, [step.end_ns is None for step in run.tool_steps]))
    del seen[1]  # a text with no stop reason may be the last word, until more comes
    assert seen == [
        ("running", "One", []),
        ("running", "One", [True]),
        ("running", "One", [False]),
        ("complete", "One", [False]),
        ("running", "Two", [False]),
        ("complete", "Two", [False]),
    ]


def test_compaction_is_one_harness_step_and_replaces_the_context(tmp_path):
    log = ClaudeLog().user("One").bash("ls", "a.py").assistant("1")
    log.line("system", subtype="compact_boundary", parentUuid=None, compactMetadata={"preTokens": 90_000})
    run = only_run(tmp_path, log.user("The summary.", isCompactSummary=True).user("Two").assistant("2"))
    assert story(run) == ["One", "model", "Bash", "1", "compaction", "Two", "2"]
    last = run.model_steps[-1]
    assert ([message.text for message in last.context], last.thread) == (["The summary.", "Two"], 0)
    assert "a.py" in [message.text for message in last.removed]


def test_after_the_user_goes_back_the_abandoned_turn_is_out_of_the_context(tmp_path):
    log = ClaudeLog().user("One").assistant("1")
    fork = log.parent
    log.user("Two").assistant("2")
    log.parent = fork
    run = only_run(tmp_path, log.user("Three").assistant("3").user("Four").assistant("4"))
    assert story(run) == ["One", "1", "Two", "2", "retry", "Three", "3", "Four", "4"]
    assert [message.text for message in run.model_steps[-1].context] == ["One", "1", "Three", "3", "Four"]
    assert not any(step.removed for step in run.model_steps)


def test_an_api_error_is_a_failed_call_and_no_reply(tmp_path):
    message = {"model": "<synthetic>", "content": [{"type": "text", "text": "API Error: 529 Overloaded"}]}
    run = only_run(tmp_path, ClaudeLog().user("Hi").line("assistant", message=message, isApiErrorMessage=True))
    assert ([step.error for step in run.model_steps], run.answer) == (["API Error: 529 Overloaded"], None)


def _subagent():
    return ClaudeLog(agent="a1", seconds=2).user("Count the files").bash("ls", "a.py").assistant("One file.")


def _parent(*, finished=True):
    log = ClaudeLog().user("How many?").ask("Task", {"prompt": "Count the files"}, "toolu_task").wait(10)
    recorded = {"agentId": "a1", "content": "One file.", "usage": {"input_tokens": 200}}
    return log.result("One file.", recorded).assistant("There is one.") if finished else log


@pytest.mark.parametrize("place", ["agent-a1.jsonl", "session-1/subagents/agent-a1.jsonl", "inline"])
@pytest.mark.parametrize("finished", [True, False])
def test_a_subagent_nests_under_the_call_that_started_it(place, finished, tmp_path):
    parent, subagent = _parent(finished=finished), _subagent()
    if place == "inline":
        parent.lines[2:2] = [{key: line[key] for key in line if key != "agentId"} for line in subagent.lines]
    else:
        subagent.write(tmp_path / place)
    parent.write(tmp_path / "session-1.jsonl")
    [run] = read_folder(tmp_path)[0].values()
    assert [(node.role, node.depth) for node in run.tree][2:5] == [("tool", 1), ("agent", 2), ("model", 3)]
    assert [step.text for step in run.user_steps] == ["How many?"]
    assert (run.answer, run.input_tokens) == (("There is one.", 400) if finished else (None, 300))
    assert run.status == ("complete" if finished else "incomplete")


def test_a_subagent_s_meta_file_names_it_and_its_call(tmp_path):
    parent = _parent(finished=False)
    parent.lines[1]["message"]["content"][0]["input"]["prompt"] = "Other words"
    parent.write(tmp_path / "session-1.jsonl")
    path = _subagent().write(tmp_path / "session-1/subagents/agent-a1.jsonl")
    path.with_suffix(".meta.json").write_text(json.dumps({"agentType": "Explore", "toolUseId": "toolu_task"}))
    [run] = read_folder(tmp_path)[0].values()
    assert (run.tree[3].span.name, run.tree[3].depth) == ("invoke_agent Explore", 2)


def test_a_subagent_that_no_call_started_never_speaks_for_the_session(tmp_path):
    ClaudeLog().user("Hi").assistant("Hello.").write(tmp_path / "session-1.jsonl")
    ClaudeLog(agent="a2", seconds=60).user("Warmup").assistant("Ready.").user("More").write(tmp_path / "agent-a2.jsonl")
    [run] = read_folder(tmp_path)[0].values()
    assert (run.prompt, run.answer, run.status, run.name) == ("Hi", "Hello.", "complete", "Claude Code")


def test_a_subagent_without_its_parent_is_a_run_of_its_own(tmp_path):
    run = only_run(tmp_path, _subagent())
    assert (run.id, run.prompt, run.answer) == ("a1", "Count the files", "One file.")


@pytest.mark.parametrize("sign", ["marked", "older than the prompt", "another session's id"])
def test_a_fork_does_not_count_the_lines_that_it_copied(sign, tmp_path):
    parent = ClaudeLog().user("One").assistant("1")
    parent.write(tmp_path / "session-1.jsonl")
    fork = ClaudeLog("session-2", seconds=100).user("Two").assistant("2", given=7)
    own_id = {} if sign == "another session's id" else {"sessionId": "session-2"}
    fork.lines[:0] = [line | own_id | ({"forkedFrom": {}} if sign == "marked" else {}) for line in parent.lines]
    if sign == "older than the prompt":
        fork.lines.insert(0, {"type": "queue-operation", "sessionId": "session-2", "timestamp": iso(100)})
    fork.write(tmp_path / "session-2.jsonl")
    runs, _ = read_folder(tmp_path)
    assert {run.id: (story(run), run.input_tokens) for run in runs.values()} == {
        "session-1": (["One", "1"], 100),
        "session-2": (["Two", "2"], 7),
    }


def test_a_file_with_no_message_is_no_run_and_no_problem(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"type":"summary","summary":"Tidying","leafUuid":"u1"}\n')
    assert read_folder(tmp_path) == ({}, [])
