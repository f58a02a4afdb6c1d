"""A run from the outside: its name, the question that it was given and the answer that it gave."""

from functools import cached_property

from ..conventions import ends
from ..messages import Message
from ..payloads import opens_a_container
from ..steps import ModelStep, Step
from .activity import Activity
from .tree import PLACEHOLDER_NAME, Row
from .turns import Turns

_OUTER_SPANS = 3
_PLAIN_QUESTION = 120  # characters; a template adds more


class Outline:
    def __init__(self, rows: list[Row], activity: Activity) -> None:
        self._rows, self._activity = rows, activity
        self._calls = [act for act in activity.models if act.setting.tool_row is None] or activity.models

    def name(self, steps: tuple[Step, ...], service: str | None) -> str:
        """The agent's name or, where several work side by side, that of what they are part of."""
        workers = dict.fromkeys(act.reading.agent or act.setting.agent for act in self._calls)
        named = next((act.reading.name for act in self._activity.agents if act.reading.name), None)
        root = next((span.name for span, _, _ in self._rows[:2] if span.name != PLACEHOLDER_NAME), "")
        service = None if service is None or service.startswith("unknown_service") or not steps else service
        if len(workers) > 1:
            return (None if named in workers and service else named) or service or root
        return next(iter(workers), None) or named or service or root

    def own_words(self, turns: Turns) -> dict[Message, str]:
        """The first prompt may be a template around the question that the application was given."""
        prompt = next(iter(turns.said.values()))[-1] if turns.said else None
        if prompt is None or len(prompt.text) <= _PLAIN_QUESTION or not self._calls:
            return {}
        if task := ends.task_in(prompt.text):
            return {prompt: task}
        questions = (ends.question(self._rows[row][0]) for row in self._around(self._calls[0].row))
        question = next((text.strip() for text in questions if text and text.strip() in prompt.text), None)
        return {prompt: question} if question else {}

    def returned(self) -> str | None:
        """What the outermost span around the last model call handed back."""
        return self._returned

    def answer(self, steps: tuple[Step, ...]) -> str | None:
        calls = [step for step in steps if isinstance(step, ModelStep)]
        if not calls:
            outputs = (act.reading.output for act in self._activity.agents if act.setting.tool_row is None)
            return next((output for output in outputs if output and not opens_a_container(output)), None)
        if (
            calls[-1].output is None or self._calls[-1].reading.internal
        ) and self._returned:  # the last reply may survive on an outer span
            return self._returned
        return next((step.reply for step in reversed(calls) if step.reply is not None), None)

    @cached_property
    def _returned(self) -> str | None:
        agents = {act.row: act.reading.output for act in self._activity.agents}
        for row in self._around(self._calls[-1].row) if self._calls else ():
            output = agents.get(row)
            if output and not opens_a_container(output):
                return output
            if output := ends.answer(self._rows[row][0], self._activity.chat):
                return output
        return None

    def _around(self, row: int) -> list[int]:
        """The outermost spans above the row, from the outside in."""
        above: list[int] = []
        while (parent := self._rows[row][2]) is not None:
            above.append(row := parent)
        return above[: -_OUTER_SPANS - 1 : -1]
