"""Moving within the open run: by step, by finding, by turn and by match."""

import re
from functools import partial

from ...analysis.plurals import counted
from ...loaders.steps import UserStep
from ...report.labels import worst
from ...report.step_search import entries_matching
from ..prompt import Prompt
lazy from .screen import ExplorerScreen


def by_step(screen: ExplorerScreen, direction: int) -> None:
    """In time order, which is not the tree's where agents work side by side."""
    run = screen.run
    if run.story is None or (here := run.tree.current) is None:
        return
    if run.tree.pattern:
        _by_match(screen, direction)
        return
    if here.step:
        entry = run.story.of_step.get(here.step.index + direction)
    else:
        entry = run.nearest(sorted(entry.index for entry in run.story.of_step.values()), direction)
    if entry is None:
        screen.say(f"This is the {'last' if direction > 0 else 'first'} step.")
    else:
        run.visit(entry)


def by_finding(screen: ExplorerScreen, direction: int) -> None:
    """Round and round the alarms, or the notes where there are no alarms."""
    run = screen.run
    if run.story is None or not (findings := run.story.findings):
        screen.say("This run has no finding.")
        return
    stops = sorted([index for index, some in findings.items() if any(one.is_alarm for one in some)] or findings)
    entry = run.nearest(stops, direction) or run.story.entries[stops[0 if direction > 0 else -1]]
    run.visit(entry, finding=worst(findings[entry.index]))


def by_turn(screen: ExplorerScreen, direction: int) -> None:
    """Through this run's turns, and then into the conversation's other runs."""
    run = screen.run
    if (story := run.story) is None:
        return
    turns = sorted(entry.index for entry in story.of_step.values() if isinstance(entry.step, UserStep))
    conversation = story.diagnosis.conversation
    others = conversation.later[:1] if direction > 0 else conversation.earlier[-1:]
    if len(turns) > 1 and (entry := run.nearest(turns, direction)):
        run.visit(entry)
    elif others:
        screen.go_to(others[0].id)
    else:
        screen.say(f"There is no {'later' if direction > 0 else 'earlier'} turn.")


def ask_what_to_find(screen: ExplorerScreen) -> None:
    screen.ask(Prompt("/", partial(_find, screen), example="text to find in this run's steps"))


def _find(screen: ExplorerScreen, text: str) -> None:
    run = screen.run
    if not text or (story := run.story) is None:
        run.search(None)
        return
    pattern = re.compile(re.escape(text), re.IGNORECASE)

    def show(matches: list[int]) -> None:
        if run.story is not story or not matches:
            run.search(None)
            screen.say(f"“{text}” is in no step of this run.")
            return
        run.search(pattern, matches)
        run.visit(story.entries[matches[0]])
        keys = screen.shell.keymap.caption
        screen.say(f"“{text}” is in {counted(len(matches), 'step')}. {keys('next_step')} goes to the next match.")

    screen.errands.submit(partial(entries_matching, story, pattern), show)


def _by_match(screen: ExplorerScreen, direction: int) -> None:
    run = screen.run
    if run.story and run.matches and not run.detail.to_match(direction):
        first = run.matches[0 if direction > 0 else -1]
        run.visit(run.nearest(run.matches, direction) or run.story.entries[first])
