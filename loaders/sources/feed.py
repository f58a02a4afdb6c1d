"""A source that is not a local path: it copies its traces into a private folder, which is read like any other."""

from pathlib import Path
from typing import Protocol

from msgspec import Struct

from ..problems import Problem


class Window(Struct, frozen=True):
    """The times that `--since` and `--until` ask for."""

    since_ns: int | None = None
    until_ns: int | None = None


class FeedState(Struct, frozen=True):
    caught_up: bool = False  # all that existed at the start is in the folder
    ended: bool = False  # nothing more will come
    progress: float | None = None  # of the backlog, from 0 to 1, where its size is known
    notice: str | None = None  # for the header, such as a dropped connection
    problems: tuple[Problem, ...] = ()


class Feed(Protocol):
    @property
    def folder(self) -> Path: ...

    def start(self) -> None:
        """Connect, prompting on the terminal if need be, then copy in the background. Raises InputError."""
        ...

    def state(self) -> FeedState: ...

    def label(self, file: Path) -> str:
        """What the user calls a file of the folder, such as `prod-1:traces/a.jsonl`."""
        ...

    def first_line(self, file: Path) -> int | None:
        """The line of the original at which a file of the folder starts, if that is known."""
        ...

    def close(self) -> None:
        """Stop, and remove the folder."""
        ...
