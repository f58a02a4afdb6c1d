"""Reads a run back from its locators."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from operator import itemgetter

from msgspec import Struct

from ..formats.otlp_json import read_attributes, read_log, read_span
from ..reading.limits import decode_record
from ..sources.copies import Copy
from ..sources.files import FileChangedError, mark, opened
from ..sources.spool import Ring, Spool
from ..spans import Record
from ..values import Json, as_dict, as_text
from .parts import LOCATOR, Flaw, Kind
from .spooled import read_spooled

_NOT_UTF8 = "record is not UTF-8, so some of its characters are lost"

_Read = Callable[[int, int], bytes]


class Location(Struct, frozen=True):
    """How to read a file. Once it is gone, `path` is None and `copied` describes what we kept of it."""

    number: int
    label: str
    path: str | None
    size: int
    mark: int
    copied: bytes = b""


class Stored(Struct, frozen=True):
    """How to get a run again: its locators in each file, oldest file first."""

    id: str
    parts: tuple[tuple[Location, bytes], ...]


class Scratch(Struct, frozen=True):
    spool: Spool
    ring: Ring


class RawRecord(Struct, frozen=True, gc=False):
    """A span or log record as JSON text, with that of its resource and scope. `offset` is None if it is spooled."""

    text: bytes
    resource: bytes
    scope: bytes
    kind: int
    file: Location
    offset: int | None

    def parse(self) -> Record | None:
        """Raises ValueError."""
        if self.kind == Kind.SPOOLED:
            return read_spooled(self.text)
        document = as_dict(decode_record(self.text))
        if self.kind == Kind.LOG:
            return read_log(document)
        return read_span(document, _read_resource(self.resource), _read_scope(self.scope))


class RawRun(Struct, frozen=True):
    """`lost` are the numbers of the files that no longer hold their part of it."""

    id: str
    records: Sequence[RawRecord]
    lost: Sequence[int] = ()
    whole: bool = True

    def parse(self, flaws: list[tuple[int, Flaw]] | None = None) -> Iterator[tuple[RawRecord, Record]]:
        """A record that cannot be read is left out, and added to `flaws` with its file's number."""
        for raw in self.records:
            try:
                if (record := raw.parse()) is not None:
                    yield raw, record
                if not raw.text.isascii():
                    raw.text.decode()
            except ValueError as error:
                cause = _NOT_UTF8 if isinstance(error, UnicodeDecodeError) else str(error)
                if flaws is not None:
                    flaws.append((raw.file.number, Flaw(raw.offset or 0, None if raw.offset is None else 1, cause)))


def fetch(stored: Stored, scratch: Scratch) -> RawRun:
    records: list[RawRecord] = []
    lost: list[int] = []
    lost_lengths: set[int] = set()
    for file, packed in stored.parts:
        locators: list[tuple[int, int, int]] = list(LOCATOR.iter_unpack(packed))
        try:
            records += _from_file(file, [locator for locator in locators if locator[0] != Kind.SPOOLED], scratch.ring)
        except OSError:
            lost.append(file.number)
            lost_lengths.update(length for kind, _, length in locators if kind in (Kind.SPAN, Kind.LOG))
        for _, offset, length in sorted(locator for locator in locators if locator[0] == Kind.SPOOLED):
            lines = scratch.spool.read(offset, length).split(b"\n")
            records += [RawRecord(line, b"", b"", Kind.SPOOLED, file, None) for line in lines]
    # A file that was saved again, or copied before it was truncated, has left the same records elsewhere.
    whole = not lost or lost_lengths <= {len(record.text) for record in records}
    return RawRun(stored.id, records, lost, whole)


def _from_file(file: Location, locators: list[tuple[int, int, int]], ring: Ring) -> list[RawRecord]:
    if not locators:
        return []
    if file.path is None:
        return _in_file_order(file, locators, Copy(file.copied, ring).read)
    with opened(file.path) as descriptor:
        records = _in_file_order(file, locators, lambda offset, length: os.pread(descriptor, length, offset))
        # Checked afterwards, so that a truncation in mid-read shows too.
        if mark(descriptor, file.size) != file.mark:
            raise FileChangedError
    return records


def _in_file_order(file: Location, locators: list[tuple[int, int, int]], read: _Read) -> list[RawRecord]:
    records: list[tuple[int, RawRecord]] = []
    frame = [b"", b""]
    for kind, offset, length in locators:
        text = read(offset, length) if length else b""
        if kind <= Kind.SCOPE:
            frame[kind] = text
        else:
            records.append((offset, RawRecord(text, frame[Kind.RESOURCE], frame[Kind.SCOPE], kind, file, offset)))
    records.sort(key=itemgetter(0))
    return [record for _, record in records]


@lru_cache(maxsize=64)
def _read_resource(text: bytes) -> dict[str, Json]:
    return read_attributes(as_dict(decode_record(text)).get("attributes")) if text else {}


@lru_cache(maxsize=64)
def _read_scope(text: bytes) -> str:
    return as_text(as_dict(decode_record(text)).get("name")) if text else ""
