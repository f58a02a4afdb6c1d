"""Standard input, finite or endless, copied byte for byte into one file."""

import os
import select
import sys
from pathlib import Path

from ..problems import InputError
from .background import BackgroundFeed

_CHUNK_BYTES = 1 << 20
_QUIET_SECONDS = 0.2


class StdinFeed(BackgroundFeed):
    """Once started it reads its own descriptor, so the explorer is free to point descriptor 0 at the keyboard."""

    def __init__(self, *, follow: bool) -> None:
        super().__init__("stdin", follow=follow)
        self._input = -1

    def first_line(self, file: Path) -> int | None:
        return 1

    def _connect(self) -> None:
        if not sys.stdin or sys.stdin.isatty():
            raise InputError("stdin: nothing is piped in. Try `cat traces.jsonl | agentsight-tui open -`.")
        self._input = os.dup(sys.stdin.fileno())
        (self.folder / "stdin").touch()

    def _copy(self) -> None:
        try:
            with (self.folder / "stdin").open("ab") as copy:
                while not self._closing.is_set():
                    if select.select([self._input], [], [], _QUIET_SECONDS)[0]:
                        if not (chunk := os.read(self._input, _CHUNK_BYTES)):
                            return
                        copy.write(chunk)
                        copy.flush()
                    elif self._follow:
                        # A pipe does not say where its backlog ends; the first pause is the best sign.
                        self._update(caught_up=True)
        finally:
            os.close(self._input)
