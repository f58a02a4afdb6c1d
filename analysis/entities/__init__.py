"""The values that a model states, and where each came from."""

import re

from ...loaders.runs import Run
from ...loaders.steps import ModelStep
from ..conversation import Conversation
from .claims import Claim, Hop, Mention

_NUMBER = re.compile(r"(?<![\d.])\d+(?:,\d{3})*(?:\.\d+)?")


def entities_in(text: str) -> frozenset[str]:
    """The text's values in one spelling, so that two answers can be compared."""
    return frozenset(f"{float(found.replace(',', '')):.15g}" for found in _NUMBER.findall(text))


def reply_claims(run: Run, conversation: Conversation | None = None) -> tuple[Claim, ...]:
    """Every entity of every reply, with its support, in the order written."""
    return tuple(claim for step in run.model_steps for claim in step_claims(run, step.index, conversation))


def step_claims(run: Run, step: int, conversation: Conversation | None = None) -> tuple[Claim, ...]:
    """The claims of one step: a model's reply or hand-off, or a tool call's arguments."""
    model = run.steps[step]
    if not isinstance(model, ModelStep) or not model.reply:
        return ()
    seen = entities_in(" ".join(message.text for message in model.context if message.role != "assistant"))
    return tuple(
        Claim(
            mention=Mention(step=step, place="reply", text=found[0], start=found.start()),
            kind="number",
            support="found" if entities_in(found[0]) <= seen else "unmatched",
        )
        for found in _NUMBER.finditer(model.reply)
    )


def follow(run: Run, mention: Mention, conversation: Conversation | None = None) -> Hop:
    """One hop back from a value."""
    claims = [claim for claim in step_claims(run, mention.step, conversation) if claim.mention == mention]
    return Hop(mention=mention, note=claims[0].support if claims else "the origin")
