"""A replay held against its playbook."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from msgspec import Struct

from ..analysis.diagnosis import Diagnosis, Options, diagnose
from ..analysis.diff import diff
from ..analysis.diff.changes import Diff
from ..analysis.entities import entities_in
from ..analysis.findings import RULES
from ..analysis.redaction import RedactionSettings
from ..analysis.wording import quote
from ..loaders.conventions.agentsight import OUTPUT
from ..loaders.playbooks import Expectation, Playbook, read_playbook
from ..loaders.problems import InputError
from ..loaders.runs import Run
from ..loaders.values import as_text
from ..report.diffs.diff_page import DiffPage
from ..report.lines import plain
from ..report.safe import printable

_WIDTH = 110


class Outcome(Struct, frozen=True):
    diagnosis: Diagnosis  # of the new run
    diff: Diff  # from the recorded run to the new one
    failures: tuple[str, ...]

    @property
    def passed(self) -> bool:
        return not self.failures

    def __str__(self) -> str:
        page = DiffPage(self.diff, in_columns=False).page
        lines = [*self.failures, "", f"From the recording to this replay: {plain(page.title)}"]
        return printable("\n".join([*lines, *(plain(each).rstrip() for each in page.lines(_WIDTH))]).strip())


def open_playbook(path: Path) -> Playbook:
    playbook = read_playbook(path)
    for mode, expected in (("mock", playbook.expect.mock), ("live", playbook.expect.live)):
        if unknown := [kind for kind in expected.no_findings if kind not in RULES]:
            key = f"`expect.{mode}.no_findings`"
            raise InputError(f"{path}: {key}: {unknown[0]!r} is no finding; the kinds are {', '.join(RULES)}")
    if not playbook.replies:
        raise InputError(f"{path}: `replies` is empty, so there is nothing to replay")
    return playbook


def judge(
    playbook: Playbook,
    expected: Expectation,
    run: Run,
    stopped: str | None,
    options: Options | None = None,
    redaction: RedactionSettings | None = None,
) -> Outcome:
    """`stopped` is why the replay did not reach its end, which then is all that is said."""
    diagnosis = diagnose(run, options)
    failures = (stopped,) if stopped else tuple(_failures(expected, diagnosis))
    return Outcome(diagnosis, diff(playbook.envelope, diagnosis, redaction), failures)


def _failures(expected: Expectation, diagnosis: Diagnosis) -> Iterator[str]:
    run = diagnosis.run
    for finding in diagnosis.findings:
        if finding.is_alarm and finding.kind in expected.no_findings:
            yield f"{finding.kind}: {finding.message}"
    ran = [step for step in run.tool_steps if step.has_span]
    rounds = [[step.name for step in steps] for _, steps in groupby(ran, lambda step: step.requested_at)]
    if expected.tools is not None and not _follows(rounds, expected.tools):
        yield f"tools: expected {_sequence(expected.tools)}, but ran {_sequence([step.name for step in ran])}"
    answer = as_text(run.tree[0].span.attributes.get(OUTPUT, run.answer))
    for entity in expected.entities:
        if not _states(answer, entity):
            yield f"entities: the answer does not state {quote(entity)}"


def _follows(rounds: list[list[str]], expected: Sequence[str]) -> bool:
    """Calls that were asked for together may run in any order."""
    rest = list(expected)
    for names in rounds:
        if sorted(rest[: len(names)]) != sorted(names):
            return False
        del rest[: len(names)]
    return not rest


def _sequence(names: Sequence[str]) -> str:
    return " → ".join(names) or "none"


def _states(answer: str, entity: str) -> bool:
    """In these words, or as the same value in another form. 24 is not in 240, nor in 24.5."""
    if re.search(rf"(?<![a-z\d])(?<!\d[.,]){re.escape(entity)}(?![.,]?\d)", answer, re.IGNORECASE):
        return True
    values = entities_in(entity)
    return bool(values) and values <= entities_in(answer)
