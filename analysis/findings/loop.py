"""Flags a call or a short cycle of calls that keeps coming with the same arguments and result, and a repeated reply.

Spares paging, polling whose result moves, a test run again after new work, and a result lost from the context.
"""

from collections.abc import Iterator

from ...loaders.steps import ModelStep
from ...loaders.values import Json
from ..calls import Call
from ..case import Case
from ..finding import Finding, finding_at
from ..repetition import Loop, find_loops
from ..wording import listing, quote

_SHORTEST_REPLY = 12  # characters; "Done." can rightly answer one request after another


def find(case: Case) -> Iterator[Finding]:
    yield from _repeated_calls(case)
    yield from _repeated_replies(case)


def _repeated_calls(case: Case) -> Iterator[Finding]:
    repeats, window = case.settings.loop_repeats, case.settings.loop_window
    if len(case.calls) < repeats or len(case.calls) - len({call.key for call in case.calls}) < repeats - 1:
        return
    explained = {step for each in case.findings if each.kind == "context_drop" for step in each.related_steps}
    by_invocation: dict[int, list[Call]] = {}
    for call in case.calls:
        if call.step.index not in explained:
            by_invocation.setdefault(call.step.invocation, []).append(call)
    for calls in by_invocation.values():
        for loop in find_loops(((call.name, call.arguments, _outcome(call)) for call in calls), repeats, window):
            yield _finding(loop, calls, repeats)


def _outcome(call: Call) -> Json:
    """A result that was not recorded equals no other, since it may have been moving."""
    if call.text is None:
        return f"unrecorded {call.step.index}" if call.error is None else call.error
    return call.value


def _finding(loop: Loop, calls: list[Call], repeats: int) -> Finding:
    first, count = calls[loop.repeats[0]], len(loop.repeats)
    cycle = list({calls[place].key: calls[place].name for place in loop.calls}.values())
    outcome = "result" if first.error is None else "error"
    if len(cycle) > 1:
        message = f"The model went round {listing(cycle)} {count} times with the same arguments and results"
    else:
        message = f"{first} was called {count} times with the same {outcome}"
    wrote = first.effect == "write" and first.succeeded and not first.is_shell
    if loop.moved_on and not wrote:
        message += " before it changed"
    elif wrote:
        message += ", and each call changes something"
    severity = "error" if wrote else "note" if loop.moved_on else "warning"
    # The finding stays on the call that made it a loop, however long the loop goes on.
    step = calls[loop.repeats[min(repeats, count) - 1]].step
    return finding_at(step, "loop", severity, "model", message, related=(calls[place].step for place in loop.calls))


def _repeated_replies(case: Case) -> Iterator[Finding]:
    repeats = case.settings.loop_repeats
    earlier = [run.answer for run in case.conversation.earlier[-(repeats - 1) :]]
    streaks: dict[int, list[ModelStep]] = {}
    finished: list[list[ModelStep]] = []
    for step in case.run.model_steps:
        if step.reply:
            streak = streaks.get(step.thread)
            if streak and streak[-1].reply == step.reply and not _did_new_work(case, streak[-1], step):
                streak.append(step)
            else:
                finished.append([step])
                streaks[step.thread] = finished[-1]
    for place, streak in enumerate(finished):
        reply = streak[0].reply or ""
        carried = len(earlier) if place == 0 and not case.calls and set(earlier) == {reply} else 0
        if len(streak) + carried >= repeats and len(reply) >= _SHORTEST_REPLY:
            message = f"The model gave the same reply {len(streak) + carried} times: {quote(reply)}"
            yield finding_at(streak[max(repeats - carried, 1) - 1], "loop", "warning", "model", message, related=streak)


def _did_new_work(case: Case, reply: ModelStep, next_reply: ModelStep) -> bool:
    """One confirmation can rightly follow each of several changes."""
    between = (case.call_at(index) for index in range(reply.index + 1, next_reply.index))
    return any(call and call.succeeded and call.effect != "read" for call in between)
