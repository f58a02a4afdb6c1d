from builders import Script
from cases import alarms, found, severities
from msgspec.structs import replace

from agentsight_tui.analysis.diagnosis import Options
from agentsight_tui.analysis.settings import AnalysisSettings

SECOND = 10**9
REQUEST = {"type": "tool_call", "id": "c1", "name": "get_report", "arguments": {"id": 4}}


def slow(name="get_report"):
    return Script().user("Go.").call(name, {"id": 4}, "ok", seconds=90).reply("Here.")


def test_a_slow_tool_is_a_stall_unless_its_own_limit_allows_it():
    assert [finding.message for finding in alarms(slow())] == ["get_report(4) took 90 s"]
    assert not found(slow(), "stall", options=Options(AnalysisSettings(stall_after_by_name={"get_report": 120})))


def test_a_wait_for_a_person_is_a_note_at_most():
    assert severities(slow("ask_user"), "stall") == ["note"]
    assert not found(Script().user("Hi.").reply("Hello.").wait(600).user("Bye.").reply("Bye."), "stall")


def test_a_model_whose_output_explains_its_time_is_a_note():
    assert severities(Script().user("Go.").reply("Here.", seconds=90), "stall") == ["warning"]
    long = Script().user("Go.").reply("Here.", seconds=90, attributes={"gen_ai.usage.output_tokens": 4000})
    assert severities(long, "stall") == ["note"]


def test_a_gap_in_the_middle_of_the_work_is_a_stall():
    [finding] = alarms(Script().user("Go.").call("get_report", {}, "ok").wait(200).reply("Here."))
    assert finding.message == "Nothing happened for 3 min before gpt-4o-mini"


def test_a_parent_whose_children_are_busy_is_spared():
    script = slow()
    tool = script.spans[1]
    for number, second in enumerate((30, 60)):
        start = tool.start_ns + second * SECOND
        script.spans.append(
            replace(tool, span_id=f"c{number}", parent_id=tool.span_id, name="GET", attributes={}, start_ns=start,
                    end_ns=start + SECOND)
        )  # fmt: skip
    assert not found(script, "stall")


def test_a_silent_live_run_names_the_call_that_never_came_back():
    run = Script().user("Go.").model([REQUEST], finish="tool_call").run(ended=False, following=True)
    assert not alarms(run, silent_ns=30 * SECOND) and not alarms(run)
    [finding] = alarms(run, silent_ns=61 * SECOND)
    assert finding.message == "get_report(4) was asked for over 60 s ago and has not come back"


def test_a_tool_that_has_started_and_not_ended_is_blamed_by_its_own_limit():
    script = Script().user("Go.").call("get_report", {"id": 4})
    script.spans[-1] = replace(script.spans[-1], end_ns=None)
    run = script.run(ended=False, following=True)
    [finding] = alarms(run, silent_ns=61 * SECOND)
    assert (finding.layer, finding.span_id) == ("tool", script.spans[-1].span_id)
    assert finding.message == "get_report(4) has been running for over 60 s"
    patient = Options(AnalysisSettings(stall_after_by_name={"get_report": 120}))
    assert not alarms(run, silent_ns=61 * SECOND, options=patient)


def test_a_saved_run_that_stops_short_is_only_noted():
    run = Script().user("Go.").model([REQUEST], finish="tool_call").run(ended=False)
    assert severities(run, "stall") == ["note"]
