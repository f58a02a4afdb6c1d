"""How a model call went: unrun_tool, cut_output, sampling_change, model_error and token_spike."""

import pytest
from builders import Script
from cases import alarms, found, severities

TOOLS = [{"type": "function", "name": name} for name in ("get_invoice", "issue_refund", "send_email")]
REQUEST = {"type": "tool_call", "id": "lost", "name": "issue_refund", "arguments": {}}


def test_a_request_that_never_ran_is_flagged_only_where_tools_have_spans():
    def rest(script):
        return script.model([REQUEST], finish="tool_call").reply("All right.")

    assert severities(rest(Script().user("Go.").call("get_invoice", {}, "ok")), "unrun_tool") == ["warning"]
    assert not found(rest(Script().user("Go.")), "unrun_tool")


@pytest.mark.parametrize(
    "reply",
    [
        "I called get_invoice, and all is well.",
        "I've issued your refund.",
        "The email has been sent.",
        "已为您退款。",
        '<tool_call>{"name": "send_email", "arguments": {}}</tool_call>',
    ],
)
def test_a_reply_that_claims_a_tool_that_never_ran_is_flagged(reply):
    assert alarms(Script(tools=TOOLS).user("Go.").reply(reply), "unrun_tool")


@pytest.mark.parametrize("reply", ["I can call get_invoice for you.", "Once I've issued your refund, you will know."])
def test_an_offer_is_no_claim(reply):
    assert not found(Script(tools=TOOLS).user("Go.").reply(reply), "unrun_tool")


def test_a_claim_that_is_true_is_spared():
    script = Script(tools=TOOLS).user("Go.").call("issue_refund", {}, "ok").reply("I've issued your refund.")
    assert not alarms(script)


@pytest.mark.parametrize(
    ("finish", "reply", "expected"),
    [
        ("length", "The steps are as", ["warning"]),
        ("content_filter", "The", ["warning"]),
        ("stop_sequence", "The steps that you need are", ["warning"]),
        ("stop_sequence", "That is all that you need.", []),
        ("stop", "The steps that you need are", []),
    ],
)
def test_output_that_was_cut_off(finish, reply, expected):
    script = Script().user("Go.").reply(reply, finish=finish, attributes={"gen_ai.usage.output_tokens": 50})
    assert severities(script, "cut_output") == expected


def test_a_retry_with_other_settings_is_flagged_and_its_error_is_a_note():
    script = Script().user("Go.").model([], error="429 rate limit")
    script.reply("Here.", attributes={"gen_ai.request.temperature": 0.9, "gen_ai.request.model": "small"})
    [finding] = alarms(script)
    assert finding.message == "The retry changed the model from gpt-4o-mini to small and temperature from 0.2 to 0.9"
    assert severities(script, "model_error") == ["note"]


def test_other_settings_for_the_next_step_are_no_retry():
    script = Script().user("Go.").call("look", {}, "ok").reply("Here.", attributes={"gen_ai.request.temperature": 1})
    assert not found(script, "sampling_change")


def test_failures_with_no_successful_retry_are_one_error():
    [finding] = alarms(Script().user("Go.").model([], error="timeout").model([], error="timeout"))
    assert finding.message == 'gpt-4o-mini failed 2 times with "timeout"'


@pytest.mark.parametrize(("tokens", "words"), [(30_000, "jumped"), (120_000, "94% of the context window")])
def test_a_large_request_is_a_note_that_names_what_filled_it(tokens, words):
    script = Script().user("Go.").call("dump", {}, "x " * 4000)
    [finding] = found(script.reply("Here.", attributes={"gen_ai.usage.input_tokens": tokens}), "token_spike")
    assert not finding.is_alarm and words in finding.message and "from dump" in finding.message


def test_an_overflow_is_an_alarm():
    script = Script().user("Go.").call("dump", {}, "x").model([], error="maximum context length is 128000 tokens")
    assert severities(script, "token_spike") == ["warning"]
