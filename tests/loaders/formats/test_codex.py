import gzip
import json

import pytest
from agent_logs import CodexLog
from folders import only_run, read_folder, story


def test_token_events_that_repeat_a_total_are_not_new_calls(tmp_path):
    log = CodexLog().user("Hi").event("token_count", info=None).total(1100).total(1100).total(1100).total(3300)
    assert [step.usage.input_tokens for step in only_run(tmp_path, log).model_steps] == [1100, 2200]


@pytest.mark.parametrize("counted_first", [True, False])
def test_tokens_go_to_their_call_whether_they_are_logged_before_its_result_or_after(counted_first, tmp_path):
    log = CodexLog().user("Hi").item("reasoning", summary=[{"text": "Hm."}]).assistant("Looking.").ask("ls", {})
    log.total(100).result("a") if counted_first else log.result("a").total(100)
    run = only_run(tmp_path, log.assistant("Done.").total(250))
    assert story(run) == ["Hi", "model", "ls", "Done."]
    assert [step.usage.input_tokens for step in run.model_steps] == [100, 150]
    assert (run.model_steps[0].output.reasoning, run.model_steps[0].system_prompt) == ("Hm.", "You code.")


def _work(log):
    return log.user("One").assistant("1").total(100).user("Two").assistant("2").total(200)


@pytest.mark.parametrize("sign", ["parent's file", "renamed parent", "written at once", "ordinal", "no copy"])
def test_a_fork_uses_only_what_it_adds_to_its_parent_s_total(sign, tmp_path):
    if "parent" in sign:
        name = "04/old.jsonl" if sign == "renamed parent" else "03/rollout-x-thread-1.jsonl"
        _work(CodexLog()).write(tmp_path / name)
    meta = {"ordinal": {"subagent_history_start_ordinal": 12}, "no copy": {"history_base": {}}}.get(sign, {})
    fork = CodexLog(
        "thread-2", seconds=500, pace=0 if sign == "written at once" else 2, forked_from_id="thread-1", **meta
    )
    if sign != "no copy":
        _work(fork)
    fork.pace = 2
    fork.wait(5).user("Three").assistant("3").total(250, last=50 if sign == "no copy" else None)
    fork.write(tmp_path / "04/rollout-y-thread-2.jsonl")
    run = read_folder(tmp_path)[0]["thread-2"]
    assert (run.input_tokens, run.conversation_id) == (50, "thread-1")
    assert "parent" in sign or story(run) == ["Three", "3"]
    assert run.model_steps[-1].context_is_whole == (sign != "no copy")


def test_a_command_s_header_is_no_part_of_its_output(tmp_path):
    [step] = only_run(tmp_path, CodexLog().user("Hi").shell("ls", "a.py\n").assistant("Done.")).tool_steps
    assert (step.raw, step.delivery, step.error) == ("a.py\n", "reformatted", None)


def test_an_older_version_s_json_wrapper_is_no_part_of_the_output(tmp_path):
    wrapper = json.dumps({"output": "no such file", "metadata": {"exit_code": 2}})
    [step] = only_run(tmp_path, CodexLog().user("Hi").ask("shell", {}).result(wrapper).assistant("No.")).tool_steps
    assert (step.raw, step.delivery, step.error) == ("no such file", "reformatted", "Exit code 2\nno such file")


def test_a_search_that_finds_nothing_has_not_failed(tmp_path):
    assert only_run(tmp_path, CodexLog().user("Hi").shell("rg x", "", exit_code=1)).tool_steps[0].error is None


@pytest.mark.parametrize(("copy", "raw"), [("start " + "x" * 99 + " end", True), ("short", False), (None, False)])
def test_a_cut_shows_and_the_event_s_copy_is_raw_only_if_it_has_more(copy, raw, tmp_path):
    log = CodexLog().user("Hi").shell("cat big", "start …25 tokens truncated… end", copy=copy).assistant("Done.")
    [step] = only_run(tmp_path, log).tool_steps
    assert (step.raw, step.delivery) == (copy if raw else None, "cut")


def test_a_copy_that_was_capped_for_the_log_is_no_sign_of_a_cut(tmp_path):
    log = CodexLog().user("Hi").shell("cat a", "one two three", copy="one\n... truncated for persistence ...")
    [step] = only_run(tmp_path, log.assistant("Done.")).tool_steps
    assert (step.raw, step.delivery) == ("one two three", "reformatted")


def test_instructions_in_the_user_s_role_are_context_and_no_step(tmp_path):
    log = CodexLog().user("# AGENTS.md instructions for /srv").user("<environment_context>/srv</environment_context>")
    run = only_run(tmp_path, log.user("<div> is misplaced").assistant("Moved."))
    assert story(run) == ["<div> is misplaced", "Moved."]
    assert len(run.model_steps[0].context) == 4


def test_a_search_that_the_provider_ran_is_a_call_whose_result_is_unknown(tmp_path):
    log = CodexLog().user("Hi").item("web_search_call", action={"query": "rust"}).assistant("It is 1.90.")
    run = only_run(tmp_path, log)
    assert [(step.name, step.delivery) for step in run.tool_steps] == [("web_search", "unknown")]
    assert (run.answer, run.model_steps[0].context_is_whole) == ("It is 1.90.", False)


def test_compaction_is_a_harness_step_and_its_summary_is_no_reply(tmp_path):
    log = CodexLog().user("One").assistant("1").total(100).assistant("So far: one.").total(200)
    kept = [{"role": "user", "content": [{"type": "input_text", "text": t}]} for t in ("One", "Summary: So far: one.")]
    log.line("compacted", message="Summary: So far: one.", replacement_history=kept).event("context_compacted")
    assert only_run(tmp_path, log).answer == "1"
    run = only_run(tmp_path, log.user("Two").assistant("2"))
    assert story(run) == ["One", "1", "model", "compaction", "Two", "2"]
    assert [m.text for m in run.model_steps[-1].context] == ["You code.", "One", "Summary: So far: one.", "Two"]


@pytest.mark.parametrize("with_parent", [True, False])
def test_a_subagent_nests_in_its_parent_or_else_is_a_run_of_its_own(with_parent, tmp_path):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "thread-1"}}}
    child = CodexLog("thread-2", seconds=9, source=source, agent_nickname="Gauss")
    child.user("Count").assistant("One.").total(30).write(tmp_path / "rollout-b-thread-2.jsonl")
    if with_parent:
        parent = CodexLog().user("How many?").ask("spawn_agent", {}).result('{"agent_id":"thread-2"}').total(100)
        parent.wait(30).assistant("There is one.").write(tmp_path / "rollout-a-thread-1.jsonl")
    [run] = read_folder(tmp_path)[0].values()
    depth = next(node.depth for node in run.tree if node.span.name == "invoke_agent Gauss")
    expected = ("thread-1", 2, "There is one.", 130) if with_parent else ("thread-2", 0, "One.", 30)
    assert (run.id, depth, run.answer, run.input_tokens) == expected


def test_a_rollout_and_its_older_compressed_copy_are_one_run(tmp_path):
    log = CodexLog().user("One").ask("ls", {})
    (tmp_path / "rollout-b.jsonl.gz").write_bytes(gzip.compress(log.bytes()))
    log.result("a").assistant("1").total(100).write(tmp_path / "rollout-b.jsonl")
    [run] = read_folder(tmp_path)[0].values()
    assert (story(run), run.status, run.input_tokens) == (["One", "model", "ls", "1"], "complete", 100)


def test_an_error_event_is_a_failed_call(tmp_path):
    run = only_run(tmp_path, CodexLog().user("Hi").event("error", message="context window exceeded"))
    assert ([step.error for step in run.model_steps], run.status) == (["context window exceeded"], "complete")


def test_the_first_versions_bare_items_are_read(tmp_path):
    log = CodexLog().user("Hi").ask("ls", {}).result("a").assistant("Done.")
    items = [line["payload"] for line in log.lines if line["type"] == "response_item"]
    log.lines = [
        {"id": "old", "timestamp": "2025-06-01T10:00:00Z", "instructions": None},
        {"record_type": "state"},
        *items,
    ]
    run = only_run(tmp_path, log)
    assert (run.id, story(run)) == ("old", ["Hi", "model", "ls", "Done."])


def test_a_fork_that_has_done_nothing_yet_is_a_run_with_no_steps(tmp_path):
    run = only_run(tmp_path, _work(CodexLog("thread-2", pace=0, forked_from_id="thread-1")))
    assert (run.steps, run.status) == ((), "complete")
