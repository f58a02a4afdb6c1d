"""Real frameworks, given the same script, load as the same story."""

import pytest
from builders import RECORDINGS, load, recording

from agentsight_tui.loaders.payloads import parse

WITH_CONTENT = sorted(path.parent.name for path in RECORDINGS.glob("*/context_drop.jsonl"))
WITH_RAW = [stack for stack in WITH_CONTENT if stack != "openai_otel_v2_logs"]


def the_run(name):
    (run,) = load(recording(name))
    return run


def test_every_stack_is_covered():
    assert len(WITH_CONTENT) == 13


@pytest.mark.parametrize("stack", [*WITH_CONTENT, "langgraph_openinference_double"])
def test_a_clean_run_has_each_call_once_and_each_result_joined_to_its_call(stack):
    run = the_run(f"{stack}/clean")

    assert [step.kind for step in run.steps] == ["user", *["model", "tool", "tool"] * 3, "model"]
    assert run.status == "complete"
    assert "582.85" in run.answer
    for step in run.tool_steps:
        asked_for = step.arguments.get("part_id") or step.arguments["supplier_id"]
        assert asked_for in parse(step.injected).values()
        assert step.delivery in (("same", "reformatted") if step.has_span else ("unknown",))
        assert step.requested_at < step.index < step.injected_at


@pytest.mark.parametrize("stack", WITH_RAW)
def test_a_cut_shows_between_raw_and_injected(stack):
    (step,) = the_run(f"{stack}/truncation_zh").tool_steps

    assert step.arguments == {"city": "杭州", "day": "明天"}
    assert step.delivery == "cut"
    assert parse(step.raw)["城市"] == "杭州"
    assert isinstance(parse(step.injected), str)


@pytest.mark.parametrize("stack", WITH_RAW)
def test_a_tool_that_raised_has_an_error(stack):
    steps = the_run(f"{stack}/swallowed_error").tool_steps

    assert [(step.name, step.error is not None) for step in steps] == [
        ("get_part", False),
        ("get_shipping_quote", True),
    ]


@pytest.mark.parametrize("stack", WITH_CONTENT)
def test_a_second_turn_carries_on_the_thread_and_shows_what_left(stack):
    run = the_run(f"{stack}/context_drop")
    first_turn, _ = run.user_steps

    assert {step.thread for step in run.steps} == {0}
    assert first_turn.text in [message.text for message in run.model_steps[-1].removed]
    assert run.prompt == "Good. Get me a shipping quote for 12 of them."


@pytest.mark.parametrize(
    ("stack", "input_tokens"), [("strands", 422), ("vercel_ai_v6", 439), ("langgraph_openinference_double", 418)]
)
def test_tokens_that_are_recorded_twice_count_once(stack, input_tokens):
    assert the_run(f"{stack}/truncation").input_tokens == input_tokens


@pytest.mark.parametrize(
    "stack", ["langgraph_openinference", "langgraph_openinference_old_sdk", "openai_openllmetry_old"]
)
def test_attributes_dropped_by_the_sdk_are_a_gap_and_not_lost_context(stack):
    run = the_run(f"{stack}/clean_long")

    assert (len(run.model_steps), run.tool_calls) == (25, 24)
    assert run.lacks("dropped_attributes")
    assert not any(step.removed for step in run.model_steps)
    assert {step.delivery for step in run.tool_steps} <= {"same", "unknown"}


def test_values_cut_by_the_sdk_are_a_gap_and_not_a_cut():
    run = the_run("pydantic_ai_value_limit/clean")

    assert run.lacks("cut_values")
    assert not run.model_steps[-1].context_is_whole
    assert {step.delivery for step in run.tool_steps} <= {"same", "reformatted", "unknown"}


def test_a_recording_without_content_says_so():
    run = the_run("openai_otel_v2_no_content/clean")

    assert (len(run.model_steps), run.answer) == (4, None)
    assert run.lacks("no_content")


def test_history_from_an_earlier_trace_is_evidence_but_not_a_step():
    first, second = load(recording("langgraph_openinference/corrected_two_traces"))

    assert first.conversation_id == second.conversation_id is not None
    assert len(second.user_steps) == 1
    assert {step.injected for step in second.earlier_calls} == {step.injected for step in first.tool_steps}
