import pytest
from builders import Script, load, recording

from agentsight_tui.analysis.compare import compare
from agentsight_tui.analysis.diff.baselines import nearest_baselines, same_task
from agentsight_tui.analysis.envelope import envelope_of
from agentsight_tui.analysis.finding import Finding
from agentsight_tui.store.summary import RunSummary


def quote(price=64, wording="It costs ${}.", checks_stock=False, **options):
    script = Script(**options).user("Price of P-1?")
    if checks_stock:
        script.call("get_stock", {"id": "P-1"}, 3)
    return envelope_of(script.call("get_part", {"id": "P-1"}, {"price": price}).reply(wording.format(price)).run())


@pytest.mark.parametrize("place", range(5))
def test_one_corrupted_run_is_picked_out_of_five(place):
    runs = [quote(), quote(wording="That will be ${}."), quote(checks_stock=True), quote(wording="${}.00, please.")]
    runs.insert(place, quote(price=46))
    result = compare(runs)
    assert result.odd == (place,)
    assert [list(map(len, groups)) for groups in (result.paths, result.answers, result.envelopes)] == [[4, 1]] * 3
    divergence = result.against_typical(place)
    assert [(c.path, c.before, c.after) for c in divergence.rows[divergence.first].changes] == [
        ("get_part.price", 64, 46)
    ]


def test_the_corrupted_recording_is_picked_out_of_five_frameworks():
    names = ["strands/clean", "vercel_ai_v6/clean", "pydantic_ai/corrupt_record", "pydantic_ai/clean"]
    result = compare([envelope_of(load(recording(name))[0]) for name in (*names, "langgraph_openinference/clean")])
    assert (result.odd, len(result.paths), len(result.answers), len(result.envelopes)) == ((2,), 1, 2, 2)


def test_a_run_with_another_model_is_odd_if_nothing_else_is():
    assert compare([quote(), quote(model="gpt-5"), quote()]).odd == (1,)


def test_no_run_is_odd_when_all_agree_or_no_way_is_the_usual_one():
    assert compare([quote(), quote(), quote()]).odd == ()
    assert compare([quote(1), quote(2)]).odd == ()
    assert compare([quote(1), quote(2), quote(3)]).odd == ()


def listed(run_id, minute, prompt="Where is order 1207?", name="desk", flagged=False, answer=None):
    findings = (Finding(kind="loop", severity="error", layer="model", span_id="s", message=""),) * flagged
    return RunSummary(
        id=run_id, source="", name=name, status="complete", start_ns=minute, end_ns=minute, spans=1,
        has_activity=True, analysed=True, prompt=prompt, findings=findings, answer=answer,
    )  # fmt: skip


def test_the_baseline_offered_is_the_nearest_earlier_clean_run_of_the_agent_with_the_most_similar_input():
    run = listed("bad", 10, flagged=True)
    best_first = [
        listed("nearest", 5),
        listed("older", 1),
        listed("similar", 8, "Where is order 9935?"),
        listed("later", 11),
        listed("unlike", 9, "Cancel my subscription"),
        listed("flagged", 9, flagged=True),
        listed("other agent", 9, name="billing"),
    ]
    assert nearest_baselines(run, [run, *reversed(best_first)], 10) == best_first
    assert {each.id for each in same_task(run, [run, *best_first], 10)} == {
        *("bad", "nearest", "older", "similar", "later", "flagged")
    }


def test_a_quiet_run_is_first_offered_a_baseline_that_gave_another_answer():
    run = listed("bad", 10, answer="It costs $46.20.")
    good, also_bad = listed("good", 1, answer="It costs $64.20."), listed("also bad", 9, answer="That is $46.20.")
    assert nearest_baselines(run, [also_bad, good], 10) == [good, also_bad]
