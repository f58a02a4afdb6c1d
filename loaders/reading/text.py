"""JSON objects in text: one a line, pretty-printed, back to back, in arrays, or among a program's other output."""

import codecs
import re
from collections import deque
from collections.abc import Generator, Iterator

from ..values import NESTING, TOO_DEEP, Json, as_dict
from .json_extent import Extents, Malformed, opening_of
from .limits import MEGABYTE, RECORD_BYTES, TOO_LARGE, Patience, decode_record
from .stage import Damage, Document, ListEnd, Long, Piece, Stray

_BOM = b"\xef\xbb\xbf"
# Files joined with `cat` have byte-order marks in the middle.
_BLANK = re.compile(rb"[ \t\r\n]*+(?:%b[ \t\r\n]*+)*+" % _BOM)
_OBJECT = re.compile(rb'\{\s*+["}]')
_BRACKETS = rb"(?:\[\s*+){1,%d}+" % NESTING
_LIST = re.compile(rb'%b(?:[\[\]]|\{\s*+["}])' % _BRACKETS)
_TOO_SOON = re.compile(rb"(?:%b)?+(?:\{\s*+)?+\Z|\xef\xbb?\Z" % _BRACKETS)
_OPENS_TOO_DEEP = re.compile(rb'(?:\[\s*+|\{\s*+"[^"]*+"\s*+:\s*+){%d}' % (NESTING + 1))
_LINE_END = re.compile(rb"[\r\n]")
_INDENT = re.compile(rb"[ \t]*+")
_AFTER_WHOLE = re.compile(rb"[ \t]*+(?:[\r\n{]|,\s*+\{|\]|\Z)")

_BATCH = 256 * 1024
_LONG = 16 * MEGABYTE
_OPENING_BYTES = 64 * 1024
_WINDOW = 64 * 1024
_SALVAGE_FAILURES = 32
_ANY_INDENT = 2**63
_CUT_OFF = "record is cut off by the end of the file"

Step = Generator[Piece, None, bool]  # returns whether to go on, or to wait for more bytes


class Text:
    """Between records we expect another. After damage or stray text we are lost, and look for the next one.

    We are back on track at the next line that is indented no deeper than what went wrong. Objects met on the way are
    offered as salvage: a writer that died in mid-record appends its next record to the same line.
    """

    def __init__(self, patience: Patience) -> None:
        self._patience = patience
        self._data = bytearray()
        self._extents = Extents(self._data)
        self._at = 0
        self._line = 1
        self._indent = 0  # of the current line, as far as it has been seen
        self._in_indent = True
        self._lists = 0
        self._list_intact = True  # after damage, the bracket that closes a list may go by unseen
        self._lost_below: int | None = None
        self._salvage_failures = 0
        self._retry_at = _BATCH
        self._fresh = False
        self._announced = False

    def feed(self, data: bytes) -> Iterator[Piece]:
        self._data += data
        self._fresh = True
        return self.drain(False) if len(self._data) >= self._retry_at else iter(())

    def drain(self, final: bool) -> Iterator[Piece]:
        if not (self._fresh or final):
            return
        self._fresh = False
        if self._lost_below is None and not self._lists:
            yield from self._whole_lines()
        while self._at < len(self._data) and (
            yield from (self._expect(final) if self._lost_below is None else self._search(final))
        ):
            pass
        self._extents = Extents(self._data)
        del self._data[: self._at]
        self._at = 0
        # An unfinished record is scanned again only when it has doubled, which keeps the time linear.
        self._retry_at = min(max(_BATCH, 2 * len(self._data)), RECORD_BYTES + 1)
        if final and self._lists and self._list_intact:
            yield Damage(self._line, "the list is cut off by the end of the file")

    def _whole_lines(self) -> Iterator[Piece]:
        """Most files hold a record on each line, whose end needs no search. This stops at the first that does not."""
        data = self._data
        while data.startswith(b'{"', start := self._at) and (end := data.find(b"\n", start, start + _BATCH) + 1):
            try:
                value = decode_record(data[start:end].decode())
            except ValueError:
                return
            yield Document(as_dict(value), self._line)
            self._patience.spend(end - start)
            self._at, self._line, self._indent, self._in_indent = end, self._line + 1, 0, True
            self._announced = False

    def _expect(self, final: bool) -> Step:
        data = self._data
        blank = _BLANK.match(data, self._at)
        if blank and blank.end() > self._at:
            self._patience.spend(blank.end() - self._at, pieces=0)
            self._advance(blank.end())
        at = self._at
        if _OBJECT.match(data, at):
            return (yield from self._object(final))
        if at == len(data) or self._too_soon(final):
            return False
        if self._lists and data[at] in b",]":
            if data[at] in b"]":
                self._lists -= 1
                yield ListEnd()
        elif _LIST.match(data, at, at + _BATCH):
            self._list_intact |= not self._lists
            self._lists += 1
            if self._lists > NESTING:
                yield Damage(self._line, TOO_DEEP)
                self._lists = 0
                self._lose_track(self._indent, TOO_DEEP)
            yield ListEnd()
        elif final and _TOO_SOON.match(data, at):
            yield Damage(self._line, _CUT_OFF)
            self._lose_track(0)
        else:
            yield Stray(self._line)
            self._lose_track(_ANY_INDENT)
        self._patience.spend(1)
        self._advance(at + 1)
        return True

    def _too_soon(self, final: bool) -> bool:
        """Whether the next bytes will decide if a record starts here."""
        return not final and len(self._data) - self._at < _BATCH and _TOO_SOON.match(self._data, self._at) is not None

    def _object(self, final: bool) -> Step:
        start, line = self._at, self._line
        end = self._extent(final)
        if end is None:
            if len(self._data) - start >= _LONG and not self._announced:
                self._announced = True
                yield Long(opening_of(self._data[start : start + _LONG // 4]))
            return False
        if isinstance(end, Malformed):
            yield Damage(line, end.cause, self._opening(end.at))
            self._lose_track(self._indent, end.cause)
            self._advance(start + 1)
            return True
        yield from self._decode(end, salvaged=False)
        self._patience.spend(end - start)
        self._advance(end)
        return True

    def _extent(self, final: bool) -> int | Malformed | None:
        """Where the object at hand ends, what is wrong with it, or None to wait for the rest."""
        start, size = self._at, len(self._data)
        try:
            end = self._extents.end_of(start)
        except RecursionError:
            return Malformed(start + NESTING, TOO_DEEP)
        # How deep the parser goes before it gives up depends on the Python version.
        if not isinstance(end, int) and _OPENS_TOO_DEEP.match(self._data, start):
            return Malformed(start + NESTING, TOO_DEEP)
        if (end.at if isinstance(end, Malformed) else end or size) - start > RECORD_BYTES:
            return Malformed(start + RECORD_BYTES, TOO_LARGE)
        if end is None:
            return Malformed(size, _CUT_OFF) if final else None
        if isinstance(end, Malformed):
            return Malformed(end.at, self._explain(end))
        return end

    def _opening(self, end: int) -> Json:
        return opening_of(self._data[self._at : min(end, self._at + _OPENING_BYTES)])

    def _explain(self, error: Malformed) -> str:
        data, start = self._data, self._at
        # A record that starts as a line of its own and fails only at the line's end, or after it, was cut short.
        if (line_end := _LINE_END.search(data, start, error.at + 1)) and line_end.start() - start > len("{ "):
            return "record is cut off by the end of the line"
        line = self._line + data.count(b"\n", start, error.at)
        return f"record is not valid JSON: {error.cause}" + (f" on line {line}" if line != self._line else "")

    def _decode(self, end: int, *, salvaged: bool) -> list[Piece]:
        pieces: list[Piece] = []
        try:
            with memoryview(self._data) as whole, whole[self._at : end] as record:
                pieces.append(Document(as_dict(decode_record(record)), self._line, self._lists > 0, salvaged))
            # It loads either way, but not in silence. Text can take four times its bytes, hence the windows.
            windows = (self._data[at : min(at + _WINDOW, end)] for at in range(self._at, end, _WINDOW))
            deque(codecs.iterdecode(map(bytes, windows), "utf-8"), maxlen=0)
        except UnicodeDecodeError:
            pieces.append(Damage(self._line, "record is not UTF-8, so some of its characters are lost"))
        except ValueError as error:
            pieces.append(Damage(self._line, str(error), self._opening(end)))
        return pieces

    def _lose_track(self, until_indent: int, cause: str = "") -> None:
        self._lost_below, self._list_intact = until_indent, False
        self._salvage_failures = _SALVAGE_FAILURES if cause in (TOO_DEEP, TOO_LARGE) else 0

    def _search(self, final: bool) -> Step:
        data, start = self._data, self._at
        if self._in_indent:
            return (yield from self._look_at_line())
        stop = data.find(b"\n", start, start + _WINDOW) + 1 or min(len(data), start + _WINDOW)
        brace = data.find(b"{", start, stop) if self._salvage_failures < _SALVAGE_FAILURES else -1
        stop = stop if brace < 0 else brace
        self._patience.spend(stop - start, pieces=data[start] in b"\r\n", binary=data.find(b"\0", start, stop) >= 0)
        self._advance(stop)
        return (yield from self._salvage(final)) if stop == brace else True

    def _look_at_line(self) -> Step:
        indent = _INDENT.match(self._data, self._at)
        at = indent.end() if indent else self._at
        self._patience.spend(at - self._at, pieces=0)
        self._advance(at)
        if at == len(self._data):
            return False
        self._in_indent = False
        if self._indent <= (self._lost_below or 0) and self._data[at] not in b"}\r\n":
            if self._data[at] in b"]" and not self._lists:
                return True
            if self._data[at] in b"[" and self._indent == 0 and self._lists:
                self._lists = 0
                yield ListEnd()
            self._lost_below = None
        return True

    def _salvage(self, final: bool) -> Step:
        data, start = self._data, self._at
        if not _OBJECT.match(data, start):
            if self._too_soon(final):
                return False
            self._patience.spend(1)
            self._advance(start + 1)
            return True
        end = self._extent(final)
        if end is None or (not final and isinstance(end, int) and not data[end : end + 8].strip(b" \t,")):
            return False
        if isinstance(end, Malformed):
            self._salvage_failures += _SALVAGE_FAILURES if end.cause in (TOO_DEEP, TOO_LARGE) else 1
            self._advance(start + 1)
            return True
        # A fragment of a damaged record is followed by more of it, or closes at a deeper indent.
        last_line = data.rfind(b"\n", start, end)
        whole = _AFTER_WHOLE.match(data, end) and (last_line < 0 or end - last_line == 2)
        if whole:
            yield from (piece for piece in self._decode(end, salvaged=True) if isinstance(piece, Document))
        self._patience.spend(end - start)
        self._advance(end)
        return True

    def _advance(self, to: int) -> None:
        data, at = self._data, self._at
        if (last := data.rfind(b"\n", at, to)) >= 0:
            self._line += data.count(b"\n", at, last + 1)
            self._indent, self._in_indent, at = 0, True, last + 1
        if self._in_indent and at < to and (indent := _INDENT.match(data, at, to)):
            self._indent += indent.end() - at
            self._in_indent = indent.end() == to
        if to > self._at:
            self._at, self._announced = to, False
