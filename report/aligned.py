"""Two payloads side by side, row against row, with what differs marked."""

from collections.abc import Callable, Iterator

from rapidfuzz.distance import Indel, Postfix, Prefix

from ..loaders.payloads import parse
from .kept import Loss, find_loss
from .lines import Line, Piece, between, line, mark, plain, restyle
from .outline import Outline
from .page import UNFOLD, Cell, LazyRows, Row, Section

_SAME, _LOST, _ADDED = ("  ", ""), ("- ", "lost"), ("+ ", "added")
_MOST_PAIRS = 400_000_000  # beyond this many pairs of rows, matching them takes seconds
_FEWEST_FOLDED = 4


class Aligned:
    """`sections` go into a page, and `first_difference` is where it should open."""

    def __init__(
        self,
        before: str,
        after: str,
        titles: tuple[Line, Line],
        *,
        is_cut: bool = False,
        marked: bool = True,
        exact: bool = False,
        folded: bool = True,
    ) -> None:
        """`is_cut` says that `after` is a part of `before`. Without `marked`, rows are only lined up."""
        self.left = self._right = Outline(before, exact=exact)
        self.sections = [Section(titles[0], (), titles[1])]
        self.first_difference: tuple[Section, int] | None = None
        self._blocks: list[tuple[range, Section]] = []
        if before == after:
            self._add_same(range(len(self.left)))
        elif is_cut and not exact and isinstance(parse(after), str) and (loss := find_loss(self.left, after)):
            self._add_loss(loss, folded)
        else:
            self._right = Outline(after, exact=exact)
            for is_same, left, right in _blocks(self.left, self._right):
                self._add_pairs(left, right, marked and not is_same)

    def place_of(self, index: int | None) -> tuple[Section, int] | None:
        """Where a row of the left side is."""
        for rows, section in self._blocks:
            if index is not None and index in rows:
                return section, min(index - rows.start, len(section.rows) - 1)
        return None

    def _add(self, left: range, rows: LazyRows | list[Row], differs: bool) -> None:
        section = Section((), rows)
        self.sections.append(section)
        self._blocks.append((left, section))
        if differs and self.first_difference is None:
            self.first_difference = (section, 0)

    def _add_left(self, rows: range, make: Callable[[int], Row], differs: bool) -> None:
        self._add(rows, LazyRows(len(rows), lambda n: make(rows[n]), lambda n: self.left.searchable(rows[n])), differs)

    def _add_same(self, rows: range) -> None:
        def twice(index: int) -> Row:
            cell = self.left.cell(index, sign=_SAME)
            return Row(cell, cell)

        self._add_left(rows, twice, differs=False)

    def _add_pairs(self, left: range, right: range, differs: bool) -> None:
        def make(number: int) -> Row:
            old = self.left.styled(left[number]) if number < len(left) else None
            new = self._right.styled(right[number]) if number < len(right) else None
            adds = differs and not (old and new and plain(old).startswith(plain(new).rstrip(",")))
            if differs:
                old, new = _marked(old, new, "lost"), _marked(new, old, "added")
            return Row(
                Cell() if old is None else self.left.cell(left[number], old, _LOST if differs else _SAME),
                Cell() if new is None else self._right.cell(right[number], new, _ADDED if adds else _SAME),
            )

        def text(number: int) -> str:
            sides = ((self.left, left), (self._right, right))
            return "\n".join(side.searchable(rows[number]) for side, rows in sides if number < len(rows))

        self._add(left, LazyRows(max(len(left), len(right)), make, text), differs)

    def _add_loss(self, loss: Loss, folded: bool) -> None:
        self._add_same(range(loss.first))
        self._add(range(loss.first, loss.first + 1), [self._edge(loss, loss.first)], differs=True)
        end = loss.last if loss.kept_after else loss.last + 1
        lost = range(loss.first + 1, end)
        for rows, items in _folds(self.left, lost) if folded else [(lost, 0)]:
            if items:
                summary = self.left.cell(rows.start, line((f"⋯ {items:,} more items", "lost")), _LOST)
                self._add(rows, [Row(summary, Cell(), UNFOLD)], differs=True)
            else:
                self._add_left(rows, self._lost_row, differs=True)
        if loss.first < end == loss.last:
            self._add(range(end, end + 1), [self._edge(loss, end)], differs=True)
        self._add_same(range(loss.last + 1, len(self.left)))

    def _lost_row(self, index: int) -> Row:
        return Row(self.left.cell(index, restyle(self.left.styled(index), "lost"), _LOST), Cell())

    def _edge(self, loss: Loss, index: int) -> Row:
        """A row that the cut goes through."""
        whole = self.left.styled(index)
        start = loss.kept_before if index == loss.first else 0
        end = max(len(plain(whole)) - (loss.kept_after if index == loss.last else 0), start)
        scissors: list[Piece] = []
        if index == loss.first:
            scissors = [
                (loss.notice, "added"),
                (" " if start or loss.notice else "", ""),
                ("✂\xa0cut\xa0here\xa0", "error"),
            ]
        kept = (*between(whole, 0, start), *scissors, *between(whole, end))
        return Row(self.left.cell(index, mark(whole, start, end, "lost"), _LOST), self.left.cell(index, kept, _SAME))


def _blocks(left: Outline, right: Outline) -> Iterator[tuple[bool, range, range]]:
    """Runs of rows that are the same on both sides, and runs that are not."""
    old, new = (list(map(side.fingerprint, range(len(side)))) for side in (left, right))
    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    old_end, new_end = len(old) - tail, len(new) - tail
    matches = [(0, 0, head)]
    if (old_end - head) * (new_end - head) <= _MOST_PAIRS:
        found = Indel.editops(old[head:old_end], new[head:new_end]).as_matching_blocks()
        matches += [(head + block.a, head + block.b, block.size) for block in found if block.size]
    at_left = at_right = 0
    for start_left, start_right, length in (*matches, (old_end, new_end, tail)):
        if (start_left, start_right) != (at_left, at_right):
            yield False, range(at_left, start_left), range(at_right, start_right)
        at_left, at_right = start_left + length, start_right + length
        yield True, range(start_left, at_left), range(start_right, at_right)


def _marked(text: Line | None, other: Line | None, style: str) -> Line | None:
    """With the part between what the two rows start and end with in a style."""
    if text is None:
        return None
    own, others = plain(text), plain(other or ())
    start = Prefix.similarity(own, others)
    end = len(own) - Postfix.similarity(own[start:], others[start:])
    # Whole words and numbers: 412 against 472 is easier to see than 1 against 7.
    while start and _is_in_word(own[start - 1]):
        start -= 1
    while end < len(own) and _is_in_word(own[end]):
        end += 1
    return mark(text, start, end, f"{style} strong" if other else style)


def _is_in_word(character: str) -> bool:
    return character.isascii() and (character.isalnum() or character == ".")


def _folds(outline: Outline, lost: range) -> Iterator[tuple[range, int]]:
    """The lost rows in runs, each with how many items it folds, if any.

    The rest of a list that the cut went through is folded where it would push later lost fields off the screen.
    """
    last_field = next((index for index in reversed(lost) if not outline.closes(index)), lost.start)
    start = lost.start
    while start < last_field:
        depth = outline.depth(start)
        end = next((index for index in range(start, last_field) if outline.depth(index) < depth), None)
        if end is None:
            break
        if outline.closes(start):
            yield range(start, start + 1), 0
            start += 1
            continue
        items = sum(outline.depth(index) == depth and not outline.closes(index) for index in range(start, end))
        is_folded = outline.written(end).startswith("]") and end - start >= _FEWEST_FOLDED and items > 1
        yield range(start, end), items if is_folded else 0
        start = end
    yield range(start, lost.stop), 0
