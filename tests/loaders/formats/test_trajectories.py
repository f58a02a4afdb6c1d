import json

import pytest
from agent_logs import json_lines
from every_format import ANSWER, anolisa_events, logtail_records
from folders import only_run, read_folder, story


def trajectory(*steps, **fields):
    numbered = [step | {"step_id": number} for number, step in enumerate(steps, 1)]
    return {"schema_version": "ATIF-v1.7", "session_id": "s", "agent": {"name": "boss"}, "steps": numbered} | fields


def user(text):
    return {"source": "user", "message": text}


def agent(text="", calls=(), results=(), **fields):
    calls = [{"tool_call_id": name, "function_name": name, "arguments": arguments} for name, arguments in calls]
    return {"source": "agent", "message": text, "tool_calls": calls, "observation": {"results": results}} | fields


def test_a_trajectory_with_no_times_says_so(tmp_path):
    run = only_run(tmp_path, trajectory(user("Hi"), agent("Hello.")))
    assert (story(run), run.has_times, run.lacks("no_times")) == (["Hi", "Hello."], False, True)


def test_trajectories_that_share_a_session_id_are_linked_and_not_merged(tmp_path):
    for text in "ab":
        (tmp_path / f"{text}.json").write_text(json.dumps(trajectory(user("Hi"), agent(text))))
    runs, _ = read_folder(tmp_path)
    assert [(run.answer, run.conversation_id) for run in runs.values()] == [("a", "s"), ("b", "s")]


@pytest.mark.parametrize(
    "document",
    [trajectory(user("Hi"), agent("Hello.")), {"messages": [{"role": "user", "content": "Hi"}]}],
    ids=["atif", "message list"],
)
def test_a_run_with_no_id_of_its_own_is_the_same_run_with_its_keys_sorted(tmp_path, document):
    for is_sorted in (False, True):
        (tmp_path / f"{is_sorted}.json").write_text(json.dumps(document, sort_keys=is_sorted))
    runs, _ = read_folder(tmp_path)
    assert len(runs) == 1


def test_results_with_no_call_id_go_by_order_and_a_single_one_to_the_last_call(tmp_path):
    calls = [("first", {}), ("second", {})]
    steps = (
        agent(calls=calls, results=[{"content": "1"}, {"content": "2"}]),
        agent(calls=calls, results=[{"content": "3"}]),
    )
    run = only_run(tmp_path, trajectory(user("Hi"), *steps, agent("Done.")))
    assert [step.injected for step in run.tool_steps] == ["1", "2", None, "3"]
    assert {step.delivery for step in run.tool_steps} == {"unknown"}


def test_an_embedded_subagent_nests_under_its_call(tmp_path):
    inner = trajectory(user("Count"), agent("One."), trajectory_id="t2", agent={"name": "counter"})
    result = {"source_call_id": "ask", "content": "One.", "subagent_trajectory_ref": [{"trajectory_id": "t2"}]}
    steps = user("How many?"), agent(calls=[("ask", {})], results=[result]), agent("There is one.")
    run = only_run(tmp_path, trajectory(*steps, subagent_trajectories=[inner]))
    assert [(node.span.name, node.depth) for node in run.tree][3] == ("invoke_agent counter", 2)
    assert (run.prompt, run.answer) == ("How many?", "There is one.")


def test_copied_context_is_evidence_and_no_step(tmp_path):
    old = agent(calls=[("ls", {})], results=[{"source_call_id": "ls", "content": "a.py"}], metrics={"prompt_tokens": 9})
    run = only_run(tmp_path, trajectory(old | {"is_copied_context": True}, user("And?"), agent("a.py")))
    assert (story(run), run.input_tokens) == (["And?", "a.py"], None)
    assert [call.injected for call in run.earlier_calls] == ["a.py"]


def test_a_step_that_replaces_the_context_is_a_compaction(tmp_path):
    change = {"context_management": {"type": "compaction", "boundary": "replace"}}
    summary = {"source": "system", "message": "Summary.", "extra": change}
    run = only_run(tmp_path, trajectory(user("One"), agent("1"), summary, user("Two"), agent("2")))
    assert story(run) == ["One", "1", "compaction", "Two", "2"]
    assert [message.text for message in run.model_steps[1].context] == ["Summary.", "Two"]


def test_a_finish_call_is_the_reply(tmp_path):
    run = only_run(tmp_path, trajectory(user("Hi"), agent("Over.", calls=[("finish", {"message": "All done."})])))
    assert (run.answer, run.tool_calls) == ("All done.", 0)


def test_agentsight_s_session_links_its_runs_and_a_bad_status_fails_the_call(tmp_path):
    events = anolisa_events(1)[:1]
    events[0]["LLMCall"]["metadata"]["status_code"] = "429"
    run = only_run(tmp_path, json_lines([*events, {"StreamChunk": {"content": "x"}}]))
    assert (run.conversation_id, run.name, run.model_steps[0].error) == ("s1", "quote", "HTTP 429")


def test_agentsight_s_count_of_anthropic_s_input_gains_the_cache(tmp_path):
    events = anolisa_events(1)[:1]
    events[0]["LLMCall"]["provider"] = "anthropic"
    assert only_run(tmp_path, json_lines(events)).input_tokens == 140


def test_agentsight_s_tool_event_gives_the_raw_result(tmp_path):
    first, second, *_ = anolisa_events(1)
    time = first["LLMCall"]["end_timestamp_ns"]
    use = {"tool_use_id": "call_1", "timestamp_ns": time, "tool_name": "get_part", "result": "x", "pid": 41}
    run = only_run(tmp_path, json_lines([first, {"ToolUse": use}, second]))
    assert (run.tool_steps[0].raw, run.tool_steps[0].has_span) == ("x", True)


def test_logtail_s_requests_are_partial_and_its_ciphertext_is_no_content(tmp_path):
    run = only_run(tmp_path, json_lines(logtail_records(1)))
    assert (run.answer, any(step.context_is_whole for step in run.model_steps)) == (ANSWER, False)
    sealed = {"agentsight.encrypted": "true", "gen_ai.input.messages": "QUJD", "gen_ai.output.messages": "QUJD"}
    run = only_run(tmp_path, json_lines(record | sealed for record in logtail_records(1)))
    assert (run.prompt, run.answer, run.lacks("no_content")) == (None, None, True)


def test_a_step_with_an_unknown_source_is_reported(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(trajectory(user("Hi"), agent("Hello.", source="bot"), agent("Hi."))))
    runs, problems = read_folder(tmp_path)
    assert ([run.answer for run in runs.values()], problems) == (
        ["Hi."],
        ["the source of step 2 is not system, user or agent"],
    )
