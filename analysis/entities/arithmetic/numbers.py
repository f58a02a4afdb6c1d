"""Which formulas are tried for a number, and in what order."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, islice
from math import log10
from operator import ne

from ..matching import rounding_range
from ..reading.entity import Quantity, lazy
from ..reading.units import PERCENT
from ..statement import Statement
from . import formulas as f
from .operands import Memory, Pool
from .search import Derivation, Operand, Target, Term, derivation, operands_of, search

# The highest chance that a wrong number is explained. A whole number has few neighbours, so it needs more.
_CHANCE = 0.02
_CHANCE_IF_WHOLE_AND_ANNOUNCED = 0.15
_NEAREST = 14  # of a reply's numbers
_TIMES = lazy(r"\W*(?:[x×*]|times|for|each for|乘以?|共)\W*")


class NumberSearch:
    def __init__(
        self, number: Quantity, statement: Statement, stated: Sequence[Operand], memory: Memory, pool: Pool
    ) -> None:
        self._number, self._statement, self._memory, self._pool = number, statement, memory, pool
        nearest = sorted(stated, key=lambda each: abs(each.start - number.start))[:_NEAREST]
        self._stated = sorted(nearest, key=lambda each: each.start)
        self._is_announced = statement.suggests_arithmetic(number)
        self._is_additive = number.unit is None or number.unit.dimension != "temperature"

    def derive(self, intervals: Sequence[Term]) -> Derivation | None:
        """`intervals` are the times between the reply's moments, in the number's unit."""
        number = self._number
        value, grain = number.value, number.step
        while grain < 1 and abs(value / (grain * 10) - round(value / (grain * 10))) < 1e-9:
            grain *= 10
        target = Target(value, *rounding_range(number, self._statement), grain)
        term = next((term for term in (*intervals, *self._evident()) if target.low <= term[0] <= target.high), None)
        if term is None:
            is_coarse = value / grain < 5000 and grain >= 0.1
            chance = _CHANCE_IF_WHOLE_AND_ANNOUNCED if is_coarse and self._is_announced else _CHANCE
            term = search(target, self._families(), chance)
            if term and any(each.start < 0 for each in operands_of(term)) and self._is_slip():
                return None
        if term is None:
            return None
        return derivation(
            term,
            number.text
            + (
                f" {number.unit.symbol}"
                if number.unit and number.kind == "number" and number.unit is not PERCENT
                else ""
            ),
        )

    def _is_slip(self) -> bool:
        """One digit of a long figure in the data is changed: a likelier story than a sum that the reply hides."""
        decimals = max(round(-log10(self._number.step)), 0)
        digits = f"{self._number.value:.{decimals}f}"
        if not decimals or digits.endswith("00"):
            return False
        recorded = (f"{each.value:.{decimals}f}" for each in self._pool.operands)
        return len(digits) > 4 and any(
            len(each) == len(digits) and sum(map(ne, each, digits)) == 1 for each in recorded
        )

    def _like(self, operands: Sequence[Operand]) -> list[Term]:
        """Those that can be added to give the number."""
        unit = self._number.unit
        return f.alone(
            [
                each
                for each in operands
                if each.unit is unit
                or (
                    each.unit is None
                    and (
                        each.value % 1 or _is_whole_cell(each) or (each.start >= 0 and each.value > 20) or unit is None
                    )
                )
                or (unit is None and self._number.step < 1 and each.unit is not PERCENT)
            ]
        )

    def _factors(self, operands: Sequence[Operand]) -> list[Operand]:
        unit = self._number.unit
        found = {
            each.value: each
            for each in operands
            if each.value != 1 and each.unit is not PERCENT and (each.unit is None or each.unit is not unit)
        }
        return list(found.values()) if self._is_additive else []

    def _evident(self) -> Iterator[Term]:
        """The few formulas that a reader would check first. They need no budget."""
        number = self._number
        start, end = self._statement.sentence_span(number)
        sentence = [each for each in self._stated if start <= each.start < end]
        if number.unit:
            yield from f.conversions(sentence, number.unit, guess=False)
        if not (self._is_announced or number.kind == "amount"):
            return
        if self._is_additive:
            for items in (self._items, self._like(self._stated)):
                before = [item for item in items if _start(item) < number.start]
                after = items[len(before) :]
                yield from (f.total(before[-count:]) for count in range(2, len(before) + 1))
                yield from (f.total(after[:count]) for count in range(2, len(after) + 1))
        if len(sentence) <= 3:
            yield from self._simple(sentence)

    @cached_property
    def _items(self) -> list[Term]:
        """The reply's amounts, each times the quantity that is written with it."""
        items: list[Term] = []
        text, operands = self._statement.text, self._stated
        amounts = {term[2][0]: term for term in self._like(operands)}
        used: Operand | None = None
        for place, operand in enumerate(operands):
            if (term := amounts.get(operand)) is None:
                continue
            before, after = (
                operands[place - 1] if place else None,
                operands[place + 1] if place + 1 < len(operands) else None,
            )
            if (
                after
                and after not in amounts
                and after.unit is not PERCENT
                and _TIMES().fullmatch(text, operand.start + len(operand.text), after.start)
            ):
                used = after
            elif (
                before
                and before is not used
                and before not in amounts
                and before.unit is not PERCENT
                and operand.start - before.start < 60
            ):
                used = before
            else:
                items.append(term)
                continue
            items += f.products([term], [used])
        return items

    def _simple(self, operands: Sequence[Operand]) -> list[Term]:
        """One operation on two of the operands."""
        like, factors = self._like(operands), self._factors(operands)
        if self._number.unit is PERCENT:
            rest: list[Term] = [(100 - term[0], "100% − {}", (term,)) for term in like]
            return (
                f.pairs(like) + rest + f.percentages(f.alone([each for each in operands if each.unit is not PERCENT]))
            )
        if not self._is_additive:
            return f.differences(like)
        rates = [each for each in operands if each.unit is PERCENT]
        scaled = f.alone([each for each in operands if each.unit is not PERCENT]) if not like else like
        return f.pairs(like) + f.products(scaled, factors) + f.with_rates(like, rates) + f.quotients(scaled, factors)

    def _families(self) -> Iterator[list[Term]]:
        number, pool = self._number, self._pool
        if number.unit and number.kind != "amount":
            yield f.conversions([*self._stated, *pool.operands], number.unit, guess=False)
            yield f.conversions(self._stated, number.unit, guess=True)
            yield f.conversions(pool.operands, number.unit, guess=True)
        yield f.differences(self._like(self._stated))
        yield self._simple(self._stated)
        if self._statement.suggests_average(number):
            yield f.means(f.runs(self._like(self._stated)))
            yield f.means(self._column_sums)
        if number.unit is PERCENT:
            yield from (f.percentages(f.alone(column)) for column in pool.columns if 1 < len(column) <= 12)
            yield f.percentages(f.alone(_distinct([*self._stated, *pool.operands])[:30]))
        elif self._is_additive:
            yield from self._sums()
        else:
            yield f.differences(self._like(_distinct(pool.operands)[:30]))

    @cached_property
    def _column_sums(self) -> list[Term]:
        return [f.total(like) for column in self._pool.columns if len(like := self._like(column)) > 1]

    def _sums(self) -> Iterator[list[Term]]:
        pool = self._pool
        stated = self._like(self._stated)
        known = _distinct([*self._stated, *self._memory.operands])
        said = self._like(known)[:20]
        asked = [each for each in pool.operands if each.cell and each.cell.origin.place == "user"]
        counts = [each for each in self._factors([*known, *asked]) if each.value < 1000][:6]
        sizes = {size: Operand(size, str(size), None, source) for size, source in pool.collections if 1 < size < 10}
        counts += [each for size, each in sizes.items() if all(count.value != size for count in counts)][:3]
        rates = [each for each in _distinct([*known, *pool.operands]) if each.unit is PERCENT or each.value < 1][:4]
        fields = {each.cell.field for each in known if each.cell and each.unit is self._number.unit}
        data = self._like(_distinct(pool.operands))
        kindred = self._like(
            _distinct(
                [
                    each
                    for each in pool.operands
                    if each.cell and (each.cell.field in fields or (each.unit and each.unit is self._number.unit))
                ]
            )
        )

        wholes = f.runs(stated) + f.runs(self._items)
        yield wholes
        sums = [each.term for each in islice(reversed(self._memory.derived.values()), 3) if each.term]
        yield [term for each in sums for term in f.corrections(each, self._stated)]
        yield self._column_sums + self._row_products()
        yield f.products(stated, counts)
        yield f.pairs(said)
        yield f.across(stated, self._column_sums)
        yield from self._orders(asked, rates)
        yield f.products(f.differences(stated) + wholes, counts)
        yield f.with_rates(stated + wholes + self._items, rates)
        yield f.across(stated, kindred)
        yield f.products(said + kindred, counts)
        yield f.subsets(self._items[:9])
        yield f.balances(self._items[:7])
        yield f.across(said, self._column_sums + f.products(said, counts))
        for column in pool.columns[:12]:
            yield f.subsets(self._like(column)) if len(column) <= 8 else []
        yield f.pairs(kindred[:40])
        yield f.across(said, data[:100])
        yield f.across(stated, f.differences(kindred[:20]))
        yield f.across(f.with_rates(stated + wholes[:10] + self._items, rates), stated)
        yield f.balances(said[:8])
        yield f.pairs(data[:50])
        yield f.products(data[:40], self._factors([*known, *pool.operands])[:20]) + f.with_rates(data[:40], rates)
        yield f.quotients(data[:40] + self._column_sums, counts)

    def _row_products(self) -> list[Term]:
        """Quantity times price, over the rows of a table."""
        sums: list[Term] = []
        columns = [column for column in self._pool.columns if len(column) > 1][:20]
        for first, second in combinations(columns, 2):
            if len(first) == len(second) and all(
                a.cell and b.cell and a is not b and a.cell.record is b.cell.record
                for a, b in zip(first, second, strict=True)
            ):
                sums.append(
                    f.total([(a.value * b.value, "{} × {}", (a, b)) for a, b in zip(first, second, strict=True)])
                )
        return sums

    def _orders(self, asked: list[Operand], rates: list[Operand]) -> Iterator[list[Term]]:
        """A total whose parts the reply leaves out: the user's quantities at the data's prices, and any extras."""
        quantities = [
            each
            for each in asked
            if each.value < 1000 and each.value % 1 == 0 and (each.unit is None or each.unit is not self._number.unit)
        ][:4]
        columns = [like for column in self._pool.columns if 0 < len(like := self._like(column)) <= 5][:16]
        goods = self._row_products()
        for count in range(len(quantities), 0, -1):
            for chosen in combinations(quantities, count):
                goods += [term for column in columns if len(column) == count for term in f.orders(chosen, column)]
        goods = goods[:60]
        extras = [f.total(column) for column in columns]
        yield goods
        yield [f.total([term, extra]) for term in goods for extra in extras]
        yield (rated := f.with_rates(goods, rates))
        yield f.across(goods + rated[:60], extras)


def _is_whole_cell(operand: Operand) -> bool:
    """A field's own value, which may be in any unit. A bare number in prose is a count."""
    return operand.start < 0 and operand.cell is not None and operand.cell.text == operand.text


def _start(term: "Term | Operand") -> int:
    return term.start if isinstance(term, Operand) else _start(term[2][-1])


def _distinct(operands: Sequence[Operand]) -> list[Operand]:
    found: dict[float, Operand] = {}
    for operand in operands:
        found.setdefault(operand.value, operand)
    return list(found.values())
