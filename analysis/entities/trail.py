"""Following a value back, one hop at a time."""

from collections.abc import Iterable, Sequence

from ...loaders.runs import Run
from ...loaders.steps import ModelStep, RetrievalStep, Step, ToolStep, UserStep
from ...loaders.values import as_text
from ..conversation import Conversation
from .claims import Claim, Hop, Mention, Place
from .evidence.index import Index
from .evidence.passages import Origin, Passage
from .matching import matches
from .reading import read_data
from .reading.entity import Literal
from .statement import Statement
from .walk import step_claims

_ORIGINS: dict[Place, str] = {
    "user": "the user wrote this",
    "system": "this is in the system prompt or a tool's definition",
    "history": "this was in the context, from an earlier turn or from the harness",
    "document": "this is in a retrieved document",
}
_SOURCES: dict[Place, str] = {
    "user": "the user's message",
    "system": "the system prompt",
    "history": "the prompt's earlier context",
    "document": "a retrieved document",
    "handoff": "another agent's hand-off",
}


def follow(run: Run, mention: Mention, conversation: Conversation | None = None, known: Sequence[Claim] = ()) -> Hop:
    """One hop back: from a claim to its source, and from a result to the agent or the arguments behind it.

    `known` may hold the run's reply claims, which saves checking a long run again.
    """
    step = run.steps[mention.step]
    if mention.place in ("reply", "handoff", "arguments"):
        claims = [claim for claim in known if claim.mention.step == mention.step]
        claims = claims or step_claims(run, mention.step, conversation)
        return _from_claim(run, mention, next((claim for claim in claims if _covers(claim.mention, mention)), None))
    if isinstance(step, ToolStep):
        return _from_result(run, mention, step, conversation)
    if mention.place in ("system", "history", "user") and (earlier := _written_earlier(run, mention)):
        return Hop(mention=mention, note=f"it was put in the prompt from {_describe(run, earlier)}", sources=(earlier,))
    return Hop(mention=mention, note=_ORIGINS.get(mention.place, "this is as far as the recording goes"))


def _covers(claimed: Mention, mention: Mention) -> bool:
    if claimed.start is None or mention.start is None:
        return claimed.path == mention.path and claimed.text == mention.text
    return claimed.start < mention.start + len(mention.text) and mention.start < claimed.start + len(claimed.text)


def _from_claim(run: Run, mention: Mention, claim: Claim | None) -> Hop:
    if claim is None:
        return Hop(mention=mention, note="the model wrote this")
    if claim.support == "found":
        return Hop(mention=mention, note=f"found in {_describe(run, claim.sources[0])}", sources=claim.sources)
    if claim.support == "computed":
        return Hop(mention=mention, note=f"computed: {claim.arithmetic}", sources=claim.sources)
    if claim.only_in_raw:
        note = f"only in {_describe(run, claim.only_in_raw)}, which the model was not given"
        return Hop(mention=mention, note=note, sources=(claim.only_in_raw,))
    note = "this argument has no source" if mention.place == "arguments" else "nothing that the model saw supports this"
    if claim.conflict:
        note = f"{note}: it {claim.conflict}"
    return Hop(mention=mention, note=f"{note} ({claim.doubt})" if claim.doubt else note, sources=claim.sources)


def calls_inside(run: Run, call: ToolStep) -> list[ModelStep]:
    """The model calls of other agents while the tool ran."""
    during = run.steps[call.index + 1 : call.injected_at]
    return [step for step in during if isinstance(step, ModelStep) and step.thread != call.thread]


def _from_result(run: Run, mention: Mention, call: ToolStep, conversation: Conversation | None) -> Hop:
    if said := find_in(mention, _handoffs(calls_inside(run, call))):
        return Hop(mention=mention, note=f"returned by {call.name}, from {_describe(run, said)}", sources=(said,))
    claims = step_claims(run, call.index, conversation)
    if not claims:
        return Hop(mention=mention, note=f"returned by {call.name}, whose arguments hold no value to follow")
    # The likeliest way on comes first: the same value, then what has no source.
    ordered = sorted(
        claims,
        key=lambda claim: (claim.mention.text != mention.text, claim.support != "unmatched" or claim.doubt is not None),
    )
    unsourced = [claim.mention.text for claim in claims if claim.support == "unmatched" and claim.doubt is None]
    note = f"returned by {call.name}" + (f", whose argument {unsourced[0]} has no source" if unsourced else "")
    return Hop(mention=mention, note=note, sources=tuple(dict.fromkeys(claim.mention for claim in ordered)))


def _written_earlier(run: Run, mention: Mention) -> Mention | None:
    """Where the harness may have taken a part of a prompt from."""
    thread = run.steps[mention.step].thread
    # A figure as short as 1 is in every system prompt by chance.
    may_be_passed_on = mention.place == "history" or (mention.place == "system" and len(mention.text) > 2)
    passages: list[Passage] = []
    for step in run.steps[: mention.step]:
        if isinstance(step, RetrievalStep):
            passages += [Passage(Origin(step.index, "document"), each.text) for each in step.documents if each.text]
        elif may_be_passed_on and step.thread != thread:
            passages += _passed_on(step, mention.step)
    return find_in(mention, passages)


def _passed_on(step: Step, to: int) -> list[Passage]:
    """What a step of another agent can have put in the prompt of a later step."""
    if isinstance(step, ModelStep):
        return _handoffs([step])
    if isinstance(step, UserStep):
        return [Passage(Origin(step.index, "user"), step.text)]
    if not isinstance(step, ToolStep):
        return []
    if step.injected_at is None or step.injected_at > to:  # the later step may run inside this call
        return [Passage(Origin(step.index, "arguments"), as_text(step.arguments))]
    return [Passage(Origin(step.index, "result"), step.result or "")]


def _handoffs(steps: Iterable[ModelStep]) -> list[Passage]:
    return [
        Passage(Origin(step.index, "reply" if step.reply else "handoff"), text)
        for step in steps
        if (text := step.reply or step.handoff)
    ]


def find_in(mention: Mention, passages: list[Passage]) -> Mention | None:
    """The value in the latest passage that has it."""
    entities = read_data(mention.text)
    entity = entities[0] if len(entities) == 1 else Literal("name", mention.text, 0)
    statement = Statement(mention.text, [entity])
    for passage in reversed(passages) if mention.text else ():
        if fact := next(matches(entity, statement, Index([passage])), None):
            return fact.mention
    return None


def _describe(run: Run, mention: Mention) -> str:
    step = run.steps[mention.step]
    if isinstance(step, ToolStep):
        what = {"arguments": "the arguments", "raw": "the raw result"}.get(mention.place, "the result")
        return f"{what} of {step.name}" + (f", at {mention.path}" if mention.path else "")
    if mention.place in ("handoff", "reply") and step.agent:
        return f"what {step.agent} wrote"
    return _SOURCES.get(mention.place, "an earlier reply")
