import json

import msgspec
from builders import Script, load, recording
from customers import PRIVATE, support_call

from agentsight_tui.analysis.conversation import Conversation
from agentsight_tui.analysis.diagnosis import Options, diagnose
from agentsight_tui.analysis.redaction import RedactionSettings
from agentsight_tui.analysis.redaction.redactor import Redactor
from agentsight_tui.analysis.redaction.runs import redact_case, redact_runs
from agentsight_tui.loaders.assembly import assemble
from agentsight_tui.loaders.spans import Event, LogRecord, Span

REDACTING = Options(redaction=RedactionSettings())


def redacted(run, **settings):
    return redact_case(run, Conversation(), RedactionSettings(**settings))[0]


def alarms(diagnosis):
    return [(finding.kind, finding.span_id) for finding in diagnosis.findings if finding.is_alarm]


def test_every_part_of_a_span_and_of_a_log_record_is_masked():
    said = "for Okafor"
    span = Span(
        *("t", "s", None, f"lookup {said}", 1, 2),
        attributes={"customer.last_name": "Okafor", "nested": {"list": [said]}},
        events=(Event(f"sent {said}", 1, {"note": said}),),
        status_message=f"failed {said}",
        resource={"owner": said},
    )
    records = [LogRecord("t", "s", Event("log", 1, {"note": said}, {"content": said})), span]
    run = assemble("t", records, source="test")
    (masked,) = redact_runs([run], Redactor(RedactionSettings()))
    written = msgspec.json.encode(run.spans).decode()
    assert '"log"' in written
    assert msgspec.json.encode(masked.spans).decode() == written.replace("Okafor", "[NAME_1]")


def test_nothing_in_a_redacted_diagnosis_holds_a_masked_value():
    diagnosis = diagnose(support_call().run(), REDACTING)
    run = diagnosis.run
    everything = repr((run.tree, run.steps, [list(s.context) for s in run.model_steps], run.answer, diagnosis.claims))
    assert "[EMAIL_1]" in everything
    assert [value for value in PRIVATE if value in everything] == []


def test_a_result_that_was_cut_through_a_masked_value_is_still_a_cut():
    result = json.dumps({"plan": "pro", "email": "ingrid.okafor@post.example", "seats": 14})
    script = Script().user("Plan?").call("get_account", {}, result, injected=result[:35]).reply("You have 20 seats.")
    before, after = diagnose(script.run()), diagnose(script.run(), REDACTING)
    assert [(step.delivery, step.injected) for step in after.run.tool_steps] == [
        ("cut", '{"plan": "pro", "email": "[EMAIL_')
    ]
    assert alarms(after) == alarms(before) != []


def test_an_invented_address_is_still_unmatched_and_a_real_one_is_not():
    def alarms_after(reply):
        script = Script().user("My address?").call("get_account", {}, {"email": "ingrid@post.example"}).reply(reply)
        return [kind for kind, _ in alarms(diagnose(script.run(), REDACTING))]

    assert alarms_after("It is ingrid@post.example.") == []
    assert alarms_after("It is ingrid@mail.example.") == ["unmatched_entity"]


def test_a_city_that_the_model_knew_by_itself_raises_no_alarm_once_masked():
    script = Script().user("Where do I land?").call("get_flight", {}, {"to": "TUL"}).reply("You land in Tulsa.")
    script.user("And I live?").call("get_account", {}, {"address": {"city": "Tulsa"}}).reply("There too.")
    masked = diagnose(script.run(), REDACTING)
    assert masked.run.model_steps[1].reply == "You land in [CITY_1]."
    assert alarms(masked) == alarms(diagnose(script.run())) == []


def test_a_bare_name_is_a_persons_if_the_tool_looks_up_people():
    script = Script().user("Who?").call("get_customer_details", {}, {"name": "Ana Ruiz"})
    script.call("get_product_details", {}, {"name": "Desk Lamp"}).reply("Ana bought the Desk Lamp.")
    assert redacted(script.run()).answer == "[NAME_1] bought the Desk Lamp."


def test_a_value_from_another_turn_of_the_conversation_is_masked():
    earlier, run = support_call().run(), Script().user("Is it Okafor on the label?").reply("Yes.").run()
    masked, _ = redact_case(run, Conversation(earlier=(earlier,)), RedactionSettings())
    assert masked.prompt == "Is it [NAME_2] on the label?"


def test_values_that_the_recorder_cut_are_still_known_for_that():
    (run,) = load(recording("pydantic_ai_value_limit/clean"))
    masked = redacted(run, patterns={"part": r"P-\d{4}"})
    assert "[PART_1]" in masked.prompt
    assert masked.lacks("cut_values")
    assert [step.delivery for step in masked.tool_steps] == [step.delivery for step in run.tool_steps]
