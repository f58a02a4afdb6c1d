import json
from pathlib import Path

import pytest
from builders import load, recording

from agentsight_tui.analysis.envelope import envelope_of
from agentsight_tui.loaders.envelopes import envelope_text, read_envelope
from agentsight_tui.loaders.problems import InputError

# Never write this file again: it stands for the ones that users have committed.
VERSION_1 = Path(__file__).parents[1] / "envelopes" / "version_1.envelope.json"


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], part[key]) for key in part)
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part, strict=False))
    return whole == part


def test_a_version_1_file_opens_whole():
    saved = json.loads(VERSION_1.read_text(encoding="utf-8"))
    assert {step["kind"] for step in saved["steps"]} == {"user", "retrieval", "tool", "harness", "reply"}
    assert holds(json.loads(envelope_text(read_envelope(VERSION_1))), saved)


def test_an_envelope_is_saved_as_the_same_bytes_each_time_and_read_back_equal(tmp_path):
    first, second = (envelope_of(load(recording("pydantic_ai/truncation_zh"))[0]) for _ in range(2))
    path = tmp_path / "saved.json"
    path.write_text(envelope_text(first), encoding="utf-8")
    assert read_envelope(path) == first
    assert envelope_text(read_envelope(path)) == envelope_text(second)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_another_program_saved_again_is_the_same_envelope(tmp_path, encoding):
    text = json.dumps(dict(reversed(json.loads(VERSION_1.read_bytes()).items())), indent="\t")
    path = tmp_path / "saved.json"
    path.write_text(text, encoding=encoding, newline="\r\n")
    assert read_envelope(path) == read_envelope(VERSION_1)


def test_a_trace_a_folder_and_a_missing_file_are_no_envelopes(tmp_path):
    assert [read_envelope(path) for path in (recording("pydantic_ai/clean"), tmp_path, tmp_path / "no")] == [None] * 3


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:300], "is damaged"),
        (lambda text: text.replace('"kind": "user"', '"kind": "ghost"'), r"is damaged .*steps\[\d\]\.kind"),
        (lambda text: text.replace('"version": 1', '"version": 99'), "a later release saved"),
    ],
)
def test_an_envelope_that_cannot_be_read_is_refused_with_the_cause(tmp_path, damage, cause):
    path = tmp_path / "saved.json"
    path.write_text(damage(VERSION_1.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(InputError, match=f"saved.json: .*{cause}"):
        read_envelope(path)
