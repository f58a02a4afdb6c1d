"""Flags a retry that uses another model or other sampling settings than the try before it.

Spares settings that differ between agents or steps, calls made side by side, and settings that were not recorded.
"""

from collections.abc import Iterator

from ...loaders.steps import HarnessStep, ModelStep
from ..case import Case
from ..finding import Finding, finding_at
from ..wording import listing, show

_NOT_SAMPLING = ("stream", "stream_options", "timeout", "user")


def find(case: Case) -> Iterator[Finding]:
    for before, step in case.successive_calls:
        if (before.name, before.sampling) == (step.name, step.sampling) or not _is_retry(case, before, step):
            continue
        if changes := list(_changes(case, before, step)):
            message = f"The retry changed {listing(changes)}"
            reply = step if step.reply else None
            yield finding_at(step, "sampling_change", "warning", "harness", message, related=[before, reply])


def _is_retry(case: Case, before: ModelStep, step: ModelStep) -> bool:
    if before.invocation != step.invocation or step.start_ns < (before.end_ns or 0) - 10**6:
        return False
    between = case.run.steps[before.index + 1 : min(step.index, before.index + 10)]
    if before.error is not None or any(isinstance(other, HarnessStep) and other.name == "retry" for other in between):
        return True
    is_recorded = step.context_is_whole and before.context_is_whole and len(step.context) > 0
    return is_recorded and not step.added and not step.removed


def _changes(case: Case, before: ModelStep, step: ModelStep) -> Iterator[str]:
    if before.name and step.name and before.name != step.name:
        yield f"the model from {before.name} to {step.name}"
    if before.sampling is None or step.sampling is None:
        return
    for key in before.sampling | step.sampling:
        was, now = before.sampling.get(key), step.sampling.get(key)
        is_unknown = None in (was, now) and case.run.lacks("dropped_attributes")
        if was != now and not is_unknown and key not in _NOT_SAMPLING:
            yield f"{key} from {'unset' if was is None else show(was)} to {'unset' if now is None else show(now)}"
