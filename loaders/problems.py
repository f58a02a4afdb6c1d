"""What is wrong with the input."""

from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct


class Problem(Struct, frozen=True):
    """A part of the input that could not be read. The rest still loads."""

    source: str
    line: int | None
    cause: str

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}" if self.line is None else f"{self.source}:{self.line}: {self.cause}"


class InputError(Exception):
    """The command cannot go on. The message names the input, the cause and the next thing to try."""


@contextmanager
def file_errors(path: Path) -> Generator[None]:
    """What the system says about a file that the user named becomes an InputError."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
