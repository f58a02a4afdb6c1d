"""Checking a run's steps in order, each against what its thread had been given by then."""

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
from .evidence import Witness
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
    walk = _Walk(run, conversation)
    claims: list[Claim] = []
    for step in run.steps[: last + 1]:
        walk.witness.observe(step)
        if isinstance(step, ModelStep) and step.reply:
            claims += walk.check(step, Statement(step.reply), Mention(step=step.index, place="reply", text="", start=0))
    return tuple(claims)


def step_claims(run: Run, step: int, conversation: Conversation | None = None) -> tuple[Claim, ...]:
    """The claims of one step: a model's reply or hand-off, or a tool call's arguments."""
    wanted = run.steps[step]
    statements = [each for each in _statements(wanted) if each[0].entities]
    if not statements:
        return ()
    if isinstance(wanted, ModelStep) and wanted.reply:
        return tuple(claim for claim in _reply_claims(run, conversation, step) if claim.mention.step == step)
    # A call's arguments were written before any of its fellow calls had returned.
    author = (
        run.steps[wanted.requested_at] if isinstance(wanted, ToolStep) and wanted.requested_at is not None else wanted
    )
    walk = _Walk(run, conversation)
    for earlier in run.steps[: author.index + isinstance(author, ModelStep)]:
        walk.witness.observe(earlier)
        if isinstance(earlier, ModelStep) and earlier.reply:
            where = Mention(step=earlier.index, place="reply", text="", start=0)
            walk.witness.evidence_of(earlier).unread_replies.append((where, earlier.reply))
    walk.witness.evidence_of(author).seen.narrow([entity.text for each, _ in statements for entity in each.entities])
    return tuple(claim for statement, where in statements for claim in walk.check(author, statement, where))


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


class _Walk:
    def __init__(self, run: Run, conversation: Conversation | None) -> None:
        self.witness = Witness(run, conversation or Conversation())
        self._has_times = run.has_times
        self._memories: defaultdict[int, Memory] = defaultdict(Memory)

    def check(self, author: Step, statement: Statement, where: Mention) -> list[Claim]:
        if not statement.entities:
            return []
        evidence, memory, today = self.witness.evidence_of(author), self._memories[author.thread], self._day_of(author)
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
