"""Which of a model call's requests have an answer."""

from collections import Counter

from ..loaders.messages import ToolRequest
from ..loaders.runs import Run
from ..loaders.steps import ModelStep, ToolStep

_REACH = 200  # steps after the request in which its call is looked for


def unanswered_requests(run: Run, step: ModelStep) -> list[ToolRequest]:
    """The requests for which the run has neither a finished span nor a result."""
    if step.output is None or not step.output.requests:
        return []
    following = run.steps[step.index + 1 : step.index + 1 + _REACH + len(step.output.requests)]
    answers = [
        other
        for other in following
        if isinstance(other, ToolStep) and other.requested_at in (step.index, None) and came_back(other)
    ]
    ids = {answer.call_id for answer in answers}
    spare = Counter(answer.name for answer in answers)
    unanswered: list[ToolRequest] = []
    # Those whose answer is certain go first, so that what is left over is what never came.
    for request in sorted(step.output.requests, key=lambda each: not _has_answer(each, ids, answers)):
        if spare[request.name]:
            spare[request.name] -= 1
        else:
            unanswered.append(request)
    return unanswered


def came_back(step: ToolStep) -> bool:
    return step.result is not None or step.error is not None or (step.has_span and step.end_ns is not None)


def _has_answer(request: ToolRequest, ids: set[str | None], answers: list[ToolStep]) -> bool:
    if request.call_id and request.call_id in ids:
        return True
    return any(answer.name == request.name and answer.arguments == request.arguments for answer in answers)
