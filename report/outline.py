"""A payload broken into rows for reading.

The rows are slices of the text and are styled one at a time, so megabytes open quickly. Nothing is parsed on the way,
so JSON that was cut off is laid out like the rest, and no character of it is left out.
"""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain
from string import ascii_letters, digits

from ..loaders.payloads import expand, opens_a_container, parse, unescape
from ..loaders.values import encode
from .lines import Line, Piece, plain
from .page import Cell, LazyRows, Row

_LONGEST_ROW = 1200
_ONE_ROW = 160  # a longer string is broken at its line ends
_SHORTEST_BLOB = 256
_ALWAYS_PARSED = 100_000
_DEEPEST_INDENT = 12

_STRING = r""""(?:[^"\\]++|\\.)*+(?:"|\\?\Z)|(?<!\w)'(?:[^'\\]++|\\.)*+(?:'|\\?\Z)"""
_ATOM = rf"""{_STRING}|[^\[\]{{}},"']++|'"""
_SMALL_CONTAINER = rf"[\[{{](?=[^\[\]{{}}]{{0,72}}[\]}}])(?:{_ATOM}|,)*+[\]}}]"
_MEMBER = re.compile(rf"\s*+(?:([\]}}],?)|((?:{_ATOM}|{_SMALL_CONTAINER})*+(?:,|([\[{{]))?))", re.DOTALL)
_TOKEN = re.compile(rf"""({_STRING})(\s*:)?|([,:])|([\[\]{{}}])|([^\[\]{{}},:"']+|')""", re.DOTALL)
_LOOKS_LIKE_DATA = re.compile(r"""\s*(?:\[\s*)*(?:\{\s*["']|(?<=\[)["'])|\s*\[\s*(?:\[\s*)*-?[\d.]+,""")
_STRING_LINE = re.compile(r"(?:[^\\]++|\\u[0-9a-fA-F]{4}|\\[^nu])*+(?:\\n)?", re.DOTALL)
_PROSE_LINE = re.compile(r"[^\n]*+\n?")
_CODE_POINTS = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")
_BASE64 = re.compile(rf"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{{{_SHORTEST_BLOB},}}+={{0,2}}")
_INDEX = re.compile(r"\[(\d+)\]")

type Slice = tuple[int, int, int, bool]  # start, end, depth, and whether it goes on inside a string


class Outline:
    def __init__(self, text: str, *, exact: bool = False) -> None:
        self.exact = exact
        self.source, self.is_data = (text, False) if exact else _readable(text)
        start = 0 if exact else len(self.source) - len(self.source.lstrip("\n"))
        slices = self._members() if self.is_data else self._chunks(start, len(self.source), 0)
        # Flat, since ten megabytes of JSON can have a million rows.
        flat = array("q", chain.from_iterable(slices)) or array("q", [0] * 4)
        self._starts, self._ends, self._depths, self._goes_on = (flat[column::4] for column in range(4))

    def __len__(self) -> int:
        return len(self._starts)

    def written(self, index: int) -> str:
        return self.source[self._starts[index] : self._ends[index]]

    def rows_before(self, offset: int) -> tuple[int, int]:
        """How many rows end before a place in the source, and where the last of them ends."""
        count = bisect_left(self._ends, offset)
        return count, self._ends[count - 1] if count else 0

    def depth(self, index: int) -> int:
        return self._depths[index]

    def closes(self, index: int) -> bool:
        return self.is_data and not self._goes_on[index] and self.source[self._starts[index]] in "]}"

    def styled(self, index: int) -> Line:
        text = self.written(index)
        if self.exact:
            return ((text.removesuffix("\n"), ""),)
        text = _BASE64.sub(_summarise, text) if len(text) >= _SHORTEST_BLOB else text
        if not self.is_data:
            return ((_decode_code_points(text).rstrip("\r\n"), ""),)
        if self._goes_on[index]:
            return ((_decoded(text).removesuffix("\n"), ""),)
        return tuple(_tokens(text.rstrip().removesuffix("\\n")))

    def text(self, index: int) -> str:
        return plain(self.styled(index))

    def searchable(self, index: int) -> str:
        text = self.written(index)
        return text if self.exact or "\\" not in text else _decoded(text)

    def fingerprint(self, index: int) -> int:
        """The same for rows that differ only in how they were serialised."""
        text = self.searchable(index).removesuffix("\n")
        return hash(text.replace('": ', '":').replace(", ", ",").rstrip().rstrip(",") if self.is_data else text)

    def cell(self, index: int, text: Line | None = None, sign: Piece | None = None) -> Cell:
        """`sign` stands in a margin of its own."""
        indent = "  " * min(self.depth(index), _DEEPEST_INDENT)
        hang = indent + " " * self.is_data
        margin = () if sign is None else (sign,)
        lead = hang if self._goes_on[index] else indent
        return Cell(self.styled(index) if text is None else text, (*margin, (lead, "")), (*margin, (hang, "")))

    def rows(self) -> LazyRows:
        return LazyRows(len(self), lambda index: Row(self.cell(index)), self.searchable)

    def row_of(self, path: str) -> int | None:
        """The row that holds a field such as `items[2].price`."""
        if not self.is_data or not path:
            return None
        index = 0
        while path and index + 1 < len(self) and self.written(index).endswith(("[", "{")):
            for number, child in enumerate(self._children(index)):
                if (rest := self._after_step(path, number, child)) is not None:
                    index, path = child, rest
                    break
            else:
                return None
        return index

    def _children(self, parent: int) -> Iterator[int]:
        for index in range(parent + 1, len(self)):
            if self.depth(index) <= self.depth(parent):
                return
            if self.depth(index) == self.depth(parent) + 1 and not self.closes(index) and not self._goes_on[index]:
                yield index

    def _after_step(self, path: str, number: int, child: int) -> str | None:
        if place := _INDEX.match(path):
            return path[place.end() :].removeprefix(".") if int(place[1]) == number else None
        key = self.styled(child)[0][0][1:-1]
        rest = path[len(key) :]
        return rest.removeprefix(".") if path.startswith(key) and rest[:1] in ("", ".", "[") else None

    def _members(self) -> Iterator[Slice]:
        depth = 0
        for member in _MEMBER.finditer(self.source):
            if member[1]:
                depth = max(depth - 1, 0)
                yield *member.span(1), depth, False
                continue
            start, end = member.span(2)
            if end - start > _ONE_ROW:
                yield from self._chunks(start, end, depth)
            elif end > start:
                yield start, end, depth, False
            depth += member[3] is not None

    def _chunks(self, start: int, end: int, depth: int) -> Iterator[Slice]:
        """A text's lines, with long ones in parts, so that no row takes long to wrap."""
        source, pattern, first = self.source, _STRING_LINE if self.is_data else _PROSE_LINE, start
        while start < end:
            limit = min(start + _LONGEST_ROW, end)
            stop = max(match.end() if (match := pattern.match(source, start, limit)) else 0, start + 1)
            if stop == limit < end:
                stop = self._break_near(start, stop, end)
            yield start, stop, depth, self.is_data and start > first
            start = stop

    def _break_near(self, start: int, stop: int, end: int) -> int:
        """A blob stays in one row, where it is summarised, and so does a word."""
        last_word = start + len(self.source[start:stop].rstrip(ascii_letters + digits + "+/"))
        if not self.exact and _is_base64(self.source[last_word : last_word + _SHORTEST_BLOB]):
            blob = _BASE64.match(self.source, last_word, end)
            return stop if blob is None else blob.end()
        return self.source.rfind(" ", stop - _ONE_ROW, stop) + 1 or stop


def payload_rows(text: str, *, exact: bool = False) -> LazyRows:
    return Outline(text, exact=exact).rows()


def _readable(text: str) -> tuple[str, bool]:
    """The text with what is nested in it unwrapped, and whether it is data."""
    is_wrapped = text.startswith('"') or (opens_a_container(text) and "'" in text[:40]) or '"{' in text or '"[' in text
    if is_wrapped or len(text) < _ALWAYS_PARSED:
        value = parse(text)
        if isinstance(value, str) and value is not text:
            return _readable(value)
        if isinstance(value, (dict, list)):
            return encode(expand(value)) if is_wrapped else text, True
    return text, _LOOKS_LIKE_DATA.match(text) is not None


def _tokens(text: str) -> Iterator[Piece]:
    for token in _TOKEN.finditer(text):
        string, colon, separator, bracket, other = token.groups()
        if string:
            yield _decoded(string), "key" if colon else ""
        if colon or separator:
            yield (separator or ":") + " " * (token.end() < len(text)), "dim"
        elif bracket:
            yield bracket, "dim"
        elif other and not other.isspace():
            yield other.strip(), "literal"


def _decoded(text: str) -> str:
    return _decode_code_points(unescape(text))


def _decode_code_points(text: str) -> str:
    return _CODE_POINTS.sub(lambda escapes: unescape(escapes[0]), text) if "\\u" in text else text


def _is_base64(start: str) -> bool:
    """Not hex, and not one letter over and over."""
    return _BASE64.match(start) is not None and start.lower() != start != start.upper()


def _summarise(blob: re.Match[str]) -> str:
    return f"‹base64, {len(blob[0]) * 3 // 4:,} bytes›" if _is_base64(blob[0][:_SHORTEST_BLOB]) else blob[0]
