import re

import pytest
from builders import RECORDINGS, Script, load, recording
from msgspec.structs import replace

from agentsight_tui.analysis.diagnosis import diagnose
from agentsight_tui.analysis.findings import RULES
from agentsight_tui.loaders.assembly import assemble
from agentsight_tui.loaders.spans import Event
from agentsight_tui.report.labels import MARKS
from agentsight_tui.report.lines import plain, width_of
from agentsight_tui.report.pages.detail import detail_of
from agentsight_tui.report.pages.view import View
from agentsight_tui.report.step_search import entries_matching
from agentsight_tui.report.story import Story
from agentsight_tui.report.story_lines import entry_label, entry_line


def story_of(run, **options):
    return Story(diagnose(run), **options)


def labels(story, entries=None):
    return [plain(entry_label(story, entry)) for entry in entries or story.entries]


def page_text(story, step, **view):
    return "\n".join(map(plain, detail_of(story, story.locate(step), View(**view)).page.lines(110)))


def tree_text(story):
    return "\n".join(plain(entry_line(story, entry, 120)) for entry in story.entries)


@pytest.mark.parametrize("path", sorted(RECORDINGS.glob("*/truncation.jsonl")), ids=lambda path: path.parent.name)
def test_every_stack_has_each_step_once_in_order_and_a_page_for_each_row(path):
    [run] = load(path)
    story, whole = story_of(run), story_of(run, plumbing=True)

    assert [entry.step for entry in story.entries if entry.step] == list(run.steps)
    assert whole.of_span.keys() >= run.spans.keys()
    for entry in whole.entries:
        assert width_of(entry_line(whole, entry, 78)) == 78
        for view in (View(), View(exact=True), View(attributes=True)):
            assert set(map(width_of, detail_of(whole, entry, view).page.lines(78))) == {78}


def test_plumbing_is_folded_away():
    [run] = load(recording("langgraph_openinference/truncation"))

    assert len(story_of(run).entries) == len(run.steps) + 1 < len(run.tree)


def test_plumbing_that_failed_is_kept():
    run = Script().user("Hi").span("GET /health").span("GET /stock", error="502").reply("Hello").run()

    assert [label for label in labels(story_of(run)) if "GET" in label] == ["GET /stock"]


def test_a_run_with_no_steps_is_a_plain_tree():
    assert labels(story_of(Script().span("GET /a").span("GET /b").run()))[1:] == ["GET /a", "GET /b"]


def test_a_long_session_opens_as_its_turns():
    script = Script()
    for turn in range(12):
        script.user(f"Question {turn}").call("look", {"turn": turn}, "ok").reply("Done.")
    story = story_of(script.run())

    assert labels(story, story.unfolded(story.folded_at_first))[1:] == [f"user Question {n}" for n in range(12)]


def test_every_kind_of_finding_has_a_mark():
    assert set(RULES) == set(MARKS)


def test_writes_retries_and_scores_are_on_the_timeline():
    script = Script().user("Refund order 7").reply("", error="429 rate limit")
    script.call("create_refund", {"order": 7}, {"status": "refunded"})
    score = Event(
        "gen_ai.evaluation.result", 0, {"gen_ai.evaluation.name": "tone", "gen_ai.evaluation.score.value": 0.4}
    )
    script.spans.append(replace(script.reply("Done.").spans.pop(), events=(score,)))
    tree = tree_text(story_of(script.run()))

    assert re.search(r"create_refund\(order=7\) +✎ write", tree)
    assert "retry after 429 rate limit" in tree
    assert "★ tone 0.4" in tree


def test_the_summary_lists_writes_and_charts_the_context():
    script = Script().user("Refund order 7").call("get_order", {"id": 7}, {"note": "paid " * 400})
    summary = page_text(story_of(script.call("create_refund", {"order": 7}, "ok").reply("Done.").run()), None)
    writes, chart = summary.partition("Calls that changed something")[2].split("Context")

    assert "create_refund" in writes
    assert "get_order" not in writes
    bars = [len(bar) for bar in re.findall("━+", chart)]
    assert len(bars) == 3
    assert bars[0] * 3 < bars[1] <= bars[2]


def test_an_unknown_price_is_not_shown_as_nothing():
    assert re.search(r"cost +unknown", page_text(story_of(Script(model="in-house").user("Hi").reply("Hi").run()), None))


def test_a_model_step_shows_what_came_and_what_left():
    script = Script().user("My code is K-77").reply("Noted.").user("What was it?").forget(2).reply("Which code?")
    story = story_of(script.run())
    left, _, new = page_text(story, story.run.model_steps[-1].index).partition("New in the context")

    assert "My code is K-77" in left.partition("Left the context")[2]
    assert "What was it?" in new.partition("This call")[0]
    assert "temperature 0.2" in new


def test_a_result_that_the_model_never_saw_says_so():
    story = story_of(Script().user("Stock?").call("get_stock", {}, {"n": 3}, injected=None).reply("Unsure.").run())

    assert "Injected: the model saw nothing" in page_text(story, 2)


def test_a_hand_off_stands_beside_what_the_next_agent_was_given():
    brief = "Ship the pump to Bergen by Friday, and do not use air freight."
    planner = Script("You plan.", agent="planner").user("Get me a pump.").reply(brief)
    shipper = Script("You ship.", agent="shipper", start_ns=planner.now).user(brief[:33]).reply("Sent by air.")
    records = [replace(span, trace_id=planner.trace_id) for span in (*planner.records(), *shipper.records())]
    story = story_of(assemble(planner.trace_id, records, source="script"))
    page = page_text(story, story.run.model_steps[0].index)

    assert re.search(r"This agent wrote.*shipper was given.*\n- Ship the pump.*by Friday ✂ cut here", page)


def test_a_reply_that_the_harness_changed_stands_beside_what_the_user_was_given():
    script = (
        Script(attributes={"final_result": "Your refund is approved."}).user("Refund?").reply("Your refund is denied.")
    )
    story = story_of(script.run())

    assert re.search(r"- Your refund is denied.*\+ Your refund is approved", page_text(story, len(story.run.steps) - 1))


def test_a_result_that_departs_from_an_earlier_one_opens_beside_it():
    [run] = load(recording("pydantic_ai/schema_drift"))
    story = story_of(run)
    entry, finding = story.opening()
    page = detail_of(story, entry, View(finding=finding)).page

    assert plain(page.heading_over(page.start).left.text) == "Step 3 returned"
    assert (plain(page[page.start].left.text), plain(page[page.start].right.text)) == ('"items": [', '"results": [')


def test_a_run_that_never_ended_opens_on_the_call_that_hangs():
    script = Script().user("Both?").calls({"name": "slow"}, {"name": "quick", "result": "ok"})
    records = [span for span in script.records(ended=False) if span.name != "execute_tool slow"]

    assert story_of(assemble(script.trace_id, records, source="script")).opening()[0].step.name == "slow"


def test_every_call_of_a_loop_is_marked_and_its_request_ids_are_not():
    story = story_of(*load(recording("pydantic_ai/loop")))

    assert tree_text(story).count("↻") == 5
    assert "?" not in page_text(story, story.run.tool_steps[-1].index)


def test_an_argument_with_no_source_is_marked():
    script = Script().user("Where is my order?").call("get_order", {"order_id": "ORD-55120"}, {"state": "sent"})

    assert re.search(r"\? ORD-55120 ", page_text(story_of(script.reply("Sent.").run()), 2))


def test_search_finds_escaped_text_where_it_arose_and_not_where_it_was_repeated():
    script = Script().user("Weather?").call("get_weather", {}, '{"storm": "\\u96f7\\u9635\\u96e8"}').reply("Wet.")
    story = story_of(script.run())

    assert labels(story, [story.entries[n] for n in entries_matching(story, re.compile("雷阵"))]) == ["get_weather()"]
