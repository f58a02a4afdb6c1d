"""Flags an instruction, user fact or tool result that left the context, and that the model then asked for, fetched
again or went against. Spares what the recorder dropped; trimming or compaction with no such sequel is a note.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from ...loaders.messages import Message
from ...loaders.steps import HarnessStep, ModelStep, UserStep
from ..case import Case
from ..finding import Finding, finding_at
from ..plurals import counted
from ..sequels import sequel_of
from ..wording import Phrases

_ASKS_FOR_FRESH = Phrases(r"again|re-?(?:check|read|fresh|load)|double.check|latest|still|now\b|再|重新|最新|现在")
_REACH = 10  # model calls after a drop in which its sequel is looked for


def find(case: Case) -> Iterator[Finding]:
    drops = [step for step in case.run.model_steps if step.removed and _lost(step)]
    alarms = {finding.step: finding for finding in _fetched_again(case, drops)}
    explained: set[int] = set()
    for step, lost, is_own in [*_lost_since_last_turn(case), *((step, _lost(step), True) for step in drops)]:
        if step.index in alarms:
            continue
        later = [step, *case.models_in_thread_after(step, _REACH)]
        sequel = sequel_of(case, lost, [other for other in later if other.index not in explained], is_own)
        if sequel:
            explained.add(sequel.step.index)
            other_run = None if is_own else case.conversation.earlier[-1].id
            alarms[step.index] = finding_at(
                step, "context_drop", "warning", "harness", sequel.message, related=[sequel.step], related_run=other_run
            )
    yield from alarms.values()
    if not alarms:
        yield from _notes(case, drops)


def _lost(step: ModelStep) -> list[Message]:
    """The model's own words are no loss, and nor is a message that was only rewritten to say more."""
    kept = [message.text for message in step.added[:20]]
    return [
        message
        for message in step.removed
        if message.role != "assistant" and message.text and not any(message.text in text for text in kept)
    ]


def _lost_since_last_turn(case: Case) -> Iterator[tuple[ModelStep, list[Message], bool]]:
    if not case.conversation.earlier or not case.run.model_steps:
        return
    first = case.run.model_steps[0]
    theirs = (step for step in reversed(case.conversation.earlier[-1].model_steps) if step.agent == first.agent)
    if (last := next(theirs, None)) and first.context_is_whole and last.context_is_whole:
        kept = {message.text for message in first.context}
        if lost := [message for message in last.context if message.role == "user" and message.text not in kept]:
            yield first, lost, False


def _fetched_again(case: Case, drops: list[ModelStep]) -> Iterator[Finding]:
    """One finding for each result, on the first request that lacks it."""
    if not drops:
        return
    found: dict[tuple[str, str], tuple[ModelStep, str, list[int]]] = {}
    for earlier, later in case.repeats:
        before, call = case.history[earlier], case.history[later]
        text, asked_at = before.step.injected, call.step.requested_at
        if not text or asked_at is None or call.effect == "write" or not call.has_result_of(before):
            continue
        end = bisect_right(drops, asked_at, key=lambda step: step.index)
        nearby = (step for step in drops[max(end - _REACH, 0) : end] if step.index > before.step.index)
        drop = next((step for step in nearby if step.thread == call.step.thread and _holds(step.removed, text)), None)
        asker = case.run.steps[asked_at]
        if not drop or not isinstance(asker, ModelStep) or not asker.context_is_whole or _holds(asker.context, text):
            continue
        said = (step.text for step in case.run.steps[max(drop.index - 2, 0) : asked_at] if isinstance(step, UserStep))
        if not any(map(_ASKS_FOR_FRESH.search, said)) or before.step.invocation == call.step.invocation:
            found.setdefault(call.key, (drop, str(call), []))[2].append(call.step.index)
    by_drop: dict[int, tuple[ModelStep, str, list[int]]] = {}
    for drop, name, steps in found.values():
        by_drop.setdefault(drop.index, (drop, name, []))[2].extend(steps)
    for drop, name, steps in by_drop.values():
        message = f"The result of {name} left the context, and the model had to fetch it again"
        related = [case.run.steps[index] for index in steps]
        yield finding_at(drop, "context_drop", "warning", "harness", message, related=related)


def _holds(messages: Sequence[Message], text: str) -> bool:
    return any(message.role != "assistant" and text in message.text for message in messages)


def _notes(case: Case, drops: list[ModelStep]) -> Iterator[Finding]:
    """A sliding window trims at every call, so each thread gets one note."""
    threads: dict[int, list[ModelStep]] = {}
    for step in drops:
        if any(message.role != "system" for message in _lost(step)):
            threads.setdefault(step.thread, []).append(step)
    for steps in threads.values():
        count = counted(sum(len(step.removed) for step in steps), "message")
        message = f"{count} left the context, with no sign that the model missed anything"
        yield finding_at(steps[0], "context_drop", "note", "harness", message, related=steps[:50])
    compacted = (step for step in case.run.steps if isinstance(step, HarnessStep) and step.name == "compaction")
    if not threads and (first := next(compacted, None)):
        yield finding_at(first, "context_drop", "note", "harness", "The context was compacted")
