"""Flags a call that takes too long, a long gap between steps, and a live run that has gone silent.

Spares a parent whose children are busy, a wait that may be for a person, and a model whose output explains its time.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from ...loaders.messages import ToolRequest
from ...loaders.runs import Run
from ...loaders.steps import HarnessStep, ModelStep, Step, ToolStep, UserStep
from ..case import Case
from ..effects import effect_of
from ..finding import Finding, Layer, Severity, finding_at
from ..names import words_of
from ..settings import AnalysisSettings
from ..unanswered import unanswered_requests
from ..wording import seconds, show_call

_SLOWEST_TOKENS_PER_SECOND = 10
_WAITING_WORDS = frozenset({"ask", "approval", "approve", "confirm", "confirmation", "human", "clarify", "elicit",
                            "permission", "question", "interrupt", "sleep", "wait"})  # fmt: skip


def find(case: Case) -> Iterator[Finding]:
    run, settings = case.run, case.settings
    shortest = min([settings.stall_after, *settings.stall_after_by_name.values()]) * 1e9
    if run.has_times and run.end_ns - run.start_ns > shortest:
        yield from _slow_calls(case)
        yield from _gaps(case)
    if run.status == "incomplete" and (pending := _pending(run)):
        message = f"{show_call(pending[1].name, pending[1].arguments)} was asked for, and the recording ends there"
        yield finding_at(pending[0], "stall", "note", "tool", message)
    elif run.status == "running" and case.silent_ns and case.silent_ns > silence_allowed_ns(run, settings):
        yield from _silence(case)


def silence_allowed_ns(run: Run, settings: AnalysisSettings) -> int:
    """How long an unfinished run may be silent: the limit of the call that it is waiting for."""
    if running := _running_tool(run):
        return _limit(settings, running.name)
    pending = _pending(run)
    return _limit(settings, pending[1].name if pending else run.model_steps[-1].name if run.model_steps else "")


def _limit(settings: AnalysisSettings, name: str) -> int:
    return int(settings.stall_after_by_name.get(name, settings.stall_after) * 1e9)


def _may_wait(run: Run, name: str) -> bool:
    """A session log's times include the waits for the user's approval."""
    words = words_of(name)
    return run.lacks("derived_times") or not _WAITING_WORDS.isdisjoint(words) or words[-2:] == ("user", "input")


def _is_timed(step: Step) -> bool:
    return not isinstance(step, (UserStep, HarnessStep)) and (not isinstance(step, ToolStep) or step.has_span)


def _slow_calls(case: Case) -> Iterator[Finding]:
    run = case.run
    places = {node.span.span_id: place for place, node in enumerate(run.tree)}
    for step in filter(_is_timed, run.steps):
        took, limit = (step.end_ns or step.start_ns) - step.start_ns, _limit(case.settings, step.name)
        if took <= limit:
            continue
        if isinstance(step, ModelStep):
            tokens = max(step.usage.output_tokens or 0, step.usage.reasoning_tokens)
            explained = tokens >= _SLOWEST_TOKENS_PER_SECOND * took / 1e9
            message = f"{step.name or 'The model'} took {seconds(took)}" + (
                f" to write {tokens:,} tokens" * bool(tokens)
            )
            yield finding_at(step, "stall", "note" if explained else "warning", "model", message)
        elif not _has_busy_children(run, places.get(step.span_id), limit):
            name = show_call(step.name, step.arguments) if isinstance(step, ToolStep) else step.name
            if _may_wait(run, step.name):
                yield finding_at(
                    step, "stall", "note", "tool", f"{name} took {seconds(took)}, maybe waiting for the user"
                )
            else:
                yield finding_at(step, "stall", "warning", "tool", f"{name} took {seconds(took)}")


def _has_busy_children(run: Run, place: int | None, limit: int) -> bool:
    """Steps inside it are judged for themselves. Other spans count if they leave no long silence."""
    if place is None:
        return False
    edges: list[int] = []
    for inner in range(place, len(run.tree)):
        node = run.tree[inner]
        if inner > place and node.depth <= run.tree[place].depth:
            break
        if inner > place and node.role in ("model", "tool", "retrieval"):
            return True
        edges += (node.span.start_ns, node.span.end_ns or node.span.start_ns)
    return all(later - earlier <= limit for earlier, later in pairwise(sorted(edges)))


def _gaps(case: Case) -> Iterator[Finding]:
    run = case.run
    edges = sorted(time for span in run.spans.values() for time in (span.start_ns, span.end_ns) if time)
    agents = {step.span_id for step in run.tool_steps if step.has_span} & {s.parent_id for s in run.spans.values()}
    last: Step | None = None
    busy_until = 0
    for step in run.steps:
        if isinstance(step, UserStep):
            last = None
        elif _is_timed(step):
            if last and (gap := _gap(case, last, step, edges, busy_until)):
                yield gap
            # A tool that runs an agent covers that agent's gaps without filling them.
            runs_an_agent = step.span_id in agents and _next_starts_within(run, step)
            end = step.start_ns if runs_an_agent else step.end_ns or run.end_ns
            if end >= busy_until or last is None:
                last, busy_until = step, max(end, busy_until)


def _next_starts_within(run: Run, step: Step) -> bool:
    following = run.steps[step.index + 1 : step.index + 3]
    return any(other.invocation != step.invocation and other.start_ns < (step.end_ns or 0) for other in following)


def _gap(case: Case, last: Step, step: Step, edges: list[int], since: int) -> Finding | None:
    run = case.run
    untimed = (other for other in run.steps[last.index + 1 : step.index] if isinstance(other, ToolStep))
    tool = next((other for other in untimed if not other.has_span), None)
    limit = _limit(case.settings, tool.name if tool else step.name)
    if step.start_ns - since <= limit or (isinstance(last, ModelStep) and last.reply):
        return None
    inside = edges[bisect_left(edges, since) : bisect_right(edges, step.start_ns)]
    if all(later - earlier <= limit for earlier, later in pairwise([since, *inside, step.start_ns])):
        return None
    length = seconds(step.start_ns - since)
    if tool:
        message = f"{length} passed between the request for {show_call(tool.name, tool.arguments)} and its result"
        return finding_at(tool, "stall", "note" if _may_wait(run, tool.name) else "warning", "tool", message)
    layer: Layer = "model" if isinstance(step, ModelStep) else "tool"
    may_be_approval = isinstance(step, ToolStep) and effect_of(step.name, step.arguments) != "read"
    # With no content, a model call that ended a turn cannot be told from one that did not.
    ended_turn = (
        isinstance(last, ModelStep) and isinstance(step, ModelStep) and last.finish != "tool_call" and not last.error
    )
    if may_be_approval or ended_turn or _may_wait(run, last.name) or step.invocation != last.invocation:
        message = f"Nothing happened for {length} before {step.name}, maybe a wait for the user"
        return finding_at(step, "stall", "note", layer, message, related=[last])
    return finding_at(
        step, "stall", "warning", layer, f"Nothing happened for {length} before {step.name}", related=[last]
    )


def _pending(run: Run) -> tuple[ModelStep, ToolRequest] | None:
    """A call that the latest model step asked for, and that has not come back."""
    if not run.model_steps or run.model_steps[-1].reply:
        return None
    requests = unanswered_requests(run, run.model_steps[-1])
    return (run.model_steps[-1], requests[0]) if requests else None


def _running_tool(run: Run) -> ToolStep | None:
    """One that was announced and has not ended. If a model has been called since, the run is not waiting for it."""
    since = run.steps[run.model_steps[-1].index :] if run.model_steps else run.steps
    tools = (step for step in reversed(since) if isinstance(step, ToolStep))
    return next((step for step in tools if step.has_span and step.end_ns is None), None)


def _silence(case: Case) -> Iterator[Finding]:
    """The message holds the limit and not the time so far, so that it stays the same while the silence lasts."""
    run = case.run
    last, silent = run.steps[-1], f"over {seconds(silence_allowed_ns(run, case.settings))}"
    severity: Severity
    if running := _running_tool(run):
        severity = "note" if _may_wait(run, running.name) else "warning"
        message = f"{show_call(running.name, running.arguments)} has been running for {silent}"
        yield finding_at(running, "stall", severity, "tool", message)
    elif pending := _pending(run):
        step, request = pending
        severity = "note" if _may_wait(run, request.name) else "warning"
        message = f"{show_call(request.name, request.arguments)} was asked for {silent} ago and has not come back"
        if run.lacks("no_tool_spans"):
            message += ", or the model call after it has not"
        finding = finding_at(step, "stall", severity, "tool", message)
        yield replace(finding, tool=request.name)
    elif isinstance(last, ModelStep) and (last.reply or (last.finish == "stop" and not last.handoff)):
        yield finding_at(
            last, "stall", "note", "model", f"Silent for {silent} since the reply, maybe waiting for the user"
        )
    else:
        severity = "note" if run.lacks("derived_times") else "warning"
        after = "the user's message" if isinstance(last, UserStep) else last.name
        layer: Layer = "tool" if isinstance(last, ModelStep) and last.finish == "tool_call" else "model"
        yield finding_at(last, "stall", severity, layer, f"No {layer} call has come back for {silent} since {after}")
