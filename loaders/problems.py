"""What is wrong with the input."""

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
