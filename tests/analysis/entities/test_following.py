from builders import Script
from entity_cases import claim, exchange
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from agentsight_tui.analysis.entities import StepClaims, follow, reply_claims, step_claims
from agentsight_tui.analysis.entities.evidence import Witness
from agentsight_tui.loaders.assembly import assemble


def trail(run, text):
    """The hops from a reply's value to its origin, always by the first source."""
    hops = [follow(run, claim(run, text).mention)]
    while hops[-1].sources:
        hops.append(follow(run, hops[-1].sources[0]))
        assert len(hops) < 20
    return hops


def places(hops):
    return [(hop.mention.place, hop.mention.text) for hop in hops]


def test_a_value_leads_through_each_result_and_argument_to_the_user():
    script = Script().user("When does P-1042 come?").call("get_part", {"part": "P-1042"}, {"supplier": "S-17"})
    hops = trail(script.call("get_supplier", {"id": "S-17"}, {"days": 21}).reply("In 21 days.").run(), "21")
    assert places(hops) == [
        ("reply", "21"),
        ("result", "21"),
        ("arguments", "S-17"),
        ("result", "S-17"),
        ("arguments", "P-1042"),
        ("user", "P-1042"),
    ]
    assert hops[0].note == "found in the result of get_supplier, at days"


def test_an_argument_with_no_source_is_marked_and_comes_first():
    script = Script().user("What do 38.5 ounces cost?").call("calculate", {"expression": "38.5 * 2417"}, "93054.5")
    hops = trail(script.reply("They cost $93,054.50.").run(), "$93,054.50")
    assert hops[1].note == "returned by calculate, whose argument 2417 has no source"
    assert (hops[2].mention.text, hops[2].note) == ("2417", "this argument has no source")


def test_a_sum_leads_to_its_operands():
    hop = trail(exchange({"a": 12.4, "b": 7.15}, "$12.40 and $7.15 make $19.55."), "$19.55")[0]
    assert hop.note == "computed: $12.40 + $7.15 = $19.55"
    assert [source.path for source in hop.sources] == ["a", "b"]


def test_a_value_that_was_cut_leads_to_the_raw_result():
    run = Script().user("Max?").call("sheet", {}, {"a": "b", "max": 135}, injected='{"a": "b').reply("135 °C.").run()
    assert places(trail(run, "135")) == [("reply", "135"), ("raw", "135")]


def test_an_argument_cannot_rest_on_a_parallel_call():
    calls = {"name": "a", "result": {"id": "S-1742"}}, {"name": "b", "arguments": {"id": "S-1742"}, "result": {}}
    run = Script().user("Go.").calls(*calls).reply("Done.").run()
    assert [each.support for each in step_claims(run, run.tool_steps[1].index)] == ["unmatched"]


def test_an_argument_is_found_behind_a_large_result():
    script = Script().user("Go.").call("a", {}, {"id": "S-1742"}).call("b", {}, "x" * 200_000)
    run = script.call("c", {"id": "S-1742"}, {}).reply("Done.").run()
    assert step_claims(run, run.tool_steps[2].index)[0].sources[0].step == run.tool_steps[0].index


def test_a_value_leads_through_the_prompt_to_the_agent_that_handed_it_over():
    finder = Script("You research.", agent="finder").user("Price gold.").call("look_up", {}, {"price": 2350})
    finder.reply("Gold is at $2,350.")
    writer = Script("You write.", agent="writer", start_ns=finder.now).user("Notes: Gold is at $2,350. Write it up.")
    writer.reply("It costs $2,350.")
    records = [*finder.records(), *(replace(span, trace_id=finder.trace_id) for span in writer.records())]
    hops = trail(assemble(finder.trace_id, records, source="script"), "$2,350")
    assert [place for place, _ in places(hops)] == ["reply", "history", "handoff", "result"]
    assert "what finder wrote" in hops[1].note


def test_a_value_leads_into_an_agent_that_ran_as_a_tool_and_out_by_its_task():
    outer = Script().user("Price P-1042.").call("ask", {"task": "Price P-1042"}, "It is $18.75.", seconds=10)
    tool = outer.spans[-1]
    inner = Script("You price.", agent="pricer", start_ns=tool.start_ns).user("Price P-1042")
    *spans, root = inner.call("get_part", {"id": "P-1042"}, {"price": 18.75}).reply("It is $18.75.").records()
    nested = [replace(span, trace_id=outer.trace_id) for span in (*spans, replace(root, parent_id=tool.span_id))]
    run = assemble(outer.trace_id, [*outer.reply("That is $18.75.").records(), *nested], source="script")
    assert [place for place, _ in places(trail(run, "$18.75"))] == [
        *("reply", "result", "handoff", "result"),
        *("arguments", "history", "arguments", "user"),
    ]


def test_a_value_in_the_prompt_leads_to_the_document_that_was_retrieved():
    attributes = {
        "openinference.span.kind": "RETRIEVER",
        "retrieval.documents.0.document.content": "Returns are free for 45 days.",
    }
    script = Script("Answer from this: Returns are free for 45 days.").span("search", attributes)
    run = script.user("How long?").reply("For 45 days.").run()
    assert [place for place, _ in places(trail(run, "45"))] == ["reply", "system", "document"]


PIECES = [*"0123456789 .,:-/$€%#`[]{}\n年月日点万一十两", "May", " pm", "e99", " days", " total ", "two ", "P-1", " °F"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
DATA = st.recursive(
    TEXTS | st.integers() | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXTS, inner, max_size=4),
    max_leaves=10,
)


@settings(deadline=None)
@given(TEXTS, DATA, DATA, TEXTS)
def test_every_claim_of_any_run_can_be_followed_to_an_end(user, arguments, result, reply):
    run = Script().user(user).call("tool", {"a": arguments}, result).reply(reply).run()
    for each in reply_claims(run):
        assert not trail(run, each.mention.text)[-1].sources


def test_a_step_rests_only_on_what_came_before_it_whatever_was_asked_first():
    script = Script().user("Go.").call("a", {"id": "S-1742"}, {"next": "S-1743"})
    run = script.call("b", {"id": "S-1743"}, {"back": "S-1742"}).call("c", {"id": "S-1742"}, {}).reply("Done.").run()
    claims = StepClaims(run)
    assert [claims.of(call.index)[0].support for call in reversed(run.tool_steps)] == ["found", "found", "unmatched"]


def test_asking_about_every_step_walks_the_run_once(monkeypatch):
    script = Script().user("Go.")
    for number in range(30):
        script.call("a", {"id": f"S-{1700 + number}"}, {"next": f"S-{1701 + number}"})
    run, observed, observe = script.reply("Done.").run(), [], Witness.observe
    monkeypatch.setattr(Witness, "observe", lambda witness, step: observed.append(step) or observe(witness, step))
    claims = StepClaims(run)
    assert [claims.of(call.index)[0].support for call in run.tool_steps] == ["unmatched"] + ["found"] * 29
    assert len(observed) < len(run.steps)
