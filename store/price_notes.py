"""List prices that were looked up before, in a file, since loading the whole table takes a fifth of a second."""

import tempfile
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec
from msgspec import Struct

from ..analysis.prices import Tiers

_MOST_NOTES = 256
_LONGEST_KEY = 500


class _Page(Struct):
    edition: list[int]
    notes: dict[str, Tiers]


class NotesFile(Struct, frozen=True):
    """Whatever goes wrong with the file costs only time. With `noted_only`, a price that it lacks counts as unknown."""

    path: str
    noted_only: bool = False

    def get(self, key: str) -> Tiers | None:
        noted = _opened(self.path).get(key)
        return () if noted is None and self.noted_only else noted

    def add(self, key: str, tiers: Tiers) -> None:
        _opened(self.path).add(key, tiers)


class _Notebook:
    def __init__(self, file: str) -> None:
        self._path = Path(file)
        self._notes: dict[str, Tiers] = {}
        self._room = self._readings = _MOST_NOTES // 4

    def get(self, key: str) -> Tiers | None:
        """Another process may have noted it meanwhile."""
        if key not in self._notes and self._readings > 0:
            self._readings -= 1
            self._notes |= self._read()
        return self._notes.get(key)

    def add(self, key: str, tiers: Tiers) -> None:
        """Once the table is loaded a look-up is quick, so a process notes only so many."""
        if self._room <= 0 or len(key) > _LONGEST_KEY:
            return
        self._room -= 1
        self._notes = dict([*(self._read() | {key: tiers}).items()][-_MOST_NOTES:])
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with tempfile.TemporaryDirectory(dir=self._path.parent) as folder:
                draft = Path(folder, "prices")
                draft.touch(mode=0o600)
                draft.write_bytes(msgspec.json.encode(_Page(_edition(), self._notes)))
                draft.replace(self._path)

    def _read(self) -> dict[str, Tiers]:
        with suppress(OSError, ValueError):
            if (page := msgspec.json.decode(self._path.read_bytes(), type=_Page)).edition == _edition():
                return page.notes
        return {}


_opened = cache(_Notebook)


@cache
def _edition() -> list[int]:
    """Installing another table, or another release of our own, makes the notes void."""
    table = find_spec("genai_prices")
    files = (__file__, table.origin) if table and table.origin else (__file__,)
    return [Path(file).stat().st_ctime_ns for file in files]
