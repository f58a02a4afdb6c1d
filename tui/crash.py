"""What the screen says about a job that failed. An unexpected exception's message may hold trace text."""

import traceback
from pathlib import Path

from ..loaders.problems import InputError


def failure_message(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"That failed on a fault of ours: {type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
