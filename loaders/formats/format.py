"""What a file format must provide."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from ..spans import Record
from ..values import Json


class Origin(Struct, frozen=True):
    """The file being read. A path named inside a trace is followed only if it stays within `folder`."""

    path: Path
    folder: Path


class Decoder(Protocol):
    """Turns one file's documents into records. It is fed them in order, as the file grows."""

    def feed(self, document: dict[str, Json]) -> Iterable[Record]:
        """Raises ValueError, with the cause, for a document that it cannot use."""
        ...

    def flush(self) -> Iterable[Record]:
        """What is known so far of spans that later documents may add to. A later copy of a span replaces this one."""
        ...


class Format(Struct, frozen=True):
    name: str
    recognises: Callable[[dict[str, Json]], bool]
    decoder: Callable[[Origin], Decoder]
    self_contained: bool = False  # each document can be read without those before it


class _EachAlone:
    def __init__(self, read: Callable[[dict[str, Json]], Iterable[Record]]) -> None:
        self._read = read

    def feed(self, document: dict[str, Json]) -> Iterable[Record]:
        return self._read(document)

    def flush(self) -> Iterable[Record]:
        return ()


def self_contained_format(
    name: str, recognises: Callable[[dict[str, Json]], bool], read: Callable[[dict[str, Json]], Iterable[Record]]
) -> Format:
    return Format(name, recognises, lambda _origin: _EachAlone(read), self_contained=True)
