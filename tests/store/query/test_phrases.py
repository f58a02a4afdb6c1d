import json
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentsight_tui.store.query.phrases import Phrase


def nested(text, *layers):
    for layer in layers:
        text = layer({"v": text})
    return text


def raw_json(value):
    return json.dumps(value, ensure_ascii=False)


def finds(words, payload):
    """As the probe does: first in the record's bytes, whichever way those were written, and then in the value."""
    phrase = Phrase(words)
    passes = all(phrase.sieve.passes(write(payload).encode()) for write in (json.dumps, raw_json))
    return passes and phrase.find(payload)


@settings(deadline=None, max_examples=300)
@given(
    st.text("aZ9 \n\t\"'\\/<&-éÉЖ杭州，😀", min_size=1, max_size=12).filter(str.strip),
    st.lists(st.sampled_from([json.dumps, raw_json, repr, ascii]), max_size=4),
)
def test_text_is_found_in_any_case_however_it_was_nested(text, layers):
    assert finds(text.swapcase(), nested(f"(( {text} ))", *layers))


@pytest.mark.parametrize(
    ("words", "payload"),
    [
        ("ord-88213", '{"id": "\\u004F\\u0052\\u0044\\u002D88213"}'),
        ("line one line two", nested("line one\r\n  line two", json.dumps, json.dumps)),
        ('"state": "sent"', nested('{"state":"sent"}', json.dumps)),
        ('"a":1,"b"', 'It said {"a": 1, "b": 2}'),
        ("far apart", "far" + "\n " * 500 + "apart"),
        ("it’s late", "It's late"),
        ("杭州 明天", "杭州明天有雨"),
        ("unit_price", nested(json.dumps({"unit_price": "é"}), json.dumps)),
        ("64.2", json.dumps({"name": "é", "price": 64.2})),
        ("杭州", nested("去杭州的票", json.dumps, json.dumps)[:-12]),
        ("C:\\new\\table", "saved in C:\\new\\table"),
        ("new", json.dumps({"path": "C:\\new"})),
        ("a.b*(c", "x a.b*(c y"),
    ],
    ids=lambda text: ascii(text[:24]),
)
def test_text_is_found_as_a_person_would_read_it(words, payload):
    assert finds(words, payload)


@pytest.mark.parametrize(
    ("words", "payload"),
    [
        ("5929", json.dumps({"sky": "天"})),
        ("5929", nested("天气很好", json.dumps, json.dumps)[:-9]),
        ("nice", nested("one\nice", json.dumps, json.dumps)),
        ("to day", "today"),
        ("a.c", "abc"),
    ],
)
def test_what_only_the_encoding_spells_is_not_found(words, payload):
    assert not finds(words, payload)


def test_the_snippet_is_the_decoded_sentence_around_the_match():
    message = json.dumps([{"role": "user", "content": "x" * 200 + ' 我说"杭州"。'}])
    snippet = Phrase("杭州").find(message)

    assert (snippet.before[0], snippet.before[-5:], snippet.match, snippet.after) == ("…", 'x 我说"', "杭州", '"。')


def test_a_value_that_is_only_the_match_is_shown_among_its_fields():
    snippet = Phrase("ord-1").find('{"order": "ORD-1", "state": "sent"}')

    assert (snippet.before, snippet.match, snippet.after) == ('{"order": "', "ORD-1", '", "state": "sent"}')


@pytest.mark.parametrize("filler", [0, 2 << 20], ids=["short", "long"])
def test_a_sieve_works_in_a_worker_on_records_of_any_length(filler):
    sieve = pickle.loads(pickle.dumps(Phrase("Order 88213").sieve))
    texts = (b"ORDER 88213", b"order 88\\u003213", b"order 88214", b"part 88213")
    assert [sieve.passes(memoryview(b" " * filler + text)) for text in texts] == [True, True, False, False]
