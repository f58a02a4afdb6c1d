"""Each playbook in the working folder's playbooks/ is a test."""

from pathlib import Path

import desk
import pytest

from agentsight_tui.harness import Replay


@pytest.mark.parametrize("playbook", sorted(Path("playbooks").glob("*.json")), ids=str)
def test_the_incident_does_not_come_back(playbook):
    with Replay(playbook) as replay:
        desk.answer(replay.input)
