"""Holding the terminal while the app runs, so that it ends cleanly however it is told to."""

import io
import signal
import sys
from collections.abc import Callable, Generator
from contextlib import ExitStack, contextmanager
from typing import Any

_ENDING_SIGNALS = (signal.SIGHUP, signal.SIGTERM, signal.SIGINT)


class _Output(io.FileIO):
    """After a hang-up a write fails. That would end Textual's writer, and the app would wait for it for ever."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


@contextmanager
def holding_terminal(end: Callable[[int], object]) -> Generator[None]:
    """`end` is given the exit status that a signal calls for."""
    with ExitStack() as undo:
        for number in _ENDING_SIGNALS:
            undo.callback(signal.signal, number, signal.signal(number, lambda number, _: end(128 + number)))
        # Textual draws on `sys.__stderr__`, but standard error may have been sent to a log.
        undo.callback(setattr, sys, "__stderr__", sys.__stderr__)
        output = io.BufferedWriter(_Output(sys.stdout.fileno(), "w", closefd=False))
        setattr(sys, "__stderr__", io.TextIOWrapper(output, encoding="utf-8"))  # noqa: B010
        yield
