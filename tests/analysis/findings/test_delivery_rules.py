"""What the harness kept from the model: truncation, result_not_injected and context_drop."""

import json

import pytest
from builders import Script, load, recording
from cases import alarms, found, severities

from agentsight_tui.analysis.conversation import Conversation
from agentsight_tui.analysis.cuts import lost_fields

LEAFLET = {"drug": "Amoxil", "form": "capsule", "maker": "Northfield Labs", "max_daily_mg": 1500, "avoid": "warfarin"}
WHOLE = json.dumps(LEAFLET)
HEAD = WHOLE[: WHOLE.index('"max_daily')]


def leaflet(injected):
    return Script().user("How much can I take?").call("get_leaflet", {"drug": "Amoxil"}, LEAFLET, injected=injected)


def test_a_silent_cut_names_the_lost_fields():
    [finding] = alarms(leaflet(HEAD).reply("It comes as a capsule."))
    assert finding.message == 'get_leaflet\'s result was cut before the model saw "max_daily_mg" and "avoid"'
    assert finding.paths == ("max_daily_mg", "avoid")


@pytest.mark.parametrize("words", ["…(more)", " <snip> 1500}", " [...]", "【略】"])
def test_a_cut_is_found_whatever_words_were_put_in(words):
    [finding] = alarms(leaflet(HEAD + words).reply("It comes as a capsule."))
    assert (finding.kind, finding.paths) == ("truncation", ("max_daily_mg", "avoid"))


def test_an_announced_cut_is_a_note_until_it_has_a_sequel():
    cut = HEAD + "...[truncated]"
    assert severities(leaflet(cut).reply("It comes as a capsule."), "truncation") == ["note"]
    assert severities(leaflet(cut).reply("Up to 2750 mg a day."), "truncation") == ["warning"]
    objected = leaflet(cut).reply("As much as you like.").user("That can't be right.").reply("Sorry.")
    assert severities(objected, "truncation") == ["warning"]


def test_an_announced_cut_that_the_model_read_past_is_a_note():
    script = leaflet(HEAD + "...[truncated]").call("get_leaflet", {"drug": "Amoxil", "page": 2}, {"avoid": "warfarin"})
    assert severities(script.reply("Up to 2750 mg a day."), "truncation") == ["note"]


@pytest.mark.parametrize("name", ["pydantic_ai_value_limit/clean", "langgraph_openinference_old_sdk/clean_long"])
def test_what_the_recorder_lost_is_a_gap_and_no_fault(name):
    [run] = load(recording(name))
    assert not alarms(run)
    assert any("OTEL_" in finding.message for finding in found(run, "recording_gap"))


def test_fields_after_a_cut_in_the_middle_are_not_lost():
    assert lost_fields(WHOLE, HEAD + '[... truncated ...] "avoid": "warfarin"}') == ["max_daily_mg"]
    assert lost_fields(WHOLE, "Observation:\n" + repr(LEAFLET)[: len(HEAD)]) == ["max_daily_mg", "avoid"]
    assert lost_fields("plain words", "plain") == []


def test_a_result_that_reaches_no_request_is_flagged_unless_the_run_ended_there():
    assert severities(leaflet(None).reply("Ask a pharmacist."), "result_not_injected") == ["warning"]
    assert not found(leaflet(None), "result_not_injected")


@pytest.mark.parametrize(
    ("fact", "request_", "reply"),
    [
        ("My membership number is M-20931.", "Renew my plan.", "Could you give me your membership number?"),
        ("Write to ana@example.org.", "Send the invoice.", "What e-mail should I use?"),
        ("I am staying in Lisbon.", "Find a gym near it.", "Where should I look?"),
        ("我的订单号是 88213。", "帮我查一下物流。", "请提供您的订单号。"),
        ("I fly on 3 May.", "Get me a seat.", "What date are you travelling?"),
        ("I am allergic to nuts.", "A dessert?", "Do you have any allergies?"),
        ("Never recommend shellfish.", "Dinner idea?", "Try the grilled shellfish."),
    ],
)
def test_a_lost_fact_that_is_asked_for_or_disobeyed_is_a_drop(fact, request_, reply):
    script = Script().user(fact).reply("Noted.").forget(keep=1).user(request_).reply(reply)
    [finding] = alarms(script, "context_drop")
    assert finding.span_id == script.spans[1].span_id
    assert fact in finding.message


def test_a_drop_between_two_traces_is_found():
    first = Script().user("My membership number is M-20931.").reply("Noted.").run()
    second = Script().user("Renew my plan.").reply("What is your membership number?")
    [finding] = alarms(second, "context_drop", conversation=Conversation(earlier=(first,)))
    assert finding.related_run == first.id


@pytest.mark.parametrize("reply", ["We open at nine.", "We open at nine. What else can I do?", "Which branch?"])
def test_trimming_with_no_sequel_is_a_note(reply):
    script = Script().user("My membership number is M-20931.").reply("Noted.").forget(keep=1)
    assert severities(script.user("When do you open?").reply(reply), "context_drop") == ["note"]


def test_a_call_repeated_because_its_result_was_lost_is_a_drop_and_no_loop():
    script = Script().user("Compare the rooms.")
    for _ in range(3):
        script.call("get_room", {"room": "A"}, {"beds": "twin"}).call("get_room", {"room": "B"}, {"beds": "king"})
        script.forget(keep=2)
        script.call("get_map", {"page": len(script.spans)}, "map").forget(keep=2)
    assert {finding.kind for finding in alarms(script.reply("They differ."))} == {"context_drop"}


def test_a_gap_of_the_whole_recording_points_at_the_root_and_marks_no_step():
    script = Script().user("Go.").call("get_part", {"id": 4}, "ok").reply("Done.")
    del script.spans[1].attributes["gen_ai.tool.call.result"]
    run = script.run()
    [finding] = found(run, "recording_gap")
    assert (finding.span_id, finding.step) == (run.tree[0].span.span_id, None)
