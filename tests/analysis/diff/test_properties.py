import json

from builders import Script
from hypothesis import given, settings
from hypothesis import strategies as st

from agentsight_tui.analysis.diff import diff
from agentsight_tui.analysis.diff.words import word_parts
from agentsight_tui.analysis.envelope import envelope_of
from agentsight_tui.report.diffs.diff_page import DiffPage

# Few names and values, so that two runs have much in common and an alignment has ties to break.
scalars = st.sampled_from([None, True, 1, 2, 2.5, "a", "b", "晴"])
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["items", "results", "n"]), inner),
    max_leaves=5,
)
calls = st.fixed_dictionaries(
    {"name": st.sampled_from(["get", "set"]), "arguments": st.fixed_dictionaries({"n": st.integers(1, 3)})},
    optional={"result": values, "error": st.just("down")},
)
texts = st.sampled_from(["It is 1.", "That is 1.", "It is 2.", "No."])
moves = st.lists(calls, min_size=1, max_size=3) | st.tuples(texts, texts)
stories = st.tuples(st.sampled_from(["You help.", "Be brief."]), st.lists(moves, max_size=5), texts)


def told(story, arrange=list):
    system, steps, answer = story
    script = Script(system).user("Go.")
    for step in steps:
        script = script.calls(*arrange(step)) if isinstance(step, list) else script.reply(step[0]).user(step[1])
    return envelope_of(script.reply(answer).run())


@settings(max_examples=60, deadline=None)
@given(stories)
def test_a_run_differs_neither_from_itself_nor_from_a_rerun_with_its_parallel_calls_reversed(story):
    run = told(story)
    for other in (run, told(story, reversed)):
        result = diff(run, other)
        assert (result.changes, result.first) == ((), None)


def described(result, swap):
    def sides(one, other):
        return (other, one) if swap else (one, other)

    def of(changes):
        return sorted(json.dumps([change.area, *sides(change.before, change.after)]) for change in changes)

    rows = [(*sides(row.a, row.b), of(row.changes), row.is_downstream) for row in result.rows]
    return of(result.settings), rows, result.first, result.unknown


@settings(max_examples=150, deadline=None)
@given(stories, stories)
def test_swapping_the_sides_mirrors_the_diff(one, other):
    a, b = told(one), told(other)
    assert described(diff(a, b), swap=False) == described(diff(b, a), swap=True)


@settings(max_examples=60, deadline=None)
@given(stories, stories)
def test_every_step_is_in_one_row_and_every_change_can_be_reached_on_the_page(one, other):
    a, b = told(one), told(other)
    result = diff(a, b)
    assert sorted(id(row.a) for row in result.rows if row.a) == sorted(map(id, a.steps))
    assert sorted(id(row.b) for row in result.rows if row.b) == sorted(map(id, b.steps))
    stops = DiffPage(result, in_columns=True).changes
    assert len(stops) == len(result.settings) + sum(bool(row.changes) for row in result.rows)


@given(st.text("ab 天雨\n"), st.text("ab 天雨\n"))
def test_word_level_parts_spell_both_texts(a, b):
    parts = word_parts(a, b)
    assert ("".join(part[1] for part in parts), "".join(part[2] for part in parts)) == (a, b)
    assert all(old == new for is_same, old, new in parts if is_same)


def test_chinese_differs_by_the_character_and_a_number_as_a_whole():
    parts = word_parts("请用中文回答，最多100字。", "请用英文回答，最多150字。")
    assert [(old, new) for is_same, old, new in parts if not is_same] == [("中", "英"), ("100", "150")]
