"""Values that follow from others by plain arithmetic or counting."""

import re
from collections.abc import Iterator
from datetime import date

from msgspec.structs import replace

from ....loaders.patterns import lazy
from ..claims import Mention
from ..evidence.passages import Fact
from ..reading.entity import Clock, Day, Entity, Quantity
from ..statement import Statement
from .clocks import clock_intervals, derive_clock
from .days import ages, day_intervals, derive_day
from .formulas import total
from .numbers import derive_number
from .operands import Known, Memory, Pool
from .search import Derivation, Operand, Term, derivation
from .workings import Workings

_LIST_ITEM = lazy(r"^(?:\d+[.)、]|[-*•]) ", re.MULTILINE)


class Arithmetic:
    """For one statement. Only values that have support of their own become operands."""

    def __init__(self, statement: Statement, pool: Pool, memory: Memory, today: date | None) -> None:
        self._statement, self._pool, self._memory, self._today = statement, pool, memory, today
        self._numbers: list[Operand] = []
        self._moments: list[Known] = []

    def admit(self, entity: Entity, source: Mention, fact: Fact | None = None) -> None:
        if isinstance(entity, Quantity) and entity.kind != "id":
            value, other = entity.value, entity.other_value
            if other and entity.step < 1 and fact and isinstance(fact.entity, Quantity) and fact.entity.value == other:
                value = other
            self._numbers.append(Operand(value, entity.text, entity.unit, source, fact and fact.cell, entity.start))
        elif isinstance(entity, (Day, Clock)):
            self._moments.append((entity, source))

    def keep_for_later_replies(self) -> None:
        self._memory.operands.extendleft([replace(each, start=-1) for each in self._numbers])

    def derive(self, entity: Entity, *, is_contradicted: bool) -> Derivation | None:
        """A value that the data has in another record was likely copied from there, so it gets no search."""
        key = entity.kind, entity.key
        derived = self._memory.derived.get(key)
        if derived is None and isinstance(entity, Quantity):
            derived = self._number(entity, is_contradicted)
        elif derived is None and isinstance(entity, Day) and not is_contradicted:
            derived = derive_day(entity, self._statement, self._moments, self._numbers, self._pool, self._today)
        elif derived is None and isinstance(entity, Clock):
            derived = derive_clock(entity, self._statement, self._moments, self._numbers, self._pool)
        if derived:
            self._memory.derived[key] = derived
        return derived

    def sum_beside(self, entity: Entity) -> str | None:
        """What the reply's own items come to, for a total that is near that and wrong."""
        if not isinstance(entity, Quantity) or entity.kind != "amount":
            return None
        items = Workings(entity, self._statement, self._numbers, self._memory, self._pool).line_items
        if len(items) < 2 or not self._statement.suggests_arithmetic(entity):
            return None
        right = total(items)
        return derivation(right, f"{right[0]:,.2f}").formula if 0.8 < entity.value / (right[0] or 1) < 1.25 else None

    def _number(self, number: Quantity, is_contradicted: bool) -> Derivation | None:
        if number.kind == "id" and not self._statement.suggests_arithmetic(number):
            return None
        if self._today and number.text == str(self._today.year):
            return Derivation(f"the year of the run = {number.text}", ())
        if number.is_count and (counted := self._count(number)):
            return counted
        for reading in self._readings(number):
            workings = Workings(reading, self._statement, self._numbers, self._memory, self._pool)
            if derived := derive_number(workings, self._intervals(number), only_evident=is_contradicted):
                return derived
        return None

    def _readings(self, number: Quantity) -> Iterator[Quantity]:
        yield number
        if number.other_value and number.step < 1:  # `1.150` may be over a thousand
            yield replace(number, value=number.other_value, step=1, other_value=None)
        has_cents = number.kind == "amount" and number.step == 0.01 and number.value % 1
        if has_cents and not any(each.value % 1 for each in self._pool.operands):
            yield replace(number, value=round(number.value * 100), step=1)  # data with no decimals may be in cents

    def _intervals(self, number: Quantity) -> list[Term]:
        if number.unit is None or number.unit.dimension != "duration":
            return []
        known = sorted(self._moments, key=lambda each: abs(each[0].start - number.start))[:4]
        known.sort(key=lambda each: each[0].start)
        if len(known) < 2 and len(self._pool.moments) <= 8:
            known = self._pool.moments
        years = ages(number.unit, [*self._numbers, *self._pool.operands[:20]], self._today)
        return day_intervals(number.unit, known, self._today) + clock_intervals(number.unit, known) + years

    def _count(self, number: Quantity) -> Derivation | None:
        for size, source in self._pool.collections:
            if size == number.value:
                return Derivation(f"the count of {source.path or 'the result'} = {number.text}", (source,))
        for pages in self._pool.pages:
            sizes, sources = zip(*pages, strict=True)
            if number.value in (sum(sizes), len(pages)):
                counted = f"{sources[0].path or 'entries'} in all results" if sum(sizes) == number.value else "results"
                return Derivation(f"the count of {counted} = {number.text}", sources)
        if len(_LIST_ITEM().findall(self._statement.text)) == number.value > 0:
            return Derivation(f"the count of the items listed = {number.text}", ())
        return None
