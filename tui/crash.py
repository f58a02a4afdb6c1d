"""What is said about a fault of our own. An exception's message and a frame's variables may hold trace text."""

import traceback
from pathlib import Path

from ..loaders.problems import InputError


def crash_report(error: BaseException) -> str:
    frames = "".join(traceback.format_tb(error.__traceback__))
    return (
        f"agentsight-tui stopped on a fault of its own: {type(error).__name__}\n{frames}"
        "This report holds nothing from your traces. `agentsight-tui show` prints a run as text."
    )


def failure_message(error: Exception) -> str:
    """One line, for a job that failed while the screen carries on."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"That failed on a fault of ours: {type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
