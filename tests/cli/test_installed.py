"""`demo` and `tail` from an installed command. The wheel check points these at a clean environment."""

import os

from builders import recording
from terminal import COMMAND, Terminal

INSTALLED = os.environ.get("AGENTSIGHT_TUI_COMMAND", COMMAND)


def test_the_demo_plays_its_recordings_and_leaves_nothing_behind(tmp_path):
    with Terminal("demo", program=INSTALLED, cwd=tmp_path, TMPDIR=str(tmp_path)) as terminal:
        terminal.sees("Raw: the tool returned", "cut here")
        terminal.sees("Get me a")
        terminal.send("q")

        assert terminal.exit_status() == 0
    assert list(tmp_path.iterdir()) == []


def test_tail_shows_a_file_that_appears(tmp_path):
    with Terminal("tail", ".", program=INSTALLED, cwd=tmp_path) as terminal:
        terminal.sees("aiting for")
        (tmp_path / "run.jsonl").write_bytes(recording("pydantic_ai/truncation").read_bytes())

        terminal.sees("1 flagged", "135 unmatched")
