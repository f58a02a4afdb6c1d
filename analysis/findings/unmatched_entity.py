"""A reply states a value that nothing the model saw supports, or that another agent made up.

It spares the same value in another form and what follows by arithmetic; what may be general knowledge is a note.
"""

from collections.abc import Iterator

from ...loaders.steps import ModelStep, RetrievalStep, ToolStep
from ..case import Case
from ..entities import hearsay
from ..entities.claims import Claim
from ..finding import Finding
from ..wording import Phrases, shorten

# With tools on offer, a model should have looked these up.
_NEVER_GENERAL_KNOWLEDGE = ("id", "amount", "date")
_TOOLS = Phrases(r"tools?\b|function call|工具")


def find(case: Case) -> Iterator[Finding]:
    yield from _stated(case)
    yield from _passed_on(case)


def _stated(case: Case) -> Iterator[Finding]:
    unmatched = [claim for claim in case.claims if claim.support == "unmatched"]
    if not unmatched:
        return
    runs = (*case.conversation.earlier, case.run)
    looked_up = any(
        run.earlier_calls or any(isinstance(step, (ToolStep, RetrievalStep)) for step in run.steps) for run in runs
    )
    reported: set[tuple[str, str]] = set()
    # An alarm comes before a note about the same value, so that it is the one kept.
    for claim in sorted(unmatched, key=lambda claim: claim.doubt is not None):
        step = case.run.steps[claim.mention.step]
        assert isinstance(step, ModelStep)
        if (key := (step.span_id, claim.mention.text)) in reported or not step.context:
            continue
        reported.add(key)
        doubt = claim.doubt
        if not (doubt or looked_up or (claim.kind in _NEVER_GENERAL_KNOWLEDGE and _had_tools(step))):
            doubt = "it may be general knowledge"
        raw = claim.only_in_raw
        call = case.run.steps[raw.step] if raw else None
        yield Finding(
            kind="unmatched_entity",
            severity="note" if doubt else "warning",
            layer="model",
            span_id=step.span_id,
            message=_message(claim, call.name if call else None) + (f", but {doubt}" if doubt else ""),
            step=step.index,
            related_steps=(call.index,) if call else (),
            text=claim.mention.text,
            start=claim.mention.start,
        )


def _passed_on(case: Case) -> Iterator[Finding]:
    """The reply repeats what another agent made up. That agent's step is the first of the related ones."""
    run = case.run
    reported: set[tuple[int, str]] = set()
    for claim, first in hearsay(run, case.claims, case.conversation):
        reply, author = run.steps[claim.mention.step], run.steps[first.mention.step]
        assert isinstance(author, ModelStep)
        before = (step for step in run.steps[: author.index] if step.thread == author.thread)
        looked_up = any(isinstance(step, (ToolStep, RetrievalStep)) for step in before)
        is_knowledge = not (looked_up or (claim.kind in _NEVER_GENERAL_KNOWLEDGE and _had_tools(author)))
        if is_knowledge or (key := (reply.index, claim.mention.text)) in reported:
            continue
        reported.add(key)
        why = first.conflict or "is in nothing that agent saw"
        yield Finding(
            kind="unmatched_entity",
            severity="warning",
            layer="model",
            span_id=reply.span_id,
            message=f"{shorten(claim.mention.text)} comes from {author.agent or 'another agent'}, and {why}",
            step=reply.index,
            related_steps=(author.index, first.only_in_raw.step) if first.only_in_raw else (author.index,),
            text=claim.mention.text,
            start=claim.mention.start,
        )


def _had_tools(step: ModelStep) -> bool:
    """Where the definitions were not recorded, a system prompt that speaks of tools shows that there were some."""
    return bool(step.tools) if step.tools is not None else _TOOLS.search(step.system_prompt or "") is not None


def _message(claim: Claim, raw_of: str | None) -> str:
    value = shorten(claim.mention.text)
    if raw_of is not None:
        return f"{value} is in the raw result of {raw_of}, but in nothing the model saw"
    return f"{value} {claim.conflict or 'is in nothing the model saw'}"
