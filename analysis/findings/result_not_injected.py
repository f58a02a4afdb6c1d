"""Flags a result that the model asked for and that reached none of its later requests.

Spares a call after which the agent's work ended, and a failed try that the harness made again by itself.
"""

from collections.abc import Iterator

from ..case import Case
from ..finding import Finding, finding_at
from ..unanswered import came_back


def find(case: Case) -> Iterator[Finding]:
    lost = [call for call in case.calls if call.step.delivery == "never" and came_back(call.step)]
    if not lost:
        return
    delivered = {(call.step.requested_at, call.key) for call in case.calls if call.step.injected is not None}
    for call in lost:
        step = call.step
        following = case.models_after(step, 1)
        if step.requested_at is None or not following or (step.requested_at, call.key) in delivered:
            continue
        what = "returned a result" if call.error is None else "failed with an error"
        again = [other.step for other in case.calls_beside(step) if other.key == call.key] if len(lost) < 100 else []
        yield finding_at(
            step,
            "result_not_injected",
            "warning",
            "harness",
            f"{call} {what} that the model was never given",
            related=[following[0], case.reply_after(step), *again[:10]],
        )
