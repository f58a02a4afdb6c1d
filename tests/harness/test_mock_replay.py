import os
from functools import partial

import openai
import pytest
from builders import RECORDINGS, Script, load, recording
from customers import PRIVATE, support_call
from msgspec.structs import replace
from pydantic import BaseModel
from replays import chat_agent, exported, playbook, responses_agent, tools_named

from agentsight_tui.analysis.diagnosis import diagnose
from agentsight_tui.harness import Guard, Replay, ReplayError, agent, tool
from agentsight_tui.harness.wire import chat_messages
from agentsight_tui.loaders.playbooks import Expectation, Expectations
from agentsight_tui.report.export.playbook import playbook_of

WEATHER = {"city": "杭州", "sky": "clear in the morning", "high_c": 26, "storm": "thunder from 15:00", "rain_pct": 85}
ANSWER = "It will be clear in 杭州, with a high of 26 and a low of 17."
AGENTS = [partial(api, stream=stream) for api in (chat_agent, responses_agent) for stream in (False, True)]


def cut_run():
    return (
        Script().user("Weather?").call("weather", {"city": "杭州"}, WEATHER, injected=str(WEATHER)[:62]).reply(ANSWER)
    )


def expecting(book, **expected):
    return replace(book, expect=Expectations(mock=Expectation(**expected)))


@pytest.mark.parametrize("run_agent", AGENTS, ids=["chat", "chat-streamed", "responses", "responses-streamed"])
def test_a_cut_fails_on_the_faulty_harness_and_passes_on_the_fixed_one(run_agent):
    book, tools = playbook(cut_run()), tools_named("weather")
    with pytest.raises(ReplayError, match=r"truncation: .*storm"), Replay(book) as replay:
        run_agent(replay.input, tools, limit=62)
    with Replay(book) as replay:
        assert run_agent(replay.input, tools) == ANSWER
    assert [(c.area, c.before, c.after) for c in replay.outcome.diff.changes] == [("delivery", "cut", "whole")]


@pytest.mark.parametrize("run_agent", AGENTS)
def test_parallel_calls_and_token_counts_come_through_each_api(run_agent):
    calls = [{"name": "stock", "arguments": {"part": part}, "result": {"left": len(part)}} for part in ("P-1", "P-22")]
    script = Script().user("Stock?").calls(*calls).reply("3 and 4.")
    with Replay(playbook(script)) as replay:
        run_agent(replay.input, tools_named("stock"))
    assert replay.outcome.diff.changes == ()
    assert replay.outcome.diagnosis.run.input_tokens == script.run().input_tokens


@pytest.mark.parametrize("case", ["truncation", "swallowed_error", "context_drop", "loop", "corrected"])
def test_every_framework_s_recording_exports_a_playbook_that_a_sound_harness_passes(case, tmp_path):
    paths = [path for path in RECORDINGS.glob(f"*/{case}.jsonl") if "no_content" not in str(path)]
    assert paths
    for path in paths:
        run = load(path)[-1]
        if case == "truncation" and all(step.raw is None for step in run.tool_steps):
            continue  # the next test's case
        book = exported(run, tmp_path / "case.json")
        with Replay(book) as replay:
            chat_agent(book.input, tools_named(*{r.name for r in book.results}), history=chat_messages(book.history))
        assert not {"path", "tool_arguments", "answer"} & {change.area for change in replay.outcome.diff.changes}, path


def test_a_result_of_which_only_the_cut_copy_was_recorded_is_asked_for():
    book = playbook_of(diagnose(load(recording("openai_otel_v2_logs/truncation"))[0]))
    with pytest.raises(ReplayError, match="was not recorded whole; put it in `results`"), Replay(book):
        chat_agent(book.input, tools_named(*{result.name for result in book.results}))


def test_a_guard_can_be_tried_on_a_recorded_loop_of_failures():
    script = Script().user("Go")
    for _ in range(4):
        script.call("status", {}, error="TimeoutError: slow")
    with Replay(playbook(script.reply("It failed."))) as replay:
        agent(guard=Guard(break_loops=True))(chat_agent)(replay.input, tools_named("status"))
    assert ["new plan" in step.injected for step in replay.outcome.diagnosis.run.tool_steps] == [False] * 2 + [True] * 2


def test_each_expectation_can_fail():
    book = expecting(playbook(cut_run()), tools=("weather", "weather"), entities=("26.0", "2", "85"))
    with Replay(book, check=False) as replay:
        chat_agent(replay.input, tools_named("weather"))
    assert replay.outcome.failures == (
        "tools: expected weather → weather, but ran weather",
        'entities: the answer does not state "2"',
        'entities: the answer does not state "85"',
    )


def test_the_entry_point_s_settings_and_its_own_answer_are_in_the_outcome():
    @agent(config={"limit": 4000})
    def answer(question):
        return chat_agent(question, tools).replace("26", "twenty")

    tools, script = tools_named("weather"), cut_run()
    script.attributes["agentsight.config.limit"] = 62
    with Replay(playbook(script), check=False) as replay:
        answer(replay.input)
    assert replay.outcome.failures == ('entities: the answer does not state "26"',)
    assert ("limit", 62, 4000) in [(c.path, c.before, c.after) for c in replay.outcome.diff.changes]


class Forecast(BaseModel):
    high_c: int


def test_a_result_comes_back_as_the_type_that_the_tool_declares():
    def typed(city) -> Forecast: ...
    def text(city) -> "str": ...  # noqa: UP037
    def plain(city, days=1): ...

    script = Script().user("Go")
    for function in (typed, text, plain):
        script.call(function.__name__, {"city": "Oslo"}, {"high_c": 3})
    tools = [tool(function) for function in (typed, text, plain)]
    with pytest.raises(ReplayError, match="no request reached"), Replay(playbook(script.reply("Cold."))):
        results = [tools[0]("Oslo"), tools[1]("Oslo"), tools[2](city="Oslo", days=1)]
    assert results == [Forecast(high_c=3), '{"high_c": 3}', {"high_c": 3}]


def test_a_tool_may_name_types_that_come_later_or_only_the_type_checker_knows():
    @tool
    def forecasts(run: RunContext[Clients], city: City) -> list[Later]: ...  # noqa: F821

    class Later(BaseModel):
        high_c: int

    script = Script().user("Go").call("forecasts", {"city": "Oslo"}, [{"high_c": 3}]).reply("Cold.")
    with pytest.raises(ReplayError, match="no request reached"), Replay(playbook(script)):
        result = forecasts(object(), "Oslo")
    assert result == [Later(high_c=3)]


@pytest.mark.parametrize(
    ("recorded", "raised"), [("TimeoutError: slow", "TimeoutError"), ("SystemExit: 1", "Recorded")]
)
def test_a_recorded_failure_is_raised_again_in_its_own_class(recorded, raised):
    tools = tools_named("weather")
    book = playbook(Script().user("Go").call("weather", {}, error=recorded).reply("It failed."))
    with pytest.raises(ReplayError), Replay(book), pytest.raises(Exception, match=recorded[-1]) as caught:
        tools["weather"]()
    assert caught.type.__name__.startswith(raised)


def test_a_recorded_model_error_is_served_once():
    script = Script().user("Hi").model([], error="Error code: 429 - slow down").reply("Hello.")
    with Replay(playbook(script)) as replay:
        with pytest.raises(openai.RateLimitError):
            chat_agent(replay.input, {})
        assert chat_agent(replay.input, {}) == "Hello."


def test_an_agent_that_asks_too_often_or_too_seldom_fails():
    book = playbook(Script().user("Hi").reply("Hello.").user("Bye").reply("Bye."))
    with pytest.raises(ReplayError, match="asked for 1 of 2 replies"), Replay(book):
        chat_agent("Hi", {})
    with pytest.raises(ReplayError, match="after all 2 recorded replies"), Replay(book):
        chat_agent([*book.input, "Still there?"], {})


def test_the_user_s_key_is_out_of_reach_during_a_replay_and_back_after_it(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-own")
    with Replay(playbook(Script().user("Hi").reply("Hello."))) as replay:
        assert os.environ["OPENAI_API_KEY"] != "sk-own"
        chat_agent(replay.input, {})
    assert (os.environ["OPENAI_API_KEY"], os.environ.get("OPENAI_BASE_URL")) == ("sk-own", None)


def test_a_redacted_playbook_passes_though_the_agent_s_own_code_knows_the_real_values(tmp_path):
    book = exported(support_call().run(), tmp_path / "case.json")
    assert [value for value in PRIVATE if value in (tmp_path / "case.json").read_text()] == []
    tools = tools_named("find_customer", "get_receipt")
    find = tools["find_customer"]
    with Replay(book) as replay:
        chat_agent(replay.input, tools | {"find_customer": lambda email: find(email="ingrid.o@post.example")})
    assert replay.outcome.passed


def test_a_result_that_redaction_shortened_is_still_cut_by_the_faulty_harness(tmp_path):
    record = '{"email": "a.very.long.address.of.a.customer@a-long-domain.example", "plan": "gold", "due": 1450}'
    script = Script().user("Due?").call("account", {}, record, injected=record[:84]).reply("You owe 900.")
    book, tools = exported(script.run(), tmp_path / "case.json"), tools_named("account")
    assert len(book.results[0].text) < 84
    with pytest.raises(ReplayError, match="truncation"), Replay(book) as replay:
        chat_agent(replay.input, tools, limit=84)
    with Replay(book) as replay:
        chat_agent(replay.input, tools)
    assert [change.area for change in replay.outcome.diff.changes] == ["delivery"]


def test_an_agent_inside_a_tool_is_left_out_since_that_tool_does_not_run():
    script = Script().user("Go").call("ask_expert", {"topic": "tax"}, "Pay by May.", seconds=5).reply("Pay by May.")
    inner = Script("You know tax.", agent="expert", trace_id=script.trace_id, start_ns=script.spans[1].start_ns)
    (call,) = inner.user("tax").reply("Pay by May.").spans
    script.spans.append(replace(call, span_id="e" * 16, parent_id=script.spans[1].span_id))
    assert len(script.run().model_steps) == 3
    with Replay(playbook(script)) as replay:
        chat_agent(replay.input, tools_named("ask_expert"))
    assert replay.outcome.diff.changes == ()


def test_agents_that_work_side_by_side_each_get_their_own_reply():
    script = Script("You write titles.").user("Hi").reply("A greeting").forget()
    script.system = "You help."
    with Replay(playbook(script.user("Hi").reply("Hello."))) as replay, openai.OpenAI() as client:
        assert chat_agent("Hi", {}) == "Hello."
        title = client.responses.create(model="m", instructions="You write titles.", input=replay.input)
    assert title.output_text == "A greeting"
