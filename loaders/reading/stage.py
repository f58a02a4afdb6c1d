"""What passes between the stages of reading."""

from collections.abc import Iterator
from typing import Protocol

from msgspec import Struct

from ..values import Json


class Document(Struct, frozen=True):
    """One JSON object. `place` is a line number or, in a binary file, words that say where it is."""

    value: dict[str, Json]
    place: int | str
    listed: bool = False  # an element of a top-level array
    salvaged: bool = False  # found amid damage or other text, so it may be a mere fragment


class ListEnd(Struct, frozen=True):
    """The documents that follow are not in the same top-level array as those before."""


class Stray(Struct, frozen=True):
    """A line that does not start like a record."""

    place: int | str


class Damage(Struct, frozen=True):
    """A record that cannot be read. `opening` is what can be made of its start, to tell whose record it was."""

    place: int | str | None
    cause: str
    opening: Json = None


class Long(Struct, frozen=True):
    """The start of a record that is long and still arriving, so that one of no interest need not be read."""

    opening: Json


type Piece = Document | ListEnd | Stray | Damage | Long


class Stage(Protocol):
    def feed(self, data: bytes) -> Iterator[Piece]:
        """Take the next bytes. Whole records may be held back until `drain`."""
        ...

    def drain(self, final: bool) -> Iterator[Piece]:
        """Give up every whole record. If `final`, no more bytes will come, so a record still open is cut off."""
        ...
