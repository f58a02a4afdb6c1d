import pytest

from agentsight_tui.loaders.payloads import expand, leaves, parse, parse_start
from agentsight_tui.loaders.values import decode


@pytest.mark.parametrize(
    "value",
    [
        {"name": "O'Neill", "quote": 'a "b"', "both": "'\"", "ok": True, "note": None},
        {"path": "C:\\new\\u0041", "text": "一\n二\x1b\U0001f600", "word": "True (None)"},
        [{"n": -1.5e-07}, []],
    ],
)
def test_a_python_repr_parses_to_its_value(value):
    assert parse(repr(value)) == value


def test_tuples_and_number_keys_take_their_json_forms():
    assert parse("{1: (2,), 'a': (3, 4)}") == {"1": [2], "a": [3, 4]}


@pytest.mark.parametrize("text", ["plain words", "[see above]", '{"a": 1', "", "2027-01-02", "007", '"a" and "b"'])
def test_text_that_spells_no_value_stays_text(text):
    assert parse(text) == text


@pytest.mark.parametrize("text", ['{"a": 1, "b": ["x", "yz', "{'a': 1, 'b': ['x', 'yz"])
def test_the_start_of_a_cut_payload_survives(text):
    assert parse_start(text) == {"a": 1, "b": ["x", "yz"]}


def test_nested_json_strings_are_taken_out():
    value = expand({"body": '{"items": "[{\\"city\\": \\"\\\\u676d\\\\u5dde\\"}]"}', "zip": "94107"})

    assert list(leaves(value)) == [("body.items[0].city", "杭州"), ("zip", "94107")]


def test_what_python_and_node_write_beyond_strict_json_is_not_lost():
    assert decode(b'{"score": NaN, "half": "a\\ud83d", "big": 123456789012345678901234567890}') == {
        "score": "NaN",
        "half": "a\ufffd",
        "big": 123456789012345678901234567890,
    }
