"""The part that each nearby number can play in a formula for one number of a reply."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from ....loaders.patterns import lazy
from ..reading.entity import Quantity
from ..reading.units import PERCENT
from ..statement import Statement
from . import formulas
from .operands import Memory, Pool
from .search import Operand, Term

_NEAREST = 14  # of a reply's numbers
_LARGEST_BARE_COUNT = 20
_TIMES = lazy(r"\W{0,40}(?:[x×*]|times|for|each for|乘以?|共)\W*+")


class Workings:
    def __init__(
        self, number: Quantity, statement: Statement, stated: Sequence[Operand], memory: Memory, pool: Pool
    ) -> None:
        self.number, self.statement, self.memory, self.pool = number, statement, memory, pool
        nearest = sorted(stated, key=lambda each: abs(each.start - number.start))[:_NEAREST]
        self.stated = sorted(nearest, key=lambda each: each.start)
        start, end = statement.sentence_span(number)
        self.sentence = [each for each in self.stated if start <= each.start < end]
        self.can_be_a_sum = number.unit is None or number.unit.dimension != "temperature"

    def addends(self, operands: Iterable[Operand]) -> list[Term]:
        return formulas.alone([each for each in operands if self._is_addend(each)])

    def _is_addend(self, operand: Operand) -> bool:
        unit = self.number.unit
        if operand.unit is unit:
            return True
        if operand.unit is not None:
            return unit is None and self.number.step < 1 and operand.unit is not PERCENT
        if operand.value % 1:
            return True
        if operand.start >= 0:
            return operand.value > _LARGEST_BARE_COUNT
        # A field's own value may be in any unit, but a bare whole number in prose is a count.
        return operand.cell is not None and operand.cell.text == operand.text

    def factors(self, operands: Iterable[Operand]) -> list[Operand]:
        return distinct(each for each in operands if self._is_factor(each)) if self.can_be_a_sum else []

    def _is_factor(self, operand: Operand) -> bool:
        return operand.value != 1 and (operand.unit is None or operand.unit not in (PERCENT, self.number.unit))

    @cached_property
    def line_items(self) -> list[Term]:
        """The reply's amounts, each times the quantity that is written with it."""
        items: list[Term] = []
        taken: Operand | None = None
        padded = [None, *self.stated, None]
        for before, operand, after in zip(padded, self.stated, padded[2:], strict=False):
            if not self._is_addend(operand):
                continue
            end = operand.start + len(operand.text)
            if after and self._is_quantity(after) and _TIMES().fullmatch(self.statement.text, end, after.start):
                taken = after
            elif before and before is not taken and self._is_quantity(before) and operand.start - before.start < 60:
                taken = before
            else:
                items += formulas.alone([operand])
                continue
            items += formulas.products(formulas.alone([operand]), [taken])
        return items

    def _is_quantity(self, operand: Operand) -> bool:
        is_amount = operand.unit is not None and operand.unit.dimension == "money"
        return self._is_factor(operand) and not is_amount and (operand.unit is not None or operand.value % 1 == 0)

    @cached_property
    def column_sums(self) -> list[Term]:
        columns = (self.addends(column) for column in self.pool.columns)
        return [formulas.total(column) for column in columns if len(column) > 1]


def distinct(operands: Iterable[Operand]) -> list[Operand]:
    found: dict[float, Operand] = {}
    for operand in operands:
        found.setdefault(operand.value, operand)
    return list(found.values())
