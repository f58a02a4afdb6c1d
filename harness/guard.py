"""Stopping a run that goes on too long, and telling a model that goes round in circles."""

import threading

from msgspec import Struct

from ..analysis.repetition import LoopWatch
from ..analysis.settings import AnalysisSettings
from ..analysis.volatile import steady_arguments
from ..loaders.values import Json, encode

_DEFAULTS = AnalysisSettings()


class Guard(Struct, frozen=True, kw_only=True):
    max_steps: int | None = None  # tool calls in one run
    break_loops: bool = False
    loop_repeats: int = _DEFAULTS.loop_repeats
    loop_window: int = _DEFAULTS.loop_window


class StepLimitError(RuntimeError):
    """The run asked for more tool calls than its guard allows."""


class _Halt(BaseException):
    """Frameworks hand a tool's `Exception` to the model and go on. The entry point makes this a StepLimitError."""


class Watch:
    """A guard during one run, whose tools may run in several threads."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._loops = LoopWatch(guard.loop_repeats, guard.loop_window)
        self._looping: set[str] = set()
        self._steps = 0
        self._lock = threading.Lock()
        self.exceeded: StepLimitError | None = None

    def before(self, name: str, arguments: Json) -> str | None:
        """What to tell the model instead of making the call."""
        with self._lock:
            self._steps += 1
            if self._guard.max_steps is not None and self._steps > self._guard.max_steps:
                self.exceeded = StepLimitError(f"{name} would be over the limit of {self._guard.max_steps} tool calls")
                raise _Halt(str(self.exceeded))
            return self._notice(name) if self._looping and _key(name, arguments) in self._looping else None

    def after(self, name: str, arguments: Json, result: Json) -> str | None:
        """What to tell the model instead of the result."""
        if not self._guard.break_loops:
            return None
        with self._lock:
            if self._loops.add(name, arguments, result):
                self._looping.add(_key(name, arguments))
                return self._notice(name)
            self._looping.clear()  # the model did something else, which may have changed what they return
            return None

    def _notice(self, name: str) -> str:
        return (
            f"You have called {name} with these arguments {self._guard.loop_repeats} times and had the same result "
            "each time. Do not call it again. Make a new plan, or tell the user what stands in the way."
        )


def _key(name: str, arguments: Json) -> str:
    return encode([name, steady_arguments(arguments)], sort_keys=True)
