"""Likely causes: findings chained back to the earliest span that explains them, and ranked."""

from collections.abc import Sequence

from ..loaders.steps import ModelStep
from .case import Case
from .conversation import Conversation
from .finding import SEVERITY_RANK, Finding, Hypothesis
from .findings.inconsistent_result import changes_in
from .wording import listing

_GUESSWORK = ("unmatched_entity", "loop", "repeated_write", "user_pushback")
# What each kind can lead to. The more direct its evidence, the higher it stands.
_LEADS_TO: dict[str, tuple[str, ...]] = {
    "reference_mismatch": ("inconsistent_result", "user_pushback"),
    "truncation": _GUESSWORK,
    "result_not_injected": (*_GUESSWORK, "swallowed_error"),
    "context_drop": _GUESSWORK,
    "empty_result": _GUESSWORK,
    "schema_drift": (*_GUESSWORK, "empty_result"),
    "inconsistent_result": ("user_pushback",),
    "token_spike": ("model_error", "cut_output"),
    "swallowed_error": ("unmatched_entity", "user_pushback"),
    "unrun_tool": ("unmatched_entity", "user_pushback"),
    "model_error": ("sampling_change", "user_pushback"),
    "cut_output": ("user_pushback",),
    "repeated_write": ("user_pushback",),
    "loop": ("stall", "token_spike", "user_pushback"),
    "stall": ("user_pushback",),
    "sampling_change": ("unmatched_entity", "user_pushback"),
    "unmatched_entity": ("unmatched_entity", "user_pushback"),
}
_STANDING = {kind: place for place, kind in enumerate(_LEADS_TO)}
_SEQUELS = {
    "loop": "The model then went into a loop.",
    "repeated_write": "The model then made the same change twice.",
    "model_error": "The call failed.",
    "user_pushback": "The user objected.",
}


def likely_causes(case: Case, findings: Sequence[Finding]) -> tuple[Hypothesis, ...]:
    """`findings` are in time order. Notes play no part, and pushback alone names no cause."""
    alarms = [place for place, finding in enumerate(findings) if finding.is_alarm]
    if not alarms:
        return ()
    chains = _chains(findings, alarms)
    chains.sort(key=lambda chain: _rank([findings[place] for place in chain]))
    causes = [_hypothesis(case, findings, chain) for chain in chains]
    return tuple(cause for cause in causes if cause)


def _chains(findings: Sequence[Finding], alarms: list[int]) -> list[list[int]]:
    """Causes go first, so that each finding can join the earliest cause whose evidence it shares."""
    chains: list[list[int]] = []
    open_to: dict[tuple[int | None, str], int] = {}  # by step and by the kind that may follow from it
    for place in sorted(alarms, key=lambda place: _STANDING.get(findings[place].kind, len(_STANDING))):
        finding = findings[place]
        steps = (finding.step, *finding.related_steps)
        chain = min((open_to[key] for step in steps if (key := (step, finding.kind)) in open_to), default=len(chains))
        if chain == len(chains):
            chains.append([])
        chains[chain].append(place)
        for step in steps:
            for kind in _LEADS_TO.get(finding.kind, ()):
                open_to.setdefault((step, kind), chain)
    return chains


def _rank(chain: list[Finding]) -> tuple[int, int, int]:
    """The cause of the most kinds of trouble, then the gravest, then the most direct. Ties stay in time order."""
    gravest = max(SEVERITY_RANK[finding.severity] for finding in chain)
    return -len({finding.kind for finding in chain}), -gravest, _STANDING.get(chain[0].kind, len(_STANDING))


def _hypothesis(case: Case, findings: Sequence[Finding], chain: list[int]) -> Hypothesis | None:
    cause, *rest = (findings[place] for place in chain)
    if cause.layer is None:
        return _from_next_turn(case, cause, chain)
    opening = cause.message if cause.message.endswith(('."', '?"', '!"', '。"', '？"')) else f"{cause.message}."
    invented = list(dict.fromkeys(each.text for each in (cause, *rest) if each.text))
    stated = f"stated {listing(invented)}, which nothing it saw supports"
    if author := _made_up_by(case, cause):
        who = f"The agent {author.agent}" if author.agent else "An agent"
        opening = f"{who} {stated}, and the reply passed that on."
    elif len(invented) > (cause.kind == "unmatched_entity"):
        opening = f"The model {stated}." if cause.kind == "unmatched_entity" else f"{opening} The model then {stated}."
    sequels = dict.fromkeys(_SEQUELS[each.kind] for each in rest if each.kind in _SEQUELS)
    span_id, step = (author.span_id, author.index) if author else (cause.span_id, cause.step)
    # Of two results that disagree, the one that the user objected to is the earlier.
    if cause.kind == "inconsistent_result" and rest and cause.related_steps:
        step = cause.related_steps[0]
        span_id = case.run.steps[step].span_id
    summary = " ".join([opening, *sequels])
    return Hypothesis(layer=cause.layer, span_id=span_id, summary=summary, step=step, explains=tuple(chain))


def _made_up_by(case: Case, cause: Finding) -> ModelStep | None:
    """The hand-off that first had a value, if the reply only repeats it."""
    step = case.run.steps[cause.related_steps[0]] if cause.kind == "unmatched_entity" and cause.related_steps else None
    return step if isinstance(step, ModelStep) else None


def _from_next_turn(case: Case, pushback: Finding, chain: list[int]) -> Hypothesis | None:
    """When the user objects, the agent often reads again, and that shows which of this turn's results was off."""
    if not case.conversation.later or pushback.related_run != case.conversation.later[0].id:
        return None
    for change in changes_in(Case(case.conversation.later[0], case.options, Conversation(earlier=(case.run,)))):
        if change.before.run_id == case.run.id:
            (was, now), step = change.describe(), change.before.step
            summary = f"{change.before} gave {was} here. The user objected, and in the next turn it gave {now}."
            return Hypothesis(
                layer="tool", span_id=step.span_id, summary=summary, step=step.index, explains=(chain[0],)
            )
    return None
