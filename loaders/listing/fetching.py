"""Reads a run back from its locators."""

import os
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from operator import attrgetter

from msgspec import Struct

from ..formats.otlp_json import read_attributes, read_log, read_span
from ..formats.otlp_usual import read_usual_span
from ..reading.limits import decode_record
from ..sources.copies import Copy
from ..sources.files import FileChangedError, mark, opened
from ..sources.spool import Ring, Spool
from ..spans import Record
from ..values import Json, as_dict, as_text
from .parts import LOCATOR, Kind
from .spooled import read_spooled

_NOT_UTF8 = "record is not UTF-8, so some of its characters are lost"

type _Read = Callable[[int, int], bytes]  # takes a length and an offset, as `os.pread` does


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

    def parse(self) -> tuple[Record | None, str | None]:
        """The record if there is one, and what is wrong with its text if anything is."""
        try:
            if self.kind == Kind.SPOOLED:
                return read_spooled(self.text), None
            if self.kind == Kind.SPAN:
                return read_usual_span(self.text, *_read_frame(self.resource, self.scope)), None
        except ValueError, RecursionError:
            pass
        try:
            document = as_dict(decode_record(self.text))
            is_log = self.kind == Kind.LOG
            record = read_log(document) if is_log else read_span(document, *_read_frame(self.resource, self.scope))
        except ValueError as error:
            return None, str(error)
        return record, None if _is_utf8(self.text) else _NOT_UTF8


class RawRun(Struct, frozen=True):
    """`lost` are the numbers of the files that no longer hold their part of it."""

    id: str
    records: Sequence[RawRecord]
    lost: Sequence[int] = ()
    whole: bool = True


def fetch(stored: Stored, scratch: Scratch) -> RawRun:
    records: list[RawRecord] = []
    lost: list[int] = []
    lost_lengths: set[int] = set()
    for file, packed in stored.parts:
        locators: list[tuple[int, int, int]] = list(LOCATOR.iter_unpack(packed))
        spooled = [locator for locator in locators if locator[0] == Kind.SPOOLED]
        try:
            records += _from_file(file, locators, scratch.ring) if len(spooled) < len(locators) else ()
        except OSError:
            lost.append(file.number)
            lost_lengths.update(length for kind, _, length in locators if kind in (Kind.SPAN, Kind.LOG))
        for _, offset, length in sorted(spooled):
            lines = scratch.spool.read(offset, length).split(b"\n")
            records += [RawRecord(line, b"", b"", Kind.SPOOLED, file, None) for line in lines]
    # A file that was saved again, or copied before it was truncated, has left the same records elsewhere.
    whole = not lost or lost_lengths <= {len(record.text) for record in records}
    return RawRun(stored.id, records, lost, whole)


def _from_file(file: Location, locators: list[tuple[int, int, int]], ring: Ring) -> list[RawRecord]:
    if file.path is None:
        return _in_file_order(file, locators, Copy(file.copied, ring).read)
    with opened(file.path) as descriptor:
        records = _in_file_order(file, locators, partial(os.pread, descriptor))
        # Checked afterwards, so that a truncation in mid-read shows too.
        if mark(descriptor, file.size) != file.mark:
            raise FileChangedError
    return records


def _in_file_order(file: Location, locators: list[tuple[int, int, int]], read: _Read) -> list[RawRecord]:
    records: list[RawRecord] = []
    resource = scope = b""
    for kind, offset, length in locators:
        if kind == Kind.RESOURCE:
            resource = read(length, offset) if length else b""
        elif kind == Kind.SCOPE:
            scope = read(length, offset) if length else b""
        elif kind != Kind.SPOOLED:
            records.append(RawRecord(read(length, offset), resource, scope, kind, file, offset))
    records.sort(key=attrgetter("offset"))
    return records


@lru_cache(maxsize=128)
def _read_frame(resource: bytes, scope: bytes) -> tuple[dict[str, Json], str]:
    attributes = read_attributes(as_dict(decode_record(resource)).get("attributes")) if resource else {}
    return attributes, as_text(as_dict(decode_record(scope)).get("name")) if scope else ""


def _is_utf8(text: bytes) -> bool:
    try:
        text.decode()
    except UnicodeDecodeError:
        return False
    return True
