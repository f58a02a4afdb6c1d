import json
from pathlib import Path

import msgspec
import pytest
from builders import RECORDINGS, Script, load, recording

from agentsight_tui.analysis.diagnosis import diagnose
from agentsight_tui.harness.outcome import open_playbook
from agentsight_tui.loaders.envelopes import read_envelope
from agentsight_tui.loaders.playbooks import Dialogue, playbook_text, playbooks_in, read_playbook
from agentsight_tui.loaders.problems import InputError
from agentsight_tui.report.export.playbook import playbook_of

# Never write this file again: it stands for the ones that users have committed.
VERSION_1 = Path(__file__).parents[1] / "playbooks" / "version_1.playbook.json"


def test_a_version_1_file_opens_whole():
    saved, opened = json.loads(VERSION_1.read_bytes()), json.loads(playbook_text(open_playbook(VERSION_1)))
    assert opened.pop("envelope")["setups"][0]["model"] == saved.pop("envelope")["setups"][0]["model"]
    assert opened == saved
    assert read_envelope(VERSION_1) is None


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again_is_the_same_playbook(tmp_path, encoding):
    path = tmp_path / "case.json"
    text = json.dumps(json.loads(VERSION_1.read_bytes()), sort_keys=True, indent="\t")
    path.write_text(text, encoding=encoding, newline="\r\n")
    (tmp_path / "other.json").write_text("{}")
    assert [read_playbook(found) for found in playbooks_in(tmp_path)] == [read_playbook(VERSION_1)]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"no_findings"', '"no_finding"', r"no key `no_finding` - at `expect\.mock`"),
        ('"truncation"', '"truncaton"', r"`expect\.mock\.no_findings`: 'truncaton' is no finding"),
        ('"step": 2', '"step": "two"', r"Expected `int`.* at `replies\[0\]\.step`"),
        ('"name": "get_part",', "", r"needs the key `name` - at `replies\[\d\]\.calls\[0\]`"),
        ('"version": 1,', '"version": 1', r"4: not valid JSON"),
        ('"version": 1', '"version": 2', "a later release"),
        ("agentsight-playbook", "other", "not a playbook"),
    ],
)
def test_a_slip_in_editing_is_named(tmp_path, old, new, cause):
    path = tmp_path / "case.json"
    path.write_text(VERSION_1.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")
    with pytest.raises(InputError, match=f"case.json:.*{cause}"):
        open_playbook(path)


@pytest.mark.parametrize("case", ["truncation_zh", "context_drop", "swallowed_error", "corrected*"])
def test_every_recorded_request_can_be_rebuilt_from_the_playbook(case):
    runs = [run for path in RECORDINGS.glob(f"*/{case}.jsonl") for run in load(path)]
    assert runs
    for run in runs:
        playbook = playbook_of(diagnose(run))
        assert msgspec.json.decode(playbook_text(playbook), type=type(playbook)) == playbook
        dialogue = Dialogue(playbook)
        for reply, step in zip(playbook.replies, run.model_steps, strict=True):
            assert [(s.role, s.text) for s in dialogue.before(reply)] == [(m.role, m.text) for m in step.context]
            dialogue.after(reply)


def test_a_live_model_is_not_expected_to_repeat_a_loop():
    script = Script().user("Where is it?")
    for _ in range(4):
        script.call("get_status", {"order": "A-1"}, {"state": "unknown"})
    expect = playbook_of(diagnose(script.reply("I cannot tell.").run())).expect
    assert (len(expect.mock.tools), expect.live.tools, expect.live.no_findings) == (4, ("get_status",), ("loop",))


def test_a_run_without_messages_makes_no_playbook():
    with pytest.raises(InputError, match="message content on"):
        playbook_of(diagnose(load(recording("openai_otel_v2_no_content/clean"))[0]))
