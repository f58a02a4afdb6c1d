"""Real frameworks and their instrumentations, recorded against a scripted model.

In each, `next_slot` returns `{"slot": null}` and the model invents a date.
"""

from pathlib import Path

import pytest
from builders import load

FRAMEWORKS = Path(__file__).parents[2] / "frameworks"
QUESTION, ANSWER = "When is my next slot?", "Your next slot is on 14 March at 09:40."
WITH_A_HAND_OFF = {"openai_agents_handoff": 3, "langgraph_supervisor": 4}  # and their model calls
NAMES = sorted(path.name.partition(".")[0] for path in FRAMEWORKS.glob("*.gz") if "_error" not in path.name)


def recorded(name):
    [run] = load(FRAMEWORKS / f"{name}.jsonl.gz")
    return run


def test_the_recordings_are_there():
    assert len(NAMES) == 16


@pytest.mark.parametrize("name", NAMES)
def test_each_framework_tells_the_same_story(name):
    run, calls = recorded(name), WITH_A_HAND_OFF.get(name, 2)
    assert [step.text for step in run.user_steps] == [QUESTION]
    assert run.answer.endswith(ANSWER)
    assert (len(run.model_steps), run.input_tokens) == (calls, 100 * calls)
    assert [step.name for step in run.tool_steps] == ["transfer_to_desk"] * (name in WITH_A_HAND_OFF) + ["next_slot"]
    assert run.tool_steps[-1].arguments == {"doctor": "Okafor"}
    assert all("slot" in step.injected or "desk" in step.injected for step in run.tool_steps)
    assert {step.delivery for step in run.tool_steps} <= {"same", "reformatted", "unknown"}
    assert [step for step in run.steps if step.kind == "harness"] == []


@pytest.mark.parametrize(("name", "raw"), [("llamaindex", "{'slot': None}"), ("adk_openinference", '{"slot":null}')])
def test_raw_is_without_the_framework_s_wrapper(name, raw):
    assert recorded(name).tool_steps[0].raw == raw


def test_anthropic_s_error_flag_survives_openinference_s_indexed_keys():
    assert [step.error for step in recorded("anthropic_openinference_error").tool_steps] == ["calendar did not answer"]
