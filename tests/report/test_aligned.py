import json

import pytest

from agentsight_tui.report.aligned import Aligned
from agentsight_tui.report.lines import line, plain
from agentsight_tui.report.page import UNFOLD, Page

WEATHER = {"city": "杭州", "hours": [{"at": hour, "sky": "晴"} for hour in range(9)], "storm": "午后雷阵雨", "wind": 6}
RAW = json.dumps(WEATHER, ensure_ascii=False)


def page_of(before, after, **options):
    both = Aligned(before, after, (line("Raw"), line("Injected")), **options)
    return Page((), both.sections, opens_at=both.first_difference)


def pairs(page):
    return [(plain(page[index].left.text), plain(page[index].right.text)) for index in range(1, len(page))]


def marked(page, style):
    cells = [cell for index in range(len(page)) for cell in (page[index].left, page[index].right)]
    return "".join(text for cell in cells for text, styles in cell.text if style in styles.split())


@pytest.mark.parametrize(
    "given",
    [RAW, json.dumps(WEATHER), json.dumps(WEATHER, ensure_ascii=False, indent=2), repr(WEATHER)],
    ids=["as it was", "escaped", "indented", "repr"],
)
def test_a_cut_is_found_however_the_kept_part_was_serialised(given):
    page = page_of(RAW, given[: given.index("wind") + 2], is_cut=True)

    assert plain(page[page.start].right.text).split() == ['"wi', "✂", "cut", "here"]
    assert marked(page, "lost") == 'nd": 6}'


def test_the_rest_of_a_list_is_folded_so_that_later_lost_fields_show():
    page = page_of(RAW, RAW[:60], is_cut=True)

    assert [left for left, _ in pairs(page)[page.start :]] == [
        "⋯ 7 more items",
        "],",
        '"storm": "午后雷阵雨",',
        '"wind": 6',
        "}",
    ]
    assert page[page.start + 1].link == UNFOLD
    assert '"at": 8' in marked(page_of(RAW, RAW[:60], is_cut=True, folded=False), "lost")


def test_a_lost_list_with_nothing_after_it_is_not_folded():
    raw = json.dumps([{"id": number} for number in range(20)])

    assert '"id": 19' in marked(page_of(raw, raw[:40], is_cut=True), "lost")


def test_a_cut_out_of_the_middle_keeps_both_ends_and_shows_its_notice():
    lines = [f"test {number} passed" for number in range(30)]
    page = page_of("\n".join(lines), "\n".join([*lines[:3], "[... truncated ...]", *lines[27:]]), is_cut=True)

    assert marked(page, "lost") == "".join(lines[3:27])
    assert marked(page, "added") == "[... truncated ...]"
    assert pairs(page)[-1] == (lines[-1], lines[-1])


def test_a_cut_that_keeps_only_the_end_loses_the_start():
    lines = [f"{word} was checked" for word in ("pump", "valve", "seal", "hose")]

    assert marked(page_of("\n".join(lines), "\n".join(lines[2:]), is_cut=True), "lost") == "".join(lines[:2])


def test_dropped_fields_line_up_against_blanks():
    whole = {"name": "pump", "limits": {"heat": [90]}, "price": 5}
    page = page_of(json.dumps(whole), json.dumps({"name": "pump", "limits": {"heat": [90]}}), is_cut=True)

    assert pairs(page)[page.start - 1] == ('"price": 5', "")
    assert marked(page, "added") == ""


def test_a_changed_value_is_marked_whole_and_alone():
    page = page_of(json.dumps(WEATHER | {"price": 412.5}), json.dumps(WEATHER | {"price": 472.5}))

    assert (marked(page, "lost"), marked(page, "added")) == ("412.5", "472.5")


def test_the_same_data_in_another_form_has_no_difference():
    assert Aligned(RAW, repr(WEATHER), (line("a"), line("b"))).first_difference is None


def test_two_huge_payloads_that_share_nothing_are_still_shown():
    before, after = ("\n".join(f"{side} {number}" for number in range(30_000)) for side in "ab")

    assert pairs(page_of(before, after))[-1] == ("a 29999", "b 29999")
