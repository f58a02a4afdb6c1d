"""The walk in docs/replay.md, and more of a real framework's ways."""

import datetime
import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import command
import pytest
from builders import Script
from msgspec.structs import replace
from pydantic import BaseModel, Field
from pydantic_ai import Agent, RunContext
from replays import exported, playbook

from agentsight_tui import harness
from agentsight_tui.harness.endpoint import Endpoint
from agentsight_tui.loaders.playbooks import Call, Reply

EXAMPLE = Path(__file__).parents[2] / "examples" / "support_desk"


def python(*words, **variables):
    command = [sys.executable, *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, check=False, env=os.environ | variables)


def test_a_captured_cut_becomes_a_test_that_fails_until_the_harness_is_fixed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert python(EXAMPLE / "record.py", "traces").stdout == "Your order arrives on 2027-03-05.\n"
    (run,) = command.run_json("check", "traces")
    assert {finding["kind"] for finding in run["findings"]} >= {"truncation", "unmatched_entity"}
    assert (run["tool_calls"], run["hypotheses"][0]["layer"]) == (1, "harness")

    Path("playbooks").mkdir()
    command.run("export", "traces", "-o", "playbooks/late-order.playbook.json")
    assert "kafor" not in Path("playbooks/late-order.playbook.json").read_text()

    test = ("-m", "pytest", "-q", "-c", os.devnull, "-p", "no:cacheprovider", EXAMPLE / "test_incidents.py")
    faulty, fixed = (python(*test, RESULT_LIMIT=n, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1") for n in ("160", "4000"))
    assert (faulty.returncode, "truncation: get_order's result was cut" in faulty.stdout) == (1, True)
    assert (fixed.returncode, "1 passed" in fixed.stdout) == (0, True)


class Customer(BaseModel):
    dob: datetime.date
    plan: str


class Answer(BaseModel):
    plan: str
    is_active: bool


@pytest.mark.parametrize("api", ["openai-chat", "openai-responses"])
async def test_typed_tools_and_a_typed_answer_take_a_redacted_playbook_when_streamed(api, tmp_path):
    @harness.tool
    def find_customer(
        context: RunContext, dob: datetime.date, zip: int, phone: Annotated[str, Field(pattern=r"^\+\d{12}$")]
    ) -> Customer:
        raise SystemExit

    asked = {"dob": "1971-03-09", "zip": 74103, "phone": "+442079460958"}
    script = Script().user("My plan?").call("find_customer", asked, {"dob": "1971-03-09", "plan": "gold"})
    book = exported(script.reply('{"plan": "gold", "is_active": true}').run(), tmp_path / "case.json")
    assert all(value.startswith("[") for value in book.replies[0].calls[0].arguments.values())
    with harness.Replay(book) as replay:
        desk = Agent(f"{api}:gpt-4o-mini", tools=[find_customer], output_type=Answer)
        async with desk.run_stream(replay.input) as result:
            assert await result.get_output() == Answer(plan="gold", is_active=True)


async def test_the_framework_s_decorator_on_the_wrong_side_does_not_pay_twice():
    paid = []
    with pytest.raises(harness.ReplayError, match="right above the def"):  # noqa: SIM117
        with harness.Replay(playbook(Script().user("Go").call("refund", {"order": "A-1"}, "ok").reply("Done."))):
            desk = Agent("openai-chat:gpt-4o-mini")

            @harness.tool
            @desk.tool_plain
            def refund(order: str) -> str:
                paid.append(order)

            await desk.run("Go")
    assert paid == []


async def test_a_guard_stops_a_model_that_ignores_being_told_to_re_plan(monkeypatch):
    heard = []

    def stubborn(request):
        heard.append(request.messages[-1]["content"])
        return Reply(calls=(Call(id=f"c{len(heard)}", name="status", arguments={}),))

    @harness.tool
    def status() -> dict:
        return {"state": "queued"}

    @harness.agent(guard=harness.Guard(max_steps=4, break_loops=True))
    async def run():
        await Agent("openai-chat:gpt-4o-mini", tools=[status]).run("Go")

    with Endpoint(stubborn) as model, pytest.raises(harness.StepLimitError):
        monkeypatch.setenv("OPENAI_BASE_URL", model.base_url)
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        await run()
    assert ["new plan" in text for text in heard] == [False, False, False, True, True]


async def test_one_unrecorded_call_among_parallel_ones_on_threads_runs_none_of_them():
    paid = []

    @harness.tool
    def refund(order: str) -> str:
        paid.append(order)

    calls = [{"name": "refund", "arguments": {"order": f"A-{n}"}, "result": "ok"} for n in range(6)]
    book = playbook(Script().user("Go").calls(*calls).reply("Done."))
    with harness.Replay(book):
        await Agent("openai-chat:gpt-4o-mini", tools=[refund]).run("Go")
    with pytest.raises(harness.ReplayError, match='"A-0"'), harness.Replay(replace(book, results=book.results[1:])):
        await Agent("openai-chat:gpt-4o-mini", tools=[refund]).run("Go")
    assert paid == []
