from pathlib import Path

import pytest
from builders import load, recording

from agentsight_tui.analysis.diff import diff
from agentsight_tui.analysis.envelope import envelope_of
from agentsight_tui.loaders.envelopes import Envelope, Passage, Search

RECORDINGS = Path(__file__).parents[2] / "retrieval"
each_retriever = pytest.mark.parametrize("retriever", ["langchain", "llama_index"])


def recorded(retriever, name):
    (run,) = load(RECORDINGS / retriever / f"{name}.jsonl")
    return envelope_of(run)


def against_baseline(retriever, name):
    return diff(recorded(retriever, "baseline"), recorded(retriever, name))


def first_changes(result):
    return [(change.area, change.path, change.how) for change in result.rows[result.first].changes]


@each_retriever
def test_a_faithful_rerun_retrieves_the_same(retriever):
    result = against_baseline(retriever, "rerun")
    assert result.changes == ()
    assert "retrieval" not in result.unknown


@each_retriever
def test_a_document_that_fell_out_of_the_index(retriever):
    assert first_changes(against_baseline(retriever, "page_missing")) == [
        ("retrieval", "returns", "removed"),
        ("retrieval", "warranty", "added"),
    ]


@each_retriever
def test_a_document_whose_text_changed(retriever):
    result = against_baseline(retriever, "page_edited")
    assert first_changes(result) == [("retrieval", "returns.text", "changed")]
    assert result.rows[result.first].a.documents[0].hash != result.rows[result.first].b.documents[0].hash


def test_documents_pasted_into_the_prompt_are_no_change_of_the_prompt_and_the_answer_is_downstream():
    result = against_baseline("langchain", "page_missing")
    assert result.settings == ()
    assert [(row.changes[0].area, row.is_downstream) for row in result.rows if row.changes] == [
        ("retrieval", False),
        ("answer", True),
    ]


def test_scores_are_kept_and_are_no_change_where_only_one_side_records_them():
    with_scores, without = recorded("llama_index", "baseline"), recorded("langchain", "baseline")
    assert all(0 < document.score <= 1 for document in with_scores.steps[0].documents)
    assert [change for change in diff(with_scores, without).changes if change.area == "retrieval"] == []


def test_retrieval_is_unknown_against_a_recorder_that_shows_none():
    result = diff(recorded("langchain", "baseline"), envelope_of(load(recording("pydantic_ai/clean"))[0]))
    assert "retrieval" in result.unknown
    assert not any(isinstance(row.a, Search) and row.changes for row in result.rows)


def finding(*documents):
    passages = tuple(Passage(id=key, text=text, score=score) for key, text, score in documents)
    return Envelope(run_id="r", steps=(Search(index=0, round=0, span_id="s", name="find", documents=passages),))


def test_new_ids_and_float_noise_are_no_change_but_order_and_score_are():
    baseline = finding(("1", "pumps", 0.9), ("2", "valves", 0.5))
    assert diff(baseline, finding(("x", "pumps", 0.90001), ("y", "valves", 0.5))).changes == ()
    assert first_changes(diff(baseline, finding(("2", "valves", 0.5), ("1", "pumps", 0.4)))) == [
        ("retrieval", "1.score", "changed"),
        ("retrieval", "order", "moved"),
    ]
