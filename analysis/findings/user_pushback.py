"""Flags a user who says that a reply was wrong, in this turn or the next, or who objects where another finding agrees.

Spares, as notes, doubt, and any other correcting, rephrasing, giving up or asking for a person.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from ..case import Case
from ..finding import Finding, finding_at
from ..reactions import Mood
from ..wording import quote

_WORDING: dict[Mood, str] = {
    "wrong": "says that {} was wrong",
    "repeats": "has to repeat something after {}",
    "corrects": "corrects {}",
    "gives_up": "gives up after {}",
    "wants_person": "asks for a person after {}",
    "doubts": "doubts {}",
    "rephrases": "asks the same again after {}",
}


def find(case: Case) -> Iterator[Finding]:
    if not case.reactions:
        return
    steps = case.run.steps
    alarms = sorted({each.step for each in case.findings if each.is_alarm and each.step is not None})
    turns = [step.index for step in case.run.user_steps]
    # A read that gives another value right after the user's turn bears out even a doubt.
    rereads = {
        bisect_right(turns, each.step or 0): each for each in case.findings if each.kind == "inconsistent_result"
    }
    for reaction in case.reactions:
        reply, support = reaction.reply, []
        if reply:
            turn = bisect_right(turns, reply.index)
            support = alarms[bisect_left(alarms, turns[turn - 1] if turn else 0) : bisect_right(alarms, reply.index)]
        is_supported = bool(support) and reaction.objects
        if reaction.user and (reread := rereads.get(bisect_right(turns, reaction.user.index))):
            support, is_supported = [*support, reread.step or 0], True
        if reaction.user:
            opening = "The user " + _WORDING[reaction.mood].format("the reply" if reply else "the last turn's reply")
        else:
            opening = "In the next turn, the user " + _WORDING[reaction.mood].format("this reply")
        if step := reaction.user or reply:
            yield finding_at(
                step,
                "user_pushback",
                "warning" if reaction.mood == "wrong" or is_supported else "note",
                None,
                f"{opening}: {quote(reaction.words, 80)}",
                related=[reply, *(steps[index] for index in support)],
                related_run=reaction.other_run,
            )
