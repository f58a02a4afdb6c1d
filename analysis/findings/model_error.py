"""Flags a model call that failed, such as on a rate limit, a context overflow or a timeout.

Spares, as a note, a failure after which a retry succeeded or may yet, and a call that the user stopped.
"""

from collections.abc import Iterator

from ...loaders.steps import ModelStep
from ..case import Case
from ..finding import Finding, finding_at
from ..outcomes import gist_of, is_denial
from ..wording import quote


def find(case: Case) -> Iterator[Finding]:
    streaks: dict[int, list[ModelStep]] = {}
    for step in case.run.model_steps:
        if step.error is not None and not _was_stopped(step.error):
            streaks.setdefault(step.invocation, []).append(step)
        elif step.error is None and streaks:
            # A harness may start the agent afresh, so a retry need not be in the invocation that failed.
            key = step.invocation if step.invocation in streaks else _restarted(case, streaks, step)
            if key is not None:
                yield _finding(streaks.pop(key), ", and a retry succeeded", step)
    for streak in streaks.values():
        may_retry = case.run.status == "running" and streak[-1] is case.run.steps[-1]
        yield _finding(streak, ", and no retry has come back yet" if may_retry else "", None)


def _was_stopped(error: str) -> bool:
    return is_denial(error) or "KeyboardInterrupt" in error


def _restarted(case: Case, streaks: dict[int, list[ModelStep]], step: ModelStep) -> int | None:
    key, streak = next(reversed(streaks.items()))
    failed = streak[-1]
    between = case.run.steps[failed.index + 1 : min(step.index, failed.index + 10)]
    is_next = step.index - failed.index < 10 and not any(other.kind == "user" for other in between)
    return key if is_next and failed.agent == step.agent and step.start_ns >= (failed.end_ns or 0) - 10**6 else None


def _finding(streak: list[ModelStep], outcome: str, retry: ModelStep | None) -> Finding:
    first = streak[0]
    message = f"{first.name or 'The model call'} failed" + f" {len(streak)} times" * (len(streak) > 1)
    if gist := gist_of(streak[-1].error or ""):
        message += f" with {quote(gist, 80)}"
    severity = "note" if outcome else "error"
    return finding_at(first, "model_error", severity, "model", message + outcome, related=[*streak, retry])
