import pytest
from builders import Script
from msgspec.structs import replace

from agentsight_tui.loaders.assembly import assemble
from agentsight_tui.loaders.spans import Event, LogRecord, Span


def run_of(records, **options):
    return assemble("run", records, source="test", **options)


def lookup():
    return Script().user("Price of A?").call("price", {"sku": "A"}, {"price": 7}).reply("It is 7.")


def without(span, *keys):
    return replace(span, attributes={key: value for key, value in span.attributes.items() if key not in keys})


def test_children_wait_under_a_placeholder_until_the_root_arrives():
    growing = lookup().run(ended=False, following=True)

    assert [(node.role, node.depth) for node in growing.tree] == [
        ("placeholder", 0),
        ("model", 1),
        ("tool", 1),
        ("model", 1),
    ]
    assert (growing.status, len(growing.spans)) == ("running", 3)
    assert lookup().run(ended=False).status == "incomplete"
    assert lookup().run().tree[0].role == "agent"


def test_a_request_from_another_service_is_complete_without_its_root():
    *children, root = lookup().records()

    assert run_of([*children, replace(root, parent_id="f" * 16, kind=2)], following=True).status == "complete"


def test_repeated_spans_show_once():
    records = lookup().records()

    assert len(run_of(records * 2).tree) == 4


def test_spans_with_no_known_convention_are_a_plain_tree():
    run = run_of([Span("t", "b", "a", "SELECT", 2, 3), Span("t", "a", None, "GET /", 1, 4)])

    assert [(node.span.name, node.depth) for node in run.tree] == [("GET /", 0), ("SELECT", 1)]
    assert (run.name, run.has_activity) == ("GET /", False)


def test_parallel_calls_without_ids_are_joined_by_their_arguments():
    script = Script().user("Both?")
    script.calls(*({"name": "price", "arguments": {"sku": sku}, "result": f"{sku} costs 1"} for sku in "AB")).reply("1")
    model, a, b, *rest = script.records()
    swapped = [replace(without(one, "gen_ai.tool.call.id"), start_ns=other.start_ns) for one, other in ((a, b), (b, a))]

    steps = run_of([model, *swapped, *rest]).tool_steps

    assert [(step.arguments["sku"], step.injected) for step in steps] == [("B", "B costs 1"), ("A", "A costs 1")]


def test_a_reused_call_id_joins_the_nearest_earlier_call():
    script = Script().user("Twice?").call("count", {}, "first").call("count", {}, "second").reply("Done.")
    records = [
        replace(
            span,
            attributes={
                k: v.replace("call_2_0", "call_0_0") if isinstance(v, str) else v for k, v in span.attributes.items()
            },
        )
        for span in script.records()
    ]

    assert [(step.raw, step.injected) for step in run_of(records).tool_steps] == [("first",) * 2, ("second",) * 2]


def test_a_result_that_the_next_request_lacks_was_never_delivered():
    script = Script().user("Price?").call("price", {}, "7", injected=None)

    assert script.run().tool_steps[0].delivery == "unknown"
    assert script.reply("No idea.").run().tool_steps[0].delivery == "never"


def test_a_result_pasted_into_a_user_message_is_injected_and_is_not_the_user():
    script = Script().user("Price of A?").reply("Action: price[A]")
    script.span("price", {"gen_ai.tool.name": "price", "gen_ai.tool.call.result": '{"price": 7}'})
    run = script.user("Observation: {'price': 7}").reply("It is 7.").run()

    assert [step.text for step in run.user_steps] == ["Price of A?"]
    assert run.tool_steps[0].delivery == "reformatted"
    assert [step.reply for step in run.model_steps] == [None, "It is 7."]


def test_text_beside_a_tool_call_is_no_reply():
    parts = [{"type": "text", "content": "Let me look."}, {"type": "tool_call", "id": "c", "name": "look"}]
    run = Script().user("Well?").model(parts).run()

    assert run.answer is None
    assert (run.tool_steps[0].has_span, run.tool_steps[0].span_id) == (False, run.model_steps[0].span_id)


def test_an_agent_inside_a_tool_keeps_its_own_context_and_does_not_speak_to_the_user():
    outer = Script().user("Research A.").call("ask_expert", {"about": "A"}, "A is 7.", seconds=5).reply("It is 7.")
    tool = outer.spans[1]
    inner = Script("You are an expert.", agent="expert", start_ns=tool.start_ns).user("About A?").reply("A is 7.")
    *inner_spans, inner_root = inner.records()

    run = run_of([*outer.records(), *inner_spans, replace(inner_root, parent_id=tool.span_id)])

    assert [(s.agent, s.thread, s.reply, s.handoff) for s in run.model_steps] == [
        ("desk", 0, None, None),
        ("expert", 1, None, "A is 7."),
        ("desk", 0, "It is 7.", None),
    ]
    assert not any(step.removed for step in run.model_steps)
    assert [step.text for step in run.user_steps] == ["Research A."]


def test_a_failed_model_call_is_followed_by_a_retry_step():
    run = Script().user("Hello").model([], error="429 rate limit").reply("Hi").run()

    assert [step.name for step in run.steps] == ["user", "gpt-4o-mini", "retry", "gpt-4o-mini"]


@pytest.mark.parametrize(
    "given",
    [
        {"final_result": "I cannot help."},
        {"gen_ai.output.messages": '[{"role": "assistant", "parts": [{"type": "text", "content": "I cannot help."}]}]'},
    ],
)
def test_a_reply_that_the_harness_replaced_is_an_override(given):
    step = Script(attributes=given).user("Hello").reply("The code is 12.").run().steps[-1]

    assert (step.name, step.before, step.after) == ("override", "The code is 12.", "I cannot help.")


def test_a_harness_event_supplies_the_raw_result():
    model, tool, *rest = Script().user("All?").call("list", {}, "one two").reply("Two.").records()
    tool = replace(tool, events=(Event("tool.response.raw", attributes={"content": "one two three four"}),))

    (step,) = run_of([model, tool, *rest]).tool_steps

    assert (step.raw, step.injected, step.delivery) == ("one two three four", "one two", "cut")


def test_a_call_that_only_announced_its_start_is_an_unfinished_step():
    script = lookup()
    said = {"agentsight.span.name": "hang", "agentsight.span.parent_id": script.root_id, "gen_ai.tool.name": "hang"}
    started = LogRecord(script.trace_id, "a" * 16, Event("agentsight.span.started", script.now + 1, said))

    step = run_of([*script.records(ended=False), started], following=True).steps[-1]

    assert (step.name, step.end_ns) == ("hang", None)
