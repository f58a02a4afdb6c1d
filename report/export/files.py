"""Writing a file that holds trace text."""

import os
from pathlib import Path


def write_new(path: Path, text: str, *, overwrite: bool = False) -> None:
    """Only its owner can read a new file. Raises FileExistsError if there is one and `overwrite` is not set."""
    mode = "w" if overwrite else "x"
    with open(path, mode, encoding="utf-8", errors="replace", newline="", opener=_private) as file:
        file.write(text)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
