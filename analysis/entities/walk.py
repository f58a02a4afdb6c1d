"""Checking a run's steps in order, each against what its thread had been given by then."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime
from itertools import islice

from msgspec.structs import replace

from ...loaders.payloads import expand, leaves
from ...loaders.runs import Run
from ...loaders.steps import ModelStep, Step, ToolStep
from ..conversation import Conversation
from .arithmetic.operands import Memory
from .checking import Check
from .claims import Claim, Mention
from .evidence import Evidence, Moment, Witness
from .reading import read_prose
from .reading.entity import Literal
from .statement import Statement

_LONGEST_WHOLE_VALUE = 40
_LONGEST_ARGUMENT = 2000  # of a file that the model writes, the start will do
_MOST_ARGUMENTS = 200


def reply_claims(run: Run, conversation: Conversation | None = None) -> tuple[Claim, ...]:
    """Every entity of every reply, with its support, in the order written."""
    last = next((step for step in reversed(run.model_steps) if step.reply), None)
    return () if last is None else _reply_claims(run, conversation, last.index)


def _reply_claims(run: Run, conversation: Conversation | None, last: int) -> tuple[Claim, ...]:
    witness, checker = Witness(run, conversation or Conversation()), _Checker(run)
    claims: list[Claim] = []
    for step in run.steps[: last + 1]:
        witness.observe(step)
        if isinstance(step, ModelStep) and step.reply:
            where = Mention(step=step.index, place="reply", text="", start=0)
            claims += checker.check(step, Statement(step.reply), where, witness.evidence_of(step))
    return tuple(claims)


def step_claims(run: Run, step: int, conversation: Conversation | None = None) -> tuple[Claim, ...]:
    return StepClaims(run, conversation).of(step)


class StepClaims:
    """For questions about single steps, in any order and from any thread. The run is walked only once."""

    def __init__(self, run: Run, conversation: Conversation | None = None) -> None:
        self._run, self._conversation = run, conversation
        self._witness = Witness(run, conversation or Conversation())
        self._moments: list[Moment | None] = []  # for each step so far, what it was written from
        self._walking = threading.Lock()

    def of(self, step: int) -> tuple[Claim, ...]:
        """The claims of a model's reply or hand-off, or of a tool call's arguments."""
        run, wanted = self._run, self._run.steps[step]
        statements = [each for each in _statements(wanted) if each[0].entities]
        if not statements:
            return ()
        if isinstance(wanted, ModelStep) and wanted.reply:
            return tuple(claim for claim in _reply_claims(run, self._conversation, step) if claim.mention.step == step)
        # A call's arguments were written before any of its fellow calls had returned.
        requested_at = wanted.requested_at if isinstance(wanted, ToolStep) else None
        author = wanted if requested_at is None else run.steps[requested_at]
        texts = [entity.text for each, _ in statements for entity in each.entities]
        evidence, checker = self._moment_of(author).evidence_about(texts), _Checker(run)
        return tuple(claim for each, where in statements for claim in checker.check(author, each, where, evidence))

    def _moment_of(self, author: Step) -> Moment:
        with self._walking:
            for step in self._run.steps[len(self._moments) : author.index + 1]:
                self._moments.append(self._observe(step))
        moment = self._moments[author.index]
        assert moment
        return moment

    def _observe(self, step: Step) -> Moment | None:
        witness = self._witness
        before = Moment(witness.evidence_of(step)) if isinstance(step, ToolStep) else None
        witness.observe(step)
        if not isinstance(step, ModelStep):
            return before
        evidence = witness.evidence_of(step)
        if step.reply:
            evidence.unread_replies.append((Mention(step=step.index, place="reply", text="", start=0), step.reply))
        return Moment(evidence)


def _statements(step: Step) -> Iterator[tuple[Statement, Mention]]:
    if isinstance(step, ModelStep) and (text := step.reply or step.handoff):
        yield Statement(text), Mention(step=step.index, place="handoff", text="", start=0)
    elif isinstance(step, ToolStep):
        for path, value in islice(leaves(expand(step.arguments)), _MOST_ARGUMENTS):
            if value is not None and not isinstance(value, bool):
                yield _argument(str(value)), Mention(step=step.index, place="arguments", text="", path=path)


def _argument(text: str) -> Statement:
    """A short argument with no digits, such as a city, is one value."""
    entities = read_prose(text[:_LONGEST_ARGUMENT])
    if not entities and text.strip() and len(text) <= _LONGEST_WHOLE_VALUE:
        return Statement(text, [Literal("name", text, 0)])
    return Statement(text[:_LONGEST_ARGUMENT], entities)


class _Checker:
    def __init__(self, run: Run) -> None:
        self._has_times = run.has_times
        self._memories: defaultdict[int, Memory] = defaultdict(Memory)

    def check(self, author: Step, statement: Statement, where: Mention, evidence: Evidence) -> list[Claim]:
        if not statement.entities:
            return []
        memory, today = self._memories[author.thread], self._day_of(author)
        check = Check(statement, where, evidence, memory, today)
        claims = check.claims()
        if evidence.unread_replies and any(each.support == "unmatched" and each.kind == "amount" for each in claims):
            # The sum may rest on those of earlier replies, which are worth checking only now.
            while evidence.unread_replies:
                place, text = evidence.unread_replies.popleft()
                earlier = Check(Statement(text), place, evidence, memory, today)
                earlier.claims()
                earlier.arithmetic.keep_for_later_replies()
            check = Check(statement, where, evidence, memory, today)
            claims = check.claims()
        if where.place == "reply":
            check.arithmetic.keep_for_later_replies()
        is_whole = isinstance(author, ModelStep) and author.context_is_whole
        return claims if is_whole else [_with_gap(claim) for claim in claims]

    def _day_of(self, step: Step) -> date | None:
        is_real = self._has_times and 0 < step.start_ns < 2**63
        return datetime.fromtimestamp(step.start_ns / 1e9, UTC).date() if is_real else None


def _with_gap(claim: Claim) -> Claim:
    if claim.support != "unmatched" or claim.only_in_raw:
        return claim
    return replace(claim, doubt="the recording lacks part of what the model was given")
