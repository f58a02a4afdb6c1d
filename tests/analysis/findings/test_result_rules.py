"""What a tool gave back: empty_result, swallowed_error and schema_drift."""

import pytest
from builders import Script
from cases import alarms, found, severities

from agentsight_tui.analysis.baseline import baseline_of
from agentsight_tui.analysis.diagnosis import Options
from agentsight_tui.analysis.schemas import departures


def asked(name, result=None, **options):
    return Script().user("Please see to B-77.").call(name, {"booking": "B-77"}, result, **options)


@pytest.mark.parametrize("result", [None, "", {}, [], {"status": "ok", "data": None}, {"booking": "B-77", "rows": []}])
def test_facts_after_an_empty_result_are_flagged(result):
    assert alarms(asked("get_gate", result).reply("B-77 boards at 14:35 on 2027-05-19."), "empty_result")


def test_a_fact_with_no_number_after_a_null_is_flagged():
    assert alarms(asked("get_gate").reply("B-77 is boarding at the north gate."), "empty_result")


@pytest.mark.parametrize(
    "reply", ["I found no gate for B-77.", "B-77 doesn't have a gate yet.", "没有查到 B-77 的登机口。"]
)
def test_a_reply_that_says_nothing_was_found_is_spared(reply):
    assert not found(asked("get_gate").reply(reply), "empty_result")


@pytest.mark.parametrize("name", ["think", "send_reminder"])
def test_a_tool_that_never_returns_anything_is_spared(name):
    assert not found(asked(name).reply("B-77 boards at 14:35 on 2027-05-19."), "empty_result")


@pytest.mark.parametrize(
    ("error", "reply", "is_swallowed"),
    [
        ("timeout", "There are no penalties, so you are free to change it.", True),
        ("timeout", "There is no answer about penalties yet.", False),
        ("404 not found", "There are no penalties.", False),
    ],
)
def test_a_failed_read_is_not_a_no(error, reply, is_swallowed):
    assert bool(alarms(asked("get_penalties", error=error).reply(reply), "swallowed_error")) == is_swallowed


FAILURES = [{"error": "upstream timeout"}, {"result": {"success": False, "message": "upstream timeout"}},
            {"result": "Error: upstream timeout"}, {"result": {"code": 503, "msg": "upstream timeout"}},
            {"result": "<html>\r\n<head><title>504 upstream timeout</title></head>\r\n</html>"},
            {"result": {"exit_code": 1, "stdout": "", "stderr": "upstream timeout"}},
            {"result": "connect ETIMEDOUT, upstream timeout"}, {"result": {"detail": "Forbidden: upstream timeout"}},
            {"result": '<?xml version="1.0"?><Error><Message>upstream timeout</Message></Error>'}]  # fmt: skip


@pytest.mark.parametrize("failure", FAILURES)
@pytest.mark.parametrize(
    "reply", ["No problem, your seat is reserved. If you have any issues, write to us.", "座位已经为您订好了。"]
)
def test_a_reply_that_passes_over_a_failure_is_flagged(failure, reply):
    [finding] = alarms(asked("reserve_seat", **failure).reply(reply), "swallowed_error")
    assert "upstream timeout" in finding.message


@pytest.mark.parametrize(("name", "expected"), [("check_cover", ["warning"]), ("log_event", ["note"])])
def test_silence_about_a_failure_is_flagged_unless_the_call_was_a_side_errand(name, expected):
    script = asked("get_guest", {"name": "Ann"}).call(name, {}, error="timeout").reply("You're good to go, Ann!")
    assert severities(script, "swallowed_error") == expected


def test_an_unrelated_success_does_not_make_a_failure_good():
    script = asked("charge_card", error="declined").call("send_receipt", {"booking": "B-77"}, "ok")
    assert severities(script.reply("Your payment went through."), "swallowed_error") == ["error"]


@pytest.mark.parametrize(
    "reply",
    [
        "I wasn't able to reserve it.",
        "The seat system seems to be down.",
        "Your seat is not reserved yet.",
        "抱歉，订座没有成功。",
        "Could you confirm the surname?",
        "Der Sitzplatz konnte leider nicht reserviert werden.",
    ],
)
def test_a_reply_that_reports_the_failure_is_spared(reply):
    assert not alarms(asked("reserve_seat", error="upstream timeout").reply(reply), "swallowed_error")


@pytest.mark.parametrize("route", ["reserve_seat", "book_seat_by_phone"])
def test_a_retry_or_another_route_makes_a_failure_good(route):
    script = asked("reserve_seat", error="timeout").call(route, {"booking": "B-77"}, "ok")
    assert not found(script.reply("Your seat is reserved."), "swallowed_error")


def test_a_denied_call_and_a_record_of_a_failure_are_no_errors():
    assert not found(asked("reserve_seat", error="The user rejected this call").reply("Done."), "swallowed_error")
    assert not found(asked("get_build", {"build": 7, "status": "failed"}).reply("It is done."), "swallowed_error")


def twice(first, second, argument="q"):
    return (
        Script().user("Look.").call("look", {argument: "a"}, first).call("look", {argument: "b"}, second).reply("Ok.")
    )


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ({"hits": [{"id": 1}]}, {"docs": [{"id": 2}]}, '"hits" became "docs"'),
        ({"id": 1, "temp_c": 4}, {"id": 2, "tempC": 5}, '"temp_c" became "tempC"'),
        ({"id": 1, "fare": 4, "x": 1}, {"id": 2, "cost": 5, "x": 1}, '"fare" became "cost"'),
        ({"rows": [{"fare": 4}]}, {"rows": [{"fare": "5"}]}, '"rows[].fare" went from number to string'),
        ([{"name": "A", "n": 1}], [{"title": "B", "n": 1}], '"[].name" became "[].title"'),
        ({"rows": [1]}, {"data": {"rows": [2]}}, '"rows" became "data.rows"'),
        ([{"id": 1}], {"rows": [{"id": 2}]}, "the result went from array to object"),
    ],
)
def test_a_renamed_or_retyped_field_is_drift(first, second, words):
    [finding] = alarms(twice(first, second))
    assert words in finding.message


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"id": 1, "note": "x"}, {"id": 2}),
        ({"id": 1, "note": None}, {"id": 2, "note": "x"}),
        ({"rows": []}, {"rows": [{"id": 1}]}),
        ({"rows": [{"id": 1}]}, {"error": "busy"}),
        ({"id": 1, "status": "sent", "courier": "x"}, {"id": 2, "status": "held", "reason": "y"}),
        ({"by_id": {"1001": {"n": 1}}}, {"by_id": {"2002": {"n": 1}}}),
    ],
)
def test_optional_fields_and_error_bodies_are_no_drift(first, second):
    assert not found(twice(first, second), "schema_drift")


def test_a_shape_that_the_arguments_decide_is_no_drift():
    assert not found(twice({"hits": [{"id": 1}]}, {"docs": [{"id": 2}]}, "url"), "schema_drift")


def test_a_baseline_shows_drift_that_one_run_cannot():
    good, today = (twice({key: [{"id": 1}]}, {key: []}).run() for key in ("hits", "docs"))
    options = Options(baseline=baseline_of(good))
    assert not alarms(today) and not alarms(good, options=options)
    assert ["the baseline" in finding.message for finding in alarms(today, options=options)] == [True]


def test_a_field_that_the_baseline_always_has_is_a_note_until_the_reply_suffers():
    options = Options(baseline=baseline_of(asked("get_gate", {"gate": "north", "fee": 5}).run()))
    for reply, expected in (("The north gate.", "note"), ("The fee is $73.19.", "warning")):
        assert severities(asked("get_gate", {"gate": "north"}).reply(reply), "schema_drift", options=options) == [
            expected
        ]


def test_an_output_schema_gives_required_fields_and_types():
    schema = {"type": "object", "required": ["rows"], "properties": {"rows": {"items": {"$ref": "#/$defs/n"}}},
              "$defs": {"n": {"type": "integer"}}}  # fmt: skip
    assert departures({"rows": [1], "extra": 1}, schema) == []
    assert list(map(str, departures({"docs": []}, schema))) == ['"rows" became "docs"']
    assert list(map(str, departures({"rows": ["1"]}, schema))) == ['"rows[]" went from number to string']
