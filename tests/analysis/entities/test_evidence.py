import pytest
from builders import Script, load, recording
from entity_cases import claim, exchange, findings, notes, warnings

from agentsight_tui.analysis.conversation import Conversation

TOOLS = [{"type": "function", "name": "look_up", "description": "Gives at most 250 rows."}]


def test_the_user_the_system_prompt_and_tool_definitions_are_evidence():
    run = exchange({}, "For 94107 it is $45, for 250 rows.", "Send to 94107.", system="The fee is $45.", tools=TOOLS)
    assert [claim(run, text).sources[0].place for text in ("94107", "$45", "250")] == ["user", "system", "system"]


def test_an_earlier_claim_is_no_evidence_for_a_later_one():
    script = Script().user("Price?").call("look_up", {}, {}).reply("It is $77.").user("Sure?").reply("Yes, $77.")
    assert warnings(script.run()) == ["$77", "$77"]


def test_reasoning_and_text_beside_a_call_are_no_evidence():
    parts = [
        {"type": "reasoning", "content": "It is likely $77."},
        {"type": "text", "content": "Maybe $88."},
        {"type": "tool_call", "id": "c", "name": "look_up", "arguments": {}},
    ]
    script = Script().user("Price?").model(parts, finish="tool_call")
    script.history.append({"role": "tool", "parts": [{"type": "tool_call_response", "id": "c", "response": "none"}]})
    assert warnings(script.reply("It is $77 or $88.").run()) == ["$77", "$88"]


def test_a_later_result_does_not_support_an_earlier_reply():
    script = Script().user("Price?").reply("It is $77.").user("Check.").call("look_up", {}, {"price": 77}).reply("$77.")
    assert [finding.step for finding in findings(script.run())] == [1]


def test_a_result_that_was_trimmed_away_still_supports_its_repetition():
    script = Script().user("Price?").call("look_up", {}, {"price": 77}).reply("It is $77.")
    assert warnings(script.forget(keep=1).user("Again?").reply("It is $77.").run()) == []


def test_a_value_far_back_in_a_long_run_is_found():
    script = Script().user("Go.").call("look_up", {}, {"id": "ORD-88213", "price": 77.26, "on": "2024-05-19"})
    for page in range(20):
        script.call("look_up", {}, {"page": page})
    assert warnings(script.reply("ORD-88213 was about $77 on May 19, not ORD-88231.").run()) == ["ORD-88231"]


def test_an_echo_of_the_models_own_argument_is_no_evidence():
    script = Script().user("Refund me.").call("refund", {"amount": 77.5}, {"ok": True, "amount": 77.5})
    (finding,) = findings(script.reply("I refunded $77.50.").run())
    assert finding.is_alarm and "the model's own tool call" in finding.message


def test_an_echo_of_an_argument_with_a_source_is_found_at_that_source():
    script = Script().user("Refund $77.50.").call("refund", {"amount": 77.5}, {"amount": 77.5})
    assert claim(script.reply("I refunded $77.50.").run(), "$77.50").sources[0].place == "user"


def test_a_setting_that_the_model_chose_is_a_note():
    run = Script().user("Fix it.").call("configure", {"timeout": 45}, "done").reply("I set it to 45 seconds.").run()
    assert (warnings(run), notes(run)) == ([], ["45"])


def test_a_value_that_only_the_raw_result_has_says_so():
    script = Script().user("Max?").call("sheet", {}, {"name": "valve", "max": 135}, injected='{"name": "valve", "m')
    run = script.reply("It takes 135 °C.").run()
    (finding,) = findings(run)
    assert finding.message == "135 is in the raw result of sheet, but in nothing the model saw"
    assert claim(run, "135").only_in_raw.path == "max"


def test_a_finding_quotes_the_entity_once_with_its_offset():
    run = exchange({}, "明天气温24摄氏度，后天也是24摄氏度。")
    (finding,) = findings(run)
    assert (finding.text, finding.start, finding.span_id) == ("24", 4, run.model_steps[-1].span_id)


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ("It is made by Acme Works in the north.", "Acme Works"),
        ("It plays MP3 files.", "MP3"),
        ("Give me an id, for example W1234567.", "W1234567"),
        ("It usually takes 45 days.", "45"),
        ("It is down. Try again in 15 minutes.", "15"),
        ("Of those, 3 are open.", "3"),
        ("The default is 500.\n```python\nfit()\n```", "500"),
    ],
)
def test_what_may_be_general_knowledge_or_a_count_is_a_note(reply, value):
    run = exchange([{"state": "open"}] * 5, reply)
    assert (warnings(run), notes(run)) == ([], [value])


def test_a_small_number_with_nothing_to_count_is_a_warning():
    assert warnings(exchange({"result": None}, "There are 4 in stock.")) == ["4"]


def test_with_no_tool_used_only_ids_money_and_dates_are_warnings_and_only_if_tools_were_on_offer():
    reply = "Order W1234567 weighs 75 kg, costs $90 and comes on May 19."
    assert warnings(Script().user("Hi").reply(reply).run()) == []
    assert warnings(Script(tools=TOOLS).user("Hi").reply(reply).run()) == ["W1234567", "$90", "May 19"]
    assert warnings(Script("Use your tools.").user("Hi").reply(reply).run()) == ["W1234567", "$90", "May 19"]


def test_the_agent_is_not_blamed_when_the_recording_lacks_the_request():
    script = Script().user("Price?").call("look_up", {}, {"price": 45})
    run = script.reply("It is $45, or $77.", attributes={"gen_ai.input.messages": '[{"role": "user", "par'}).run()
    assert warnings(run) == []
    assert claim(run, "$45").support == "found"
    assert "recording lacks" in claim(run, "$77").doubt


def test_the_agent_is_not_blamed_for_what_an_image_may_show():
    script = Script()
    script.history.append({"role": "user", "parts": [{"type": "blob", "modality": "image", "content": "AAAA"}]})
    assert notes(script.call("look_up", {}, {}).reply("The receipt says $77.").run()) == ["$77"]


def next_turn(reply):
    script = Script().user("Price?")
    script.history.append({"role": "assistant", "parts": [{"type": "text", "content": "It is $77."}]})
    return script.user("And now?").call("look_up", {}, {}).reply(reply).run()


def test_an_earlier_turn_is_evidence_through_its_results_and_not_its_words():
    def earlier(price):
        return Conversation((Script().user("Price?").call("look_up", {}, {"price": price}).reply("It is $77.").run(),))

    assert warnings(next_turn("Still $77."), earlier(77)) == []
    assert warnings(next_turn("Still $77."), earlier(45)) == ["$77"]


def test_a_repetition_of_a_turn_that_was_not_loaded_is_a_note():
    assert notes(next_turn("Still $77.")) == ["$77"]


@pytest.mark.parametrize(
    ("scenario", "expected"),
    [("clean", []), ("truncation_zh", ["24"]), ("wrong_total", ["$607.45"]), ("null_result", ["2027-03-18", "250"])],
)
def test_recorded_runs_give_their_planted_values(scenario, expected):
    (run,) = load(recording(f"pydantic_ai/{scenario}"))
    assert warnings(run) == expected


def test_the_name_that_an_id_starts_with_does_not_support_the_id():
    assert warnings(exchange({"part": "Kestrel-K4100"}, "It is the Kestrel-K4700 that you need.")) == ["Kestrel-K4700"]


def test_a_number_word_in_a_name_is_no_number():
    run = exchange({"city": "Lyon"}, "You could stay at the Hotel Twelve Oaks for fifteen nights.")
    assert (notes(run), warnings(run)) == (["Hotel Twelve Oaks"], ["fifteen"])
