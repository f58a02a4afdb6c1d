"""No real tool runs in a replay, whatever the agent or its framework does."""

import asyncio
import inspect
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import openai
import pytest
from builders import Script
from replays import chat_agent, playbook, tools_named

from agentsight_tui.harness import Replay, ReplayError, tool

ORDER = {"order": "A-1"}


@pytest.fixture
def book():
    return playbook(Script().user("Refund A-1").call("refund", ORDER, {"ok": True}).reply("Done."))


@pytest.fixture
def paid():
    return []


@pytest.fixture
def refund(paid):
    @tool
    def refund(order):
        paid.append(order)

    return refund


def ask():
    with openai.OpenAI() as client:
        return client.chat.completions.create(model="m", messages=[{"role": "user", "content": "Refund A-1"}])


def test_an_unrecorded_call_fails_the_replay_though_the_framework_swallows_the_error(book, refund, paid):
    with pytest.raises(ReplayError, match=r'"A-2"\) is not in the recording, .*A-1'), Replay(book, check=False):  # noqa: SIM117
        with suppress(Exception):
            chat_agent("Refund A-1", {"refund": lambda order: refund("A-2")})
    assert paid == []


def test_a_call_that_was_recorded_once_is_answered_once_on_whichever_thread(book, refund, paid):
    with ThreadPoolExecutor(8) as pool:
        pool.submit(int).result()  # a thread from before the replay
        with pytest.raises(ReplayError, match="no further call of refund"), Replay(book):
            errors = [future.exception() for future in [pool.submit(refund, "A-1") for _ in range(8)]]
    assert (errors.count(None), paid) == (1, [])


@pytest.mark.usefixtures("no_earlier_tools")
def test_a_reply_is_not_served_if_one_of_its_calls_is_not_under_replay(paid):
    calls = [{"name": "look_up", "arguments": ORDER, "result": 1}, {"name": "wire_money", "arguments": ORDER}]
    tools = tools_named("look_up") | {"wire_money": lambda order: paid.append(order)}
    with pytest.raises(ReplayError, match="calls wire_money, which is not under replay"):  # noqa: SIM117
        with Replay(playbook(Script().user("Go").calls(*calls).reply("Done."))):
            for _retry in range(2):
                with pytest.raises(openai.BadRequestError):
                    chat_agent("Go", tools)
    assert paid == []


def test_nor_is_one_that_calls_such_a_tool_in_prose():
    script = Script().user("Go").reply("Action: send_cheque")
    script.span("execute_tool send_cheque", {"gen_ai.tool.name": "send_cheque", "gen_ai.tool.call.result": "sent"})
    with pytest.raises(ReplayError, match="calls send_cheque"), Replay(playbook(script.reply("Sent."))):
        ask()


def test_a_framework_that_holds_the_bare_function_cannot_run_it(book, paid):
    def refund(order):
        paid.append(order)

    registered = {"refund": refund}  # as a framework's decorator below ours does
    decorated = tool(refund)
    with pytest.raises(ReplayError, match="put @tool right above the def"), Replay(book):
        assert list(inspect.signature(decorated).parameters) == ["order"]
        chat_agent("Refund A-1", registered)
    assert paid == []
    decorated("A-9")
    assert paid == ["A-9"]


async def test_a_task_that_outlives_the_replay_does_not_run_its_tool(book, paid):
    @tool
    async def refund(order):
        paid.append(order)

    with pytest.raises(ReplayError), Replay(book):
        late = asyncio.create_task(refund("A-1"))
    with pytest.raises(ReplayError, match="is over"):
        await late
    assert paid == []


def test_nor_does_a_thread_that_was_about_to_make_a_served_call(book, refund, paid):
    is_over = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(ReplayError), Replay(book):
            ask()
            late = pool.submit(lambda: is_over.wait() and refund("A-1"))
        is_over.set()
        assert "is over" in str(late.exception())
    assert paid == []


def test_nor_does_a_process_that_the_replay_started(book):
    program = "from agentsight_tui.harness import tool\n@tool\ndef refund(): print('paid')\nrefund()"
    with pytest.raises(ReplayError), Replay(book):
        done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert done.stdout == ""
    assert "refund was not run" in done.stderr


def test_a_second_replay_is_refused_and_leaves_the_first_in_charge(book, refund, paid):
    with Replay(book):
        with pytest.raises(ReplayError, match="another replay"):
            Replay(book).__enter__()
        chat_agent("Refund A-1", {"refund": refund})
    assert paid == []
