"""Reads one file in any layout and format, again and again as it grows."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from io import BytesIO
from typing import BinaryIO

from ..formats import otlp_json
from ..formats.format import Format, Origin
from ..problems import Problem
from ..spans import Record
from .layout import AnyLayout
from .limits import GiveUp, Patience
from .recognition import Recognition
from .stage import Piece

_CHUNK = 256 * 1024


class FileReader:
    """The records of the file at `origin.path`, which problems call `label`.

    The file may only grow. A `patient` reader searches a stream without end for its first record, where others soon
    turn the file down. `known` is for a part of a file whose format is settled.
    """

    def __init__(self, origin: Origin, label: str, *, patient: bool = False, known: Format | None = None) -> None:
        self.offset = 0  # bytes taken from the file so far
        self.rejection: str | None = None  # why the file is not a trace; None if it is one, or may yet become one
        self._origin = origin
        self._stopped = False
        patience = Patience(endless=patient)
        self._layout = AnyLayout(patience)
        self._recognition = Recognition(origin, label, patience, known)

    @property
    def format(self) -> Format | None:
        """The format of the latest record. None with no `rejection` means that there is nothing yet."""
        return self._recognition.format

    def read(self, final: bool, file: BinaryIO | None = None) -> Iterator[Record | Problem]:
        """All that is new since the last call. `final` says that the file will not grow. Raises OSError.

        An open `file` is read in place of the path, which a rename may have taken away, and is left open. A file that
        is not a trace yields nothing: see `rejection`.
        """
        if self._stopped:
            return
        try:
            for chunk in self._chunks(file):
                yield from self._take(self._layout.feed(chunk))
            yield from self._take(self._layout.drain(final))
        except GiveUp as reason:
            final = True
            if self.format:
                yield self._recognition.problem(None, str(reason))
            else:
                self.rejection = f"not a trace file: {reason}"
        yield from self._recognition.flush(final)
        self._stopped = final
        if final and not self.format and not self.rejection:
            self.rejection = self._why_not()

    def _chunks(self, given: BinaryIO | None) -> Iterator[bytes]:
        with nullcontext(given) if given else self._origin.path.open("rb") as file:
            if file.seekable():
                file.seek(self.offset)
            while chunk := file.read(_CHUNK):
                self.offset += len(chunk)
                yield chunk

    def _take(self, pieces: Iterable[Piece]) -> Iterator[Record | Problem]:
        for piece in pieces:
            yield from self._recognition.take(piece)

    def _why_not(self) -> str:
        if not self.offset:
            return "the file is empty"
        if damage := self._recognition.first_damage:
            place = f"line {damage.place}" if isinstance(damage.place, int) else damage.place
            return f"not a trace file: {damage.cause}" + (f" ({place})" if place else "")
        return "not a trace file: it holds no record in a known format"


def read_lines(data: bytes, origin: Origin, label: str) -> Iterator[Record | Problem]:
    """Whole lines from the middle of an OTLP JSON Lines file. Problems count lines from 1 within `data`."""
    return FileReader(origin, label, known=otlp_json.FORMAT).read(True, BytesIO(data))
