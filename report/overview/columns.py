"""Tables whose columns have fixed widths, so that they fit 80 cells and their headings stay above them."""

from collections.abc import Iterable

from .. import units
from ..labels import MARKS
from ..lines import Line, Piece, fit, joined, line, spread
from ..page import Cell, Row, Section, remark

NOTHING: Piece = ("·", "dim")

type Value = Piece | str | list[Piece]


class Columns:
    def __init__(self, *headings: tuple[str, int]) -> None:
        """A negative width aligns the column to the right."""
        self._headings = headings

    def line(self, *values: Value) -> Line:
        return joined(" ", (_aligned(value, width) for value, (_, width) in zip(values, self._headings, strict=False)))

    def row(self, *values: Value, link: object) -> Row:
        return Row(Cell(self.line(*values)), link=link)

    def section(self, rows: Iterable[Row], when_empty: str) -> Section:
        *first, (last, width) = self._headings
        names = [(name, "dim" if place else "heading") for place, (name, _) in enumerate(first)]
        title = joined(" ", [self.line(*names), line((last.rjust(-width), "dim"))])
        return Section(title, list(rows) or [remark(when_empty)])


def count(number: int, style: str = "") -> Piece:
    return (units.tokens(number), style) if number else NOTHING


def moment(time_ns: int, now_ns: int) -> str:
    """To the minute this year, and otherwise to the day."""
    then = units.clock(time_ns)
    return then[5:16] if then[:4] == units.clock(now_ns)[:4] else then[:10]


def milliseconds(amount: float | None) -> Piece:
    return NOTHING if amount is None else (units.duration(round(amount * 1e6)), "")


def dollars(amount: float | None) -> Piece:
    return NOTHING if amount is None else (units.cost(amount), "")


def kind_label(kind: str, style: str = "") -> list[Piece]:
    return [(MARKS.get(kind, ("!",))[0], style), (f" {kind}", "")]


def _aligned(value: Value, width: int) -> Line:
    shown = tuple(value) if isinstance(value, list) else line(value)
    return fit(shown, width) if width > 0 else spread((), shown, -width)
