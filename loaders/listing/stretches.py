"""The unit of listing work: some lines of a plain OTLP file, or the whole of any other file."""

import os
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import islice
from pathlib import Path

from msgspec import Struct

from ..formats.format import Origin
from ..problems import InputError, Problem
from ..sources.files import FileChangedError, mark, opened
from ..sources.spool import Spool
from ..spans import Record
from .fetching import Location
from .otlp_lines import is_json, is_otlp_lines, list_lines
from .parts import Listing, Sift
from .spooled import spool_records
lazy from ..reading.file_reader import FileReader

_RECORDS_AT_A_TIME = 200
_QUICK_BYTES = 1 << 18


class Stretch(Struct, frozen=True):
    """`lines` is None for a file that only the general reader understands."""

    file: Location
    folder: str
    lines: tuple[int, int] | None
    final: bool = True
    patient: bool = False
    sift: Sift | None = None

    @property
    def origin(self) -> Origin:
        return Origin(Path(self.file.path or ""), Path(self.folder))


class GradualReader:
    """Lists a file of any format a little at a time, and goes on from there when it has grown."""

    def __init__(self, stretch: Stretch) -> None:
        self._reader = FileReader(stretch.origin, stretch.file.label, patient=stretch.patient)
        self._items: Iterator[Record | Problem] | None = None

    @property
    def has_more(self) -> bool:
        return self._items is not None

    @property
    def offset(self) -> int:
        return self._reader.offset

    def list_more(self, final: bool, spool: Spool, most: int | None = _RECORDS_AT_A_TIME) -> Listing:
        listing = Listing()
        if self._items is None:
            self._items = self._read(final)
        spool_records(islice(self._items, most), listing, spool)
        listing.rejection = self._reader.rejection
        listing.is_trace = self._reader.format is not None
        return listing

    def _read(self, final: bool) -> Iterator[Record | Problem]:
        try:
            yield from self._reader.read(final)
        finally:
            self._items = None


def refuse_unless_trace(path: str, *, final: bool) -> None:
    """A quick look at a named file, which raises InputError only if it is certainly no trace.

    A file that may grow is let off while it is empty, or its first line is half written.
    """
    with opened(path) as descriptor:
        head = os.pread(descriptor, _QUICK_BYTES, 0)
        if is_otlp_lines(descriptor) or (not final and _is_unfinished(head)):
            return
    reader = FileReader(Origin(Path(path), Path(path).parent), path)
    next(reader.read(len(head) < _QUICK_BYTES, BytesIO(head)), None)
    if reader.rejection:
        raise InputError(f"{path}: {reader.rejection}")


def _is_unfinished(head: bytes) -> bool:
    return not head.strip() or (head.startswith((b"{", b"[")) and not head.endswith(b"\n") and not is_json(head))


def list_stretches(stretches: Sequence[Stretch], spool: Spool) -> list[Listing | Exception]:
    results: list[Listing | Exception] = []
    for stretch in stretches:
        try:
            with opened(stretch.file.path or "") as descriptor:
                results.append(list_stretch(descriptor, stretch, spool))
        except Exception as error:  # one file must not cost the others their listing
            results.append(error if isinstance(error, OSError) else RuntimeError(repr(error)))
    return results


def list_stretch(descriptor: int, stretch: Stretch, spool: Spool) -> Listing:
    if stretch.lines is None:
        listing = GradualReader(stretch).list_more(stretch.final, spool, None)
    else:
        listing = list_lines(descriptor, *stretch.lines, stretch.origin, spool, stretch.sift)
    if mark(descriptor, stretch.file.size) != stretch.file.mark:
        raise FileChangedError
    return listing
