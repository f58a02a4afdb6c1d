import json

import pytest

from agentsight_tui.loaders.delivery import compare, cut_marker

ORDER = {
    "id": "A-17",
    "city": "杭州",
    "paid": True,
    "note": None,
    "lines": [{"sku": "X1", "price": 12.5}] * 3,
    "total": 37.5,
}
RAW = json.dumps(ORDER)
PROSE = " ".join(f"Sentence number {number} of the manual." for number in range(40))


@pytest.mark.parametrize(
    "injected",
    [
        json.dumps(ORDER, indent=2, ensure_ascii=False),
        repr(ORDER),
        f"Observation:\n{ORDER!r}",
        json.dumps({"result": RAW}),
        json.dumps({key: value for key, value in ORDER.items() if value is not None}),
        "id: A-17\ncity: 杭州\npaid: true\nlines: X1 at 12.5, three of them\ntotal: 37.5",
    ],
)
def test_the_same_data_in_another_form_is_reformatted(injected):
    assert compare(RAW, injected) == "reformatted"


def test_metadata_around_the_content_is_no_loss():
    assert compare(json.dumps({"status": "ok", "request_id": "r1", "data": ORDER}), RAW) == "reformatted"


@pytest.mark.parametrize("form", [RAW, repr(ORDER), json.dumps(ORDER, ensure_ascii=False)])
def test_a_cut_at_any_character_is_a_cut(form):
    assert {compare(RAW, form[:end]) for end in range(12, len(form) - 3)} == {"cut"}


@pytest.mark.parametrize(
    ("raw", "injected"),
    [
        (RAW, RAW[:40] + "...[truncated]"),
        (RAW, RAW[:70] + " Der Rest wurde entfernt."),
        (RAW, json.dumps(ORDER | {"lines": ORDER["lines"][:1]})),
        (RAW, json.dumps({"id": "A-17", "city": "杭州"})),
        (json.dumps({"text": PROSE, "page": 1}), json.dumps({"text": PROSE[:90] + "…", "page": 1})),
        (PROSE, PROSE[:100] + "\n…812 chars truncated…\n" + PROSE[-100:]),
        (PROSE, PROSE[-200:]),
    ],
)
def test_lost_fields_items_and_middles_are_cuts(raw, injected):
    assert compare(raw, injected) == "cut"


@pytest.mark.parametrize(
    ("raw", "injected"),
    [(RAW, json.dumps(ORDER | {"total": 73.5})), ("Balance: -5", "Balance: 5"), (PROSE, "A short summary instead.")],
)
def test_another_value_is_a_change(raw, injected):
    assert compare(raw, injected) == "changed"


@pytest.mark.parametrize(
    "marker", ["...[truncated]", "... [6645 characters truncated] ...", "…120 tokens truncated…", "（已截断）"]
)
def test_cut_markers_are_found(marker):
    assert cut_marker(f"the start{marker}")[0] == marker


@pytest.mark.parametrize("text", ["The log was truncated by the server.", '{"truncated": false}', '["truncated"]'])
def test_talk_of_truncation_is_no_marker(text):
    assert cut_marker(text) is None


@pytest.mark.parametrize("code", ["if (trimmedName.length === 0)", "[truncated.length]", "<Row truncated={true}>"])
def test_a_name_in_code_is_no_marker(code):
    assert cut_marker(code) is None


@pytest.mark.parametrize("text", ["[cut off]", "Output too large (48.8KB). Saved."])
def test_a_marker_may_be_of_several_words(text):
    assert cut_marker(text)


@pytest.mark.parametrize(
    "raw",
    [
        '{"payload": {"body": {"fee": 12}}, "echo": {"fee": 12}, "tool_input": {"id": "V-1"}, "duration_ms": 3}',
        """ToolReply(tool='fees', content='{"fee": 12}', took=0.3)""",
    ],
)
def test_a_wrapper_that_we_do_not_know_is_no_cut(raw):
    assert compare(raw, '{"fee": 12}') == "reformatted"


def test_one_field_of_a_result_with_other_data_is_a_cut():
    assert compare('{"visit": {"fee": 12}, "insurer": {"name": "AOK"}}', '{"fee": 12}') == "cut"
