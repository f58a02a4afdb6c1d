"""Checking a run's steps in order, each against what its thread had been given by then."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime

from msgspec.structs import replace

from ...loaders.payloads import expand, leaves
from ...loaders.runs import Run
from ...loaders.steps import ModelStep, Step, ToolStep
from ..conversation import Conversation
from .arithmetic.operands import Memory
from .checking import Check
from .claims import Claim, Mention
from .evidence import Evidence, Witness
from .reading import read_prose
from .reading.entity import Entity, Literal
from .statement import Statement

_LONGEST_WHOLE_VALUE = 40
_MOST_ARGUMENTS = 200


def reply_claims(run: Run, conversation: Conversation | None = None) -> tuple[Claim, ...]:
    """Every entity of every reply, with its support, in the order written."""
    last = next((step for step in reversed(run.model_steps) if step.reply), None)
    if last is None:
        return ()
    walk = _Walk(run, conversation)
    return tuple(claim for step in run.steps[: last.index + 1] for claim in walk.take(step))


def step_claims(run: Run, step: int, conversation: Conversation | None = None) -> tuple[Claim, ...]:
    """The claims of one step: a model's reply or hand-off, or a tool call's arguments."""
    walk, wanted = _Walk(run, conversation), run.steps[step]
    # A call's arguments were written before any of its fellow calls had returned.
    asked_at = wanted.requested_at if isinstance(wanted, ToolStep) and wanted.requested_at is not None else step - 1
    for earlier in run.steps[: asked_at + 1]:
        walk.take(earlier)
    return tuple(walk.arguments(wanted) if isinstance(wanted, ToolStep) else walk.take(wanted, with_handoff=True))


class _Walk:
    def __init__(self, run: Run, conversation: Conversation | None) -> None:
        self._run = run
        self._witness = Witness(run, conversation or Conversation())
        self._memories: defaultdict[int, Memory] = defaultdict(Memory)

    def take(self, step: Step, *, with_handoff: bool = False) -> list[Claim]:
        self._witness.observe(step)
        if not isinstance(step, ModelStep):
            return []
        text = step.reply or (step.handoff if with_handoff else None)
        if not text:
            return []
        where = Mention(step=step.index, place="reply" if step.reply else "handoff", text="", start=0)
        claims = self._check(step, Statement(text), where)
        return claims if step.context_is_whole else [_with_gap(claim) for claim in claims]

    def arguments(self, call: ToolStep) -> Iterator[Claim]:
        asker = None if call.requested_at is None else self._run.steps[call.requested_at]
        is_whole = isinstance(asker, ModelStep) and asker.context_is_whole
        for _, (path, value) in zip(range(_MOST_ARGUMENTS), leaves(expand(call.arguments)), strict=False):
            if value is not None and not isinstance(value, bool):
                where = Mention(step=call.index, place="arguments", text="", path=path)
                claims = self._check(call, Statement(str(value), _argument_entities(str(value))), where)
                yield from claims if is_whole else map(_with_gap, claims)

    def _check(self, step: Step, statement: Statement, where: Mention) -> list[Claim]:
        evidence: Evidence = self._witness.evidence_of(step)
        return Check(statement, where, evidence, self._memories[step.thread], self._day_of(step)).claims()

    def _day_of(self, step: Step) -> date | None:
        is_real = self._run.has_times and 0 < step.start_ns < 2**63
        return datetime.fromtimestamp(step.start_ns / 1e9, UTC).date() if is_real else None


def _argument_entities(text: str) -> list[Entity]:
    """A short argument with no digits, such as a city, is one value."""
    entities = read_prose(text)
    if not entities and text.strip() and len(text) <= _LONGEST_WHOLE_VALUE:
        return [Literal("name", text, 0)]
    return entities


def _with_gap(claim: Claim) -> Claim:
    if claim.support != "unmatched" or claim.only_in_raw:
        return claim
    return replace(claim, doubt="the recording lacks part of what the model was given")
