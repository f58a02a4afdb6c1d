import pytest
from builders import Script
from cases import found, severities

from agentsight_tui.analysis.conversation import Conversation
from agentsight_tui.analysis.diagnosis import diagnose


def answered(message):
    return (
        Script().user("Which gate is it?").reply("The gate is north. 登机口在北边。").user(message).reply("Let me see.")
    )


@pytest.mark.parametrize(
    "message",
    [
        "Wrong. Look again.",
        "That doesn’t look right to me.",
        "You gave me the wrong gate!",
        "The gate is incorrect.",
        "Nope. It's south, not north.",
        "I don't think that's right.",
        "That's not what I asked.",
        "不对，再查一下。",
        "你搞错了吧",
    ],
)
def test_saying_that_a_reply_was_wrong_is_a_warning(message):
    assert severities(answered(message), "user_pushback") == ["warning"]


@pytest.mark.parametrize(
    "message",
    ["How did you get this?", "I meant the arrival.", "Let me talk to a human.", "Forget it.", "转人工", "你确定吗"],
)
def test_other_reactions_are_notes(message):
    assert severities(answered(message), "user_pushback") == ["note"]


@pytest.mark.parametrize(
    "message",
    [
        "No, that's all.",
        "I booked it by mistake.",
        "My surname is wrong on the ticket.",
        "If that is wrong, I'll call.",
    ],
)
def test_ordinary_talk_is_no_pushback(message):
    assert not found(answered(message), "user_pushback")


def test_another_finding_supports_a_reaction_but_not_a_doubt():
    def after_invention(message):
        script = Script().user("Fare?").call("get_fare", {}, {"fare": 40}).reply("It is $73.19.")
        return severities(script.user(message).reply("Let me see."), "user_pushback")

    assert after_invention("Get me a real person.") == ["warning"]
    assert after_invention("Are you sure?") == ["note"]


@pytest.mark.parametrize("message", ["Are you sure?", "That's not what the website says.", "请重新核实。"])
def test_a_read_that_then_gives_another_value_bears_out_any_objection(message):
    script = Script().user("Fare?").call("get_fare", {}, {"fare": 40}).reply("It is 40.")
    script.user(message).call("get_fare", {}, {"fare": 55}).reply("It is 55.")
    assert severities(script, "user_pushback") == ["warning"]
    assert [cause.span_id for cause in diagnose(script.run()).hypotheses] == [script.spans[1].span_id]


def test_pushback_shows_on_the_turn_that_it_objects_to_with_the_call_that_was_off():
    first = Script().user("Fare?").call("get_fare", {"to": "Oslo"}, {"fare": 40}).reply("It is 40.").run()
    second = Script().user("That is wrong.").call("get_fare", {"to": "Oslo"}, {"fare": 55}).reply("It is 55.").run()
    diagnosis = diagnose(first, conversation=Conversation(later=(second,)))
    assert [(each.kind, each.related_run) for each in diagnosis.findings] == [("user_pushback", second.id)]
    assert [(each.layer, each.span_id) for each in diagnosis.hypotheses] == [("tool", first.tool_steps[0].span_id)]
    later = found(second, conversation=Conversation(earlier=(first,)))
    assert [each.kind for each in later] == ["user_pushback", "inconsistent_result"]
