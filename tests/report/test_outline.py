import base64
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentsight_tui.report.outline import Outline


def rows(text, **options):
    outline = Outline(text, **options)
    return ["  " * outline.depth(index) + outline.text(index) for index in range(len(outline))]


def test_json_has_a_row_for_each_field_and_small_records_stay_on_one():
    assert rows('{"id":7,"items":[{"price":412.50,"n":2},{"price":3,"n":1}],"note":null}') == [
        "{",
        '  "id": 7,',
        '  "items": [',
        '    {"price": 412.50, "n": 2},',
        '    {"price": 3, "n": 1}',
        "  ],",
        '  "note": null',
        "}",
    ]


def test_json_inside_a_json_string_is_unwrapped_and_its_chinese_is_decoded():
    nested = json.dumps(json.dumps({"body": json.dumps({"city": "杭州"})}))

    assert rows(nested) == ["{", '  "body": {"city": "杭州"}', "}"]


def test_a_python_repr_reads_like_json():
    assert rows("{'ok': True, 'who': \"O'Neil\", 'next': None}") == ['{"ok": true, "who": "O\'Neil", "next": null}']


def test_json_that_was_cut_off_is_laid_out_to_its_last_character():
    assert rows('{"a":[1,{"b":2}],"city":"\\u676d\\u5dde is we') == [
        "{",
        '  "a": [',
        "    1,",
        '    {"b": 2}',
        "  ],",
        '  "city": "杭州 is we',
    ]


@pytest.mark.parametrize("text", ["[INFO] started, then stopped", "[1] Smith, 2020", "{placeholder}, and more"])
def test_prose_that_starts_with_a_bracket_stays_prose(text):
    assert rows(text) == [text]


def test_a_file_held_in_a_string_is_shown_line_by_line():
    source = "".join(f"line {number} of the file\n" for number in range(20))

    assert rows(json.dumps({"content": source}))[2:4] == ["  line 1 of the file", "  line 2 of the file"]


@pytest.mark.parametrize("size", [300, 30_000])
def test_base64_is_summarised_but_kept_in_the_exact_text(size):
    blob = base64.b64encode(random.Random(1).randbytes(size)).decode()
    text = json.dumps({"image": blob, "after": 1})

    assert f"‹base64, {size:,} bytes›" in "".join(rows(text))
    assert len("".join(rows(text))) < 100
    assert "".join(rows(text, exact=True)) == text


def test_one_letter_over_and_over_is_not_taken_for_base64():
    assert "".join(rows("x" * 5000)) == "x" * 5000


@pytest.mark.parametrize("text", ["word " * 50_000, json.dumps({"text": "杭州" * 50_000})], ids=["prose", "json"])
def test_no_row_is_long_enough_to_be_slow(text):
    assert max(map(len, rows(text))) <= 1300


def test_a_field_is_found_by_its_path():
    outline = Outline(json.dumps({"items": [{"id": n, "price": 5, "tags": ["a"]} for n in range(3)], "a.b": 1}))

    assert outline.text(outline.row_of("items[2].price") - 1) == '"id": 2,'
    assert outline.text(outline.row_of("a.b")) == '"a.b": 1'
    assert outline.row_of("items[3].price") is None


@given(st.text(alphabet="{}[],:\"' \nab1", max_size=80))
def test_no_letter_is_left_out_of_anything_that_looks_like_data(text):
    text = '{"k": ' + text

    def letters(some):
        return [one for one in some if one.isalnum()]

    assert letters("".join(rows(text))) == letters(text)
