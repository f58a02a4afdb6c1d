"""A tool step as the rules see it: its result parsed once, and what that says of the call."""

from functools import cached_property

from ..loaders.payloads import parse_fully
from ..loaders.steps import ToolStep
from ..loaders.values import Json, encode
from .effects import effect_of, shell_command, subject_of
from .outcomes import error_in
from .volatile import steady, steady_arguments
from .wording import show_call, topics


class Call:
    def __init__(self, step: ToolStep, run_id: str | None = None) -> None:
        self.step = step
        self.run_id = run_id  # set if another run of the conversation made the call
        self.name = step.name
        self.arguments = step.arguments
        self.text = step.result
        self.value = None if self.text is None else parse_fully(self.text)
        self.error = error_in(self.value) if step.error is None else step.error or self.text or ""
        self.succeeded = self.error is None and (self.text is not None or (step.has_span and step.end_ns is not None))
        self.effect = effect_of(step.name, step.arguments)

    def __str__(self) -> str:
        return show_call(self.name, self.arguments)

    @property
    def is_own(self) -> bool:
        """False for a call from an earlier turn, which is evidence but not a step of this run."""
        return self.run_id is None and self.step.index >= 0

    @property
    def own_step(self) -> ToolStep | None:
        return self.step if self.is_own else None

    @property
    def is_shell(self) -> bool:
        return shell_command(self.name, self.arguments) is not None

    @cached_property
    def key(self) -> tuple[str, str]:
        """Equal for calls that ask for the same thing."""
        return self.name, encode(steady_arguments(self.arguments), sort_keys=True)

    @cached_property
    def subject(self) -> set[str]:
        return topics(subject_of(self.name))

    def has_result_of(self, other: Call) -> bool:
        return self.text == other.text or self._steady == other._steady

    @cached_property
    def _steady(self) -> Json:
        return steady(self.value)
