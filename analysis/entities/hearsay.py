"""Values that one agent made up and a reply passed on. An agent's word is no evidence, though the value is found."""

from collections.abc import Iterator, Sequence

from ...loaders.runs import Run
from ...loaders.steps import ModelStep, ToolStep
from ..conversation import Conversation
from .claims import Claim
from .evidence.passages import Origin, Passage
from .reading import entities_in
from .trail import calls_inside, find_in
from .walk import StepClaims

_MOST_HANDOFFS = 20  # the latest, since each needs an index of its own


def hearsay(run: Run, claims: Sequence[Claim], conversation: Conversation) -> Iterator[tuple[Claim, Claim]]:
    """Each such claim of a reply, with the claim of the agent that first made it."""
    handoffs = [step for step in run.model_steps if step.handoff]
    if not handoffs:
        return
    told = [claim for claim in claims if claim.support == "found" and _may_be_told(run, claim)]
    threads = {run.steps[claim.mention.step].thread for claim in told}
    step_claims = StepClaims(run, conversation)
    made_up: dict[frozenset[str], Claim] = {}
    for step in [step for step in handoffs if threads - {step.thread}][-_MOST_HANDOFFS:]:
        for claim in step_claims.of(step.index):
            if claim.support == "unmatched" and claim.doubt is None:
                made_up.setdefault(entities_in(claim.mention.text), claim)
    for claim in told if made_up else ():
        first = made_up.get(value) if (value := entities_in(claim.mention.text)) else None
        if first and first.mention.step < claim.mention.step and not find_in(claim.mention, _first_hand(run, claim)):
            yield claim, first


def _may_be_told(run: Run, claim: Claim) -> bool:
    source = claim.sources[0]
    step = run.steps[source.step]
    return bool(calls_inside(run, step)) if isinstance(step, ToolStep) else source.place in ("handoff", "history")


def _first_hand(run: Run, claim: Claim) -> list[Passage]:
    """What the reply's author had from its instructions, from the user and from tools that are no agents."""
    reply = run.steps[claim.mention.step]
    assert isinstance(reply, ModelStep)
    texts = [reply.system_prompt, *(step.text for step in run.user_steps if step.index < reply.index)]
    calls = (call for call in run.tool_steps if call.index < reply.index and call.thread == reply.thread)
    texts += [call.injected for call in calls if not calls_inside(run, call)]
    return [Passage(Origin(reply.index, "history"), text) for text in texts if text]
