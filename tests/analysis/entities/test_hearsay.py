from builders import Script
from msgspec.structs import replace

from agentsight_tui.analysis.diagnosis import diagnose
from agentsight_tui.loaders.assembly import assemble


def delegated(result, report, reply, question="Price P-1042."):
    """The desk asks the pricer, an agent that runs inside a tool call."""
    outer = Script().user(question).call("ask", {"task": "Price P-1042"}, report, seconds=10)
    tool = outer.spans[-1]
    inner = Script("You price.", agent="pricer", start_ns=tool.start_ns).user("Price P-1042")
    if result is not None:
        inner.call("get_part", {"id": "P-1042"}, result)
    *spans, root = inner.reply(report).records()
    nested = [replace(span, trace_id=outer.trace_id) for span in (*spans, replace(root, parent_id=tool.span_id))]
    return diagnose(assemble(outer.trace_id, [*outer.reply(reply).records(), *nested], source="script"))


def alarms(diagnosis):
    return [(finding.kind, finding.text) for finding in diagnosis.findings if finding.is_alarm]


def test_a_value_that_a_subagent_made_up_is_flagged_in_the_reply_and_blamed_on_the_subagent():
    diagnosis = delegated({"price": 18.75}, "It is $31.40.", "That is 31.40 dollars.")
    steps, (finding,), (cause,) = diagnosis.run.steps, diagnosis.findings, diagnosis.hypotheses
    assert (finding.severity, finding.message) == (
        "warning",
        "31.40 dollars comes from pricer, and is in nothing that agent saw",
    )
    assert steps[finding.step].reply == "That is 31.40 dollars."
    assert (cause.layer, steps[cause.step].handoff) == ("model", "It is $31.40.")


def test_an_empty_result_behind_the_made_up_value_is_the_cause():
    diagnosis = delegated({"price": None}, "It is $31.40.", "That is $31.40.")
    assert alarms(diagnosis) == [("empty_result", None), ("unmatched_entity", "$31.40")]
    assert [diagnosis.run.steps[cause.step].name for cause in diagnosis.hypotheses] == ["get_part"]


def test_a_value_that_the_subagent_looked_up_is_spared():
    assert alarms(delegated({"price": 18.75}, "It is $18.75.", "That is $18.75.")) == []


def test_a_made_up_value_that_the_reply_leaves_out_is_spared():
    assert alarms(delegated({"price": 18.75}, "It is $18.75, down from $31.40.", "That is $18.75.")) == []


def test_a_value_that_the_user_gave_too_is_spared():
    assert alarms(delegated({"price": 18.75}, "It is $31.40.", "$31.40.", question="Is P-1042 still $31.40?")) == []


def test_a_subagent_that_looked_nothing_up_may_speak_from_general_knowledge():
    assert alarms(delegated(None, "Steel melts at 1,370 °C.", "It melts at 1,370 °C.")) == []


def test_a_value_is_followed_into_the_next_agents_prompt():
    finder = Script("You research.", agent="finder").user("Price gold.").call("look_up", {}, {"price": 2350})
    finder.reply("Gold is at $2,917.")
    writer = Script("You write.", agent="writer", start_ns=finder.now).user("Notes: Gold is at $2,917. Write it up.")
    records = [
        *finder.records(),
        *(replace(span, trace_id=finder.trace_id) for span in writer.reply("$2,917.").records()),
    ]
    assert alarms(diagnose(assemble(finder.trace_id, records, source="script"))) == [("unmatched_entity", "$2,917")]
