"""What a pane shows, before its width is known: sections of rows, each in one column or in two."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Protocol

from msgspec import Struct

from .lines import Line, Piece, fit, highlight, line, plain, width_of, wrap

UNFOLD = "unfold"  # the link of a row that stands for several


class Cell(Struct, frozen=True):
    """Text that wraps. `lead` stands before its first line, and `hang`, or else as many blanks, before the others."""

    text: Line = ()
    lead: Line = ()
    hang: Line | None = None


class Row(Struct, frozen=True):
    left: Cell = Cell()
    right: Cell | None = None
    link: object = None  # where Enter on this row leads
    is_heading: bool = False


class Rows(Protocol):
    """A list of rows, or something that makes each one when it is asked for."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Row: ...


class LazyRows:
    """Rows that are styled only when they come on screen. `text` gives a row's words more cheaply, for searching."""

    def __init__(self, length: int, make: Callable[[int], Row], text: Callable[[int], str] | None = None) -> None:
        self._length = length
        self._make = make
        self._text = text

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: int, /) -> Row:
        return self._make(range(self._length)[index])

    def text(self, index: int) -> str:
        return self._text(index) if self._text else _words(self._make(index))


class Section(Struct, frozen=True):
    """A section with no title carries on under the heading before it."""

    title: Line
    rows: Rows
    right_title: Line | None = None


class Page:
    def __init__(
        self,
        title: Line = (),
        sections: Iterable[Section] = (),
        *,
        pinned: Sequence[Row] = (),
        opens_at: tuple[Section, int] | None = None,
        text: str | None = None,
    ) -> None:
        """`pinned` rows stay at the top. `opens_at` is the row to show first, and `text` is what a copy takes."""
        self.title = title
        self.pinned = pinned
        self.text = text
        self._parts: list[Rows] = []
        self._headings: list[Row | None] = []
        self._first_rows: dict[int, int] = {}
        self._starts = [0]
        heading = None
        for section in sections:
            if section.title:
                right = None if section.right_title is None else Cell(section.right_title)
                heading = Row(Cell(section.title), right, is_heading=True)
                self._append([heading], None)
            self._first_rows[id(section)] = len(self)
            self._append(section.rows, heading)
        self.start = self.first_row_of(opens_at[0]) + opens_at[1] if opens_at else 0

    def _append(self, rows: Rows, heading: Row | None) -> None:
        self._parts.append(rows)
        self._headings.append(heading)
        self._starts.append(len(self) + len(rows))

    def first_row_of(self, section: Section) -> int:
        return self._first_rows[id(section)]

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> Row:
        """The pinned rows come before row 0."""
        if index < 0:
            return self.pinned[index]
        part = bisect_right(self._starts, index) - 1
        return self._parts[part][index - self._starts[part]]

    def heading_over(self, index: int) -> Row | None:
        return self._headings[bisect_right(self._starts, index) - 1]

    def find(self, pattern: re.Pattern[str], first: int = 0) -> Iterator[int]:
        """The rows from `first` on that hold a match."""
        for start, rows in zip(self._starts, self._parts, strict=False):
            for index in range(max(first - start, 0), len(rows)):
                if pattern.search(rows.text(index) if isinstance(rows, LazyRows) else _words(rows[index])):
                    yield start + index

    def lines(self, width: int) -> Iterator[Line]:
        for shown in self.pinned:
            yield from lay_out(shown, width)
        for index in range(len(self)):
            yield from lay_out(self[index], width)


def row(*pieces: Piece | str, lead: Line = (), link: object = None) -> Row:
    return Row(Cell(line(*pieces), lead), link=link)


def remark(text: str) -> Row:
    return row((text, "dim"))


def lay_out(shown: Row, width: int, pattern: re.Pattern[str] | None = None) -> list[Line]:
    """A row as lines of exactly `width` cells, with the matches of `pattern` marked."""
    if shown.right is None:
        return [_rule(shown.left, width)] if shown.is_heading else _cell_lines(shown.left, width, pattern)
    left = (width - 3) // 2
    right = width - 3 - left
    if shown.is_heading:
        return [(*_rule(shown.left, left), ("─┬ ", "rule"), *_rule(shown.right, right))]
    pairs = zip_longest(_cell_lines(shown.left, left, pattern), _cell_lines(shown.right, right, pattern))
    return [(*(one or fit((), left)), (" │ ", "rule"), *(other or fit((), right))) for one, other in pairs]


def _rule(title: Cell, width: int) -> Line:
    return fit((*title.text, (" ", "")), width, ("─", "rule"))


def _cell_lines(cell: Cell, width: int, pattern: re.Pattern[str] | None) -> list[Line]:
    lead = cell.lead if width_of(cell.lead) <= width // 2 else fit(cell.lead, width // 2)
    hang = fit((), width_of(lead)) if cell.hang is None else cell.hang
    hang = hang if width_of(hang) <= width // 2 else fit(hang, width // 2)
    wrapped = wrap(highlight(cell.text, pattern), width - max(width_of(lead), width_of(hang)))
    return [fit((*(hang if number else lead), *text), width) for number, text in enumerate(wrapped)]


def _words(shown: Row) -> str:
    return plain(shown.left.text) + ("" if shown.right is None else "\n" + plain(shown.right.text))
