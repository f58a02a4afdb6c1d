import uuid

import pytest
from builders import Script, load, recording

from agentsight_tui.analysis.diagnosis import diagnose
from agentsight_tui.analysis.diff import diff


def between(a, b):
    return diff(diagnose(a.run()), diagnose(b.run()))


def changes(result):
    return [(change.area, change.path, change.how) for change in result.changes]


def part(number, price=10):
    return {"name": "get_part", "arguments": {"id": number}, "result": {"id": number, "price": price}}


def asked():
    return Script().user("Quote these parts.")


def test_a_corrupted_result_is_the_first_divergence_and_what_follows_is_downstream():
    def order(price):
        script = asked().calls(part(1), part(2, price))
        return script.call("add", {"a": 10, "b": price}, 10 + price).reply(f"It is ${10 + price}.")

    result = between(order(64), order(46))
    assert [(c.area, c.path, c.before, c.after) for c in result.rows[result.first].changes] == [
        ("tool_result", "get_part.price", 64, 46)
    ]
    assert [(row.changes[0].area, row.is_downstream) for row in result.rows if row.changes] == [
        ("tool_result", False),
        ("tool_arguments", True),
        ("answer", True),
    ]


def test_a_second_read_that_differs_by_itself_is_not_downstream():
    a, b = (asked().calls(part(1, price)).calls(part(2, price)).reply("Done.") for price in (10, 11))
    assert [row.is_downstream for row in between(a, b).rows if row.changes] == [False, False]


def test_a_read_that_differs_after_another_write_is_downstream():
    a, b = (
        asked().call("update_part", {"price": price}, "ok").calls(part(1, price)).reply("Done.") for price in (10, 11)
    )
    assert [row.is_downstream for row in between(a, b).rows if row.changes] == [False, True]


def test_the_order_of_parallel_calls_is_no_difference():
    together = asked().calls(part(1), part(2), part(3)).reply("Done.")
    assert between(together, asked().calls(part(3), part(1), part(2)).reply("Done.")).changes == ()
    assert between(together, asked().calls(part(3)).calls(part(2)).calls(part(1)).reply("Done.")).changes == ()


def test_the_order_of_calls_made_one_after_another_is():
    a, b = (asked().calls(part(one)).calls(part(two)).reply("Done.") for one, two in ((1, 2), (2, 1)))
    assert changes(between(a, b)) == [("path", "get_part", "moved")]


def test_a_call_that_only_one_run_made():
    a, b = asked().calls(part(1)).reply("Done."), asked().calls(part(1)).call("get_stock", {}, 3).reply("Done.")
    assert changes(between(a, b)) == [("path", "get_stock", "added")]
    assert changes(between(b, a)) == [("path", "get_stock", "removed")]


def test_one_of_several_parallel_calls_with_other_arguments_is_the_same_call():
    a, b = asked().calls(part(1), part(2), part(3)), asked().calls(part(9), part(2), part(3))
    result = between(a.reply("Done."), b.reply("Done."))
    assert changes(result) == [("tool_arguments", "get_part.id", "changed"), ("tool_result", "get_part.id", "changed")]


def test_ids_timestamps_and_serialisation_are_no_differences():
    def rerun(second, write):
        draft = str(uuid.UUID(int=second * 0x9E3779B97F4A7C15F39CC0605CEDC8))
        created = {"draft": draft, "at": f"2027-01-02T12:00:{second}.123Z", "total": 12.0, "request_id": second}
        script = asked().call("create_draft", {"n": 1, "m": 2}, write(created))
        return script.call("get_draft", {"draft": draft}, "saved").reply(f"Draft {draft} is saved.")

    result = between(rerun(11, dict), rerun(47, lambda value: repr(dict(reversed(value.items())) | {"total": 12})))
    assert (result.changes, result.first) == ((), None)


def test_choosing_another_of_the_ids_that_both_runs_saw_is_a_difference():
    ids = [str(uuid.UUID(int=number * 0x9E3779B97F4A7C15F39CC0605CEDC83)) for number in (5, 6)]
    a, b = (asked().call("list_orders", {}, ids).call("cancel", {"order": each}, "ok").reply("Done.") for each in ids)
    assert changes(between(a, b)) == [("tool_arguments", "cancel.order", "changed")]


def test_true_is_not_one():
    a, b = (asked().call("check", {}, {"ok": [value]}).reply("Done.") for value in (True, 1))
    assert changes(between(a, b)) == [
        ("result_schema", "check.ok[]", "changed"),
        ("tool_result", "check.ok[0]", "changed"),
    ]


def test_an_item_put_into_a_list_does_not_change_those_after_it():
    a, b = (asked().call("list", {}, [{"n": n} for n in items]).reply("Done.") for items in ((1, 2, 3), (1, 7, 2, 3)))
    assert changes(between(a, b)) == [("tool_result", "list[1]", "added")]


def test_a_renamed_field_is_a_change_of_shape_and_its_values_are_still_compared():
    a = asked().call("search", {}, {"items": [{"id": "A", "price": 3}]}).reply("Done.")
    b = asked().call("search", {}, {"results": [{"id": "A", "price": 4}]}).reply("Done.")
    assert [(c.area, c.path, c.before, c.after) for c in between(a, b).changes] == [
        ("result_schema", "search.items", "items", "results"),
        ("tool_result", "search.results[0].price", 3, 4),
    ]


def test_a_field_that_went_is_a_change_of_shape_unless_other_items_still_have_it():
    def listing(*items):
        return asked().call("list", {}, list(items)).reply("Done.")

    whole = listing({"n": 1, "note": "a"}, {"n": 2, "note": "b"})
    assert changes(between(whole, listing({"n": 1}, {"n": 2, "note": "b"}))) == [
        ("tool_result", "list[0].note", "removed")
    ]
    assert {change.area for change in between(whole, listing({"n": 1}, {"n": 2})).changes} == {"result_schema"}


def test_a_result_that_was_cut_on_its_way_to_the_model():
    result = '{"sky": "clear", "high": 26, "storm": "afternoon"}'
    a, b = (asked().call("weather", {}, result, injected=given).reply("Done.") for given in (result, result[:25]))
    assert [(c.area, c.before, c.after) for c in between(a, b).changes] == [("delivery", "whole", "cut")]


def test_a_call_that_failed_in_one_run():
    a, b = asked().call("stock", {}, 3).reply("Done."), asked().call("stock", {}, error="timed out").reply("Done.")
    assert [(c.area, c.before, c.after) for c in between(a, b).changes] == [("tool_result", 3, {"error": "timed out"})]


@pytest.mark.parametrize(
    ("answer", "how"),
    [
        ("You will get $1150 back.", "reworded"),
        ("The refund is $1,510.00.", "changed"),
        ("The refund is not $1,150.00.", "changed"),
    ],
)
def test_an_answer_diverges_by_what_it_states_and_not_by_its_wording(answer, how):
    result = between(asked().reply("The refund is $1,150.00."), asked().reply(answer))
    assert changes(result) == [("answer", "", how)]
    assert (result.first is None) == (how == "reworded")


def test_messages_that_left_the_context_are_the_harnesss_doing():
    a, b = asked().calls(part(1)).calls(part(2)), asked().calls(part(1)).calls(part(2)).forget(keep=2)
    assert changes(between(a.reply("Done."), b.reply("Done."))) == [("harness", "cut", "added")]


def recorded(a, b):
    return diff(*(diagnose(load(recording(name))[-1]) for name in (a, b)))


STACKS = ["langgraph_openinference", "openai_agents_openinference", "openai_otel_v2_logs", "strands", "vercel_ai_v6"]


@pytest.mark.parametrize("stack", STACKS)
def test_another_frameworks_recording_of_the_same_run_shows_no_change(stack):
    assert recorded("pydantic_ai/clean", f"{stack}/clean").changes == ()


@pytest.mark.parametrize("stack", STACKS)
def test_a_corrupted_record_is_found_across_frameworks(stack):
    result = recorded(f"{stack}/clean", "pydantic_ai/corrupt_record")
    assert [(c.path, c.before, c.after) for c in result.rows[result.first].changes] == [
        ("get_part.unit_price", 64.2, 46.2)
    ]


def test_a_recording_with_no_content_differs_in_nothing_and_says_what_is_unknown():
    result = recorded("openai_otel_v2_spans/clean", "openai_otel_v2_no_content/clean")
    assert result.changes == ()
    assert {"system_prompt", "input", "path", "answer"} <= set(result.unknown)


def test_values_that_the_recorder_cut_are_no_changes():
    assert recorded("pydantic_ai/clean", "pydantic_ai_value_limit/clean").changes == ()
