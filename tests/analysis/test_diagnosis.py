from builders import Script, load, recording

from agentsight_tui.analysis.diagnosis import Options, diagnose
from agentsight_tui.analysis.settings import AnalysisSettings


def test_a_cut_and_the_number_invented_after_it_are_one_harness_fault():
    [run] = load(recording("pydantic_ai/truncation_zh"))
    [cause] = diagnose(run).hypotheses
    assert (cause.layer, cause.span_id, len(cause.explains)) == ("harness", run.tool_steps[0].span_id, 2)
    assert "预警" in cause.summary and "stated 24" in cause.summary


def test_the_cause_that_explains_the_most_ranks_first():
    script = Script().user("Fare?").call("get_map", {}, "north", seconds=90).call("get_fare", {}, None)
    causes = diagnose(script.reply("The fare is $73.19.").run()).hypotheses
    assert [cause.summary.split("(")[0] for cause in causes] == ["get_fare", "get_map"]


def test_a_quiet_run_has_no_cause_but_lists_what_it_rests_on_and_what_it_changed():
    script = Script().user("Book it.").call("get_fare", {}, {"fare": 73.19, "seats": 9}).call("book_seat", {}, "ok")
    diagnosis = diagnose(script.reply("Booked for $73.19.").run())
    assert diagnosis.hypotheses == ()
    assert [mention.path for mention in diagnosis.rests_on] == ["fare"]
    assert [diagnosis.run.steps[index].name for index in diagnosis.writes] == ["book_seat"]


def test_an_ignored_kind_is_neither_finding_nor_cause():
    run = Script().user("Go.").reply("Here.", seconds=90).run()
    diagnosis = diagnose(run, Options(AnalysisSettings(ignore=("stall",))))
    assert diagnose(run).hypotheses and (diagnosis.findings, diagnosis.hypotheses) == ((), ())


def test_a_run_with_no_activity_gets_no_findings():
    assert diagnose(Script().span("GET /health", seconds=300, error="boom").run()).findings == ()
