"""A change as rows: in two columns for the screen, or as `-` and `+` lines for a pipe."""

from collections.abc import Iterator
from itertools import zip_longest

import msgspec

from ...analysis.diff.changes import Change
from ...analysis.diff.sequences import stretches
from ...analysis.diff.words import word_parts
from ...analysis.plurals import counted
from ...loaders.values import Json, encode
from ..lines import Line, Piece, line
from ..page import Cell, Row

_CONTEXT_LINES = 1
_CONTEXT_CHARACTERS = 90
_MOST_LINES = 40  # of one change, while it is folded
_ONE_LINE = 60


class Sides:
    def __init__(self, *, in_columns: bool, is_folded: bool) -> None:
        self.in_columns = in_columns
        self.is_folded = is_folded

    def same(self, text: Line, indent: str = "", link: object = None) -> Row:
        cell = Cell(text, line(f"{indent}  "))
        return Row(cell, cell if self.in_columns else None, link)

    def different(self, a: Line | None, b: Line | None, indent: str = "") -> Iterator[Row]:
        left = None if a is None else Cell(a, line(indent, ("- ", "lost")))
        right = None if b is None else Cell(b, line(indent, ("+ ", "added")))
        if self.in_columns:
            yield Row(left or Cell(), right or Cell())
        else:
            yield from (Row(cell) for cell in (left, right) if cell)

    def of_change(self, change: Change, label: str, indent: str = "") -> list[Row]:
        before = None if change.how == "added" else _written(change.before)
        after = None if change.how == "removed" else _written(change.after)
        name = line((f"{label}: ", "key")) if label else ()
        if "\n" not in f"{before}{after}":
            return list(self._of_lines(before, after, indent, name))
        rows = [Row(Cell(name, line(f"{indent}  ")))] if name else []
        for number, row in enumerate(self._of_texts(before, after, indent)):
            if self.is_folded and self.in_columns and number == _MOST_LINES:
                return [*rows, self.same(line(("⋯ more is folded", "dim")), indent)]
            rows.append(row)
        return rows

    def _of_texts(self, before: str | None, after: str | None, indent: str) -> Iterator[Row]:
        a, b = ([each.rstrip() for each in text.split("\n")] if text else [] for text in (before, after))
        parts = stretches(a, b)
        for place, (is_same, in_a, in_b) in enumerate(parts):
            if not is_same:
                for old, new in zip_longest(a[in_a.start : in_a.stop], b[in_b.start : in_b.stop]):
                    yield from self._of_lines(old, new, indent)
                continue
            head = _CONTEXT_LINES if place else 0
            tail = _CONTEXT_LINES if place < len(parts) - 1 else 0
            hidden = in_a[head : len(in_a) - tail] if self.is_folded and len(in_a) > head + tail + 1 else range(0)
            for number in in_a:
                if number not in hidden:
                    yield self.same(line(self._context(a[number], True, False)), indent)
                elif number == hidden[0]:
                    yield self.same(line((f"⋯ {counted(len(hidden), 'line')} the same", "dim")), indent)

    def _of_lines(self, old: str | None, new: str | None, indent: str, name: Line = ()) -> Iterator[Row]:
        if old is None or new is None:
            lone = line(*name, (old, "lost") if old is not None else (new or "", "added"))
            yield from self.different(lone if new is None else None, lone if old is None else None, indent)
            return
        left, right = list(name), list(name)
        parts = word_parts(old, new)
        is_marked = self.in_columns or any(is_same for is_same, _, _ in parts)
        for place, (is_same, before, after) in enumerate(parts):
            if is_same:
                shown = (self._context(before, place > 0, place < len(parts) - 1), "")
                left.append(shown)
                right.append(shown)
            else:
                left += self._marked(before, "lost", "[-{}-]" if is_marked else "{}")
                right += self._marked(after, "added", "{{+{}+}}" if is_marked else "{}")
        yield from self.different(tuple(left), tuple(right), indent)

    def _marked(self, words: str, style: str, brackets: str) -> list[Piece]:
        """Bold and underlined on the screen, and bracketed in a pipe, so that neither depends on colour."""
        if not words:
            return []
        return [(words, f"{style} strong found") if self.in_columns else (brackets.format(words), style)]

    def _context(self, text: str, keeps_start: bool, keeps_end: bool) -> str:
        if not self.is_folded or len(text) <= 3 * _CONTEXT_CHARACTERS:
            return text
        return f"{text[: _CONTEXT_CHARACTERS * keeps_start]} ⋯ {text[len(text) - _CONTEXT_CHARACTERS * keeps_end :]}"


def _written(value: Json) -> str:
    """A string that could be taken for another type keeps its quotes."""
    if isinstance(value, str) and any(map(str.isalpha, value)) and value not in ("null", "true", "false"):
        return value.strip()
    text = msgspec.json.format(encode(value), indent=0)
    return text if len(text) <= _ONE_LINE else msgspec.json.format(text, indent=2)
