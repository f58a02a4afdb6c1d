import pytest
from builders import START_NS, Script

from agentsight_tui.loaders.assembly import assemble
from agentsight_tui.loaders.spans import Span


def span(span_id, parent_id=None, start=START_NS, end=START_NS + 1, **attributes):
    return Span("t", span_id, parent_id, span_id, start, end, attributes)


def run_of(*spans):
    return assemble("t", spans, source="test")


def test_spans_in_parent_cycles_are_shown_and_marked():
    run = run_of(span("a", "b"), span("b", "a"), span("c", "c"), span("d", "b"))
    assert {node.span.name: node.in_cycle for node in run.tree} == {"a": True, "b": True, "c": True, "d": False}


@pytest.mark.parametrize("operation", ["plain", "chat", "execute_tool", "invoke_agent"])
def test_a_chain_fifty_thousand_deep_is_a_tree(operation):
    attributes = {"gen_ai.operation.name": operation}
    run = run_of(*(span(str(n), str(n - 1) if n else None, **attributes) for n in range(50_000)))
    assert (len(run.tree), run.tree[-1].depth) == (50_000, 49_999)


def test_a_negative_duration_is_kept():
    run = run_of(span("a", end=START_NS - 5))
    assert (run.tree[0].span.duration_ns, run.end_ns, run.status) == (-5, START_NS, "complete")


def test_spans_within_a_millisecond_are_in_order_and_ties_do_not_depend_on_the_file():
    spans = [span("c", start=START_NS + 1), span("b", start=START_NS + 2), span("a", start=START_NS + 2)]
    for given in (spans, spans[::-1]):
        assert [node.span.name for node in run_of(*given).tree] == ["c", "a", "b"]


def test_a_span_with_no_start_does_not_put_the_run_in_1970():
    run = run_of(span("a"), span("b", "a", start=0, end=None))
    assert (run.start_ns, run.tree[1].span.start_ns, run.has_times) == (START_NS, START_NS, True)


def test_an_agent_s_sum_of_its_children_s_tokens_is_not_added_to_them():
    script = Script(attributes={"gen_ai.usage.input_tokens": 300}).user("Hi")
    for count in (100, 200):
        script.reply("Hello.", attributes={"gen_ai.usage.input_tokens": count})
    assert script.run().input_tokens == 300
