"""The families of formulas for totals, balances and the like, from the likeliest to the most far-fetched."""

from collections.abc import Iterator
from itertools import chain, combinations, islice

from ....loaders.patterns import lazy
from ..reading.units import PERCENT
from .formulas import (
    TIMES,
    across,
    balances,
    corrections,
    differences,
    orders,
    pairs,
    products,
    quotients,
    runs,
    subsets,
    total,
    with_rates,
)
from .operands import MONEY_FIELD
from .search import Operand, Term
from .workings import Workings, distinct

_COUNTED = lazy(r"(?<![\w.-])(\d+) +([^\W\d]{3,}?)s?\b")


def totals(workings: Workings, near: tuple[float, float]) -> Iterator[list[Term]]:
    pool, items = workings.pool, workings.line_items
    stated = workings.addends(workings.stated)
    wholes = runs(stated) + runs(items)
    yield wholes
    earlier = [each.term for each in islice(reversed(workings.memory.derived.values()), 3) if each.term]
    yield [term for each in earlier for term in corrections(each, workings.stated)]
    columns = workings.column_sums
    yield columns + pool.row_products
    yield across([total(items)], columns, near) if len(items) > 1 else []

    known = distinct([*workings.stated, *workings.memory.operands])
    said, counts = workings.addends(known)[:20], _counts(workings, known)
    rates = [each for each in distinct([*known, *pool.operands]) if _is_rate(each)][:4]
    yield products(stated, counts)
    yield pairs(said)
    yield across(stated, columns, near)
    yield from _orders(workings, rates, near, spare=0)
    yield _named_order(workings)
    yield products(differences(stated) + wholes, counts)
    yield with_rates(stated + wholes + items, rates)

    kindred = _kindred(workings, known)
    yield subsets(kindred) if len(kindred) <= 6 else []
    yield across([*stated, total(items)] if len(items) > 1 else stated, kindred, near)
    yield across(said, kindred, near)
    yield products(said + kindred, counts)
    yield products(kindred[:12], _two_counts(counts))
    yield with_rates(said + kindred[:20] + columns, rates)
    yield from _orders(workings, rates, near, spare=2)
    yield subsets(items[:9])
    yield balances(items[:7])
    yield across(said, columns + products(said, counts), near)
    yield from (subsets(workings.addends(column)) for column in pool.columns[:12] if len(column) <= 8)
    yield pairs(kindred[:40])
    yield across(stated, differences(kindred[:20]), near)
    yield across(with_rates(stated + wholes[:10] + items, rates), stated, near)
    yield subsets(said[:8])
    yield balances(said[:8])

    # Where it is known which fields hold such values, a seat count is not added to a price.
    data = kindred or workings.addends(distinct(pool.operands))
    yield across(said, data[:100], near)
    yield pairs(data[:50])
    yield products(data[:40], workings.factors([*known, *pool.operands])[:20]) + with_rates(data[:40], rates)
    yield quotients(data[:40] + columns, counts)
    yield across(products(data[:12], counts), data[:12], near)


def _is_rate(operand: Operand) -> bool:
    return operand.unit is PERCENT or (operand.unit is None and operand.value < 1)


def _counts(workings: Workings, known: list[Operand]) -> list[Operand]:
    """What an amount may be multiplied by: a number that was said, or the length of a short list."""
    said = [each for each in workings.factors([*known, *workings.pool.asked]) if each.value < 1000][:6]
    sizes = [Operand(size, str(size), None, source) for size, source in workings.pool.collections if 1 < size < 10]
    return distinct(said + distinct(sizes)[:3])


def _two_counts(counts: list[Operand]) -> list[Operand]:
    """Rooms times nights."""
    return [Operand(a.value * b.value, f"{a.text} × {b.text}", None, a.source) for a, b in combinations(counts[:4], 2)]


def _kindred(workings: Workings, known: list[Operand]) -> list[Term]:
    """The data's values of the number's own sort, by their unit or by their field."""
    unit = workings.number.unit
    fields = {each.cell.field for each in known if each.cell and each.unit is unit} - {""}
    if workings.number.kind == "amount":
        names = {each.cell.field for each in workings.pool.operands if each.cell}
        fields.update(filter(MONEY_FIELD().search, names))
    return workings.addends(
        distinct(
            each
            for each in workings.pool.operands
            if (unit and each.unit is unit) or _field(each) in fields or _is_answer(each)
        )
    )


def _field(operand: Operand) -> str:
    return operand.cell.field if operand.cell else ""


def _is_answer(operand: Operand) -> bool:
    """A result that is one bare number, as a calculator gives."""
    return operand.cell is not None and operand.cell.offset == 0 and operand.cell.text == operand.text


def _orders(workings: Workings, rates: list[Operand], near: tuple[float, float], spare: int) -> Iterator[list[Term]]:
    """A total whose parts the reply leaves out: the user's quantities at the data's prices, and any extras.

    `spare` is how many of a field's values may go unused, as when a price was looked up twice.
    """
    unit = workings.number.unit
    asked = (each for each in workings.pool.asked if each.unit is None or each.unit not in (unit, PERCENT))
    quantities = [each for each in asked if each.value < 1000][:4]
    columns = [prices for column in workings.pool.columns if 0 < len(prices := workings.addends(column)) <= 5]
    columns.sort(key=lambda column: (not MONEY_FIELD().search(_column_field(column)), -len(column)))
    priced = (
        term
        for count in range(len(quantities), 0, -1)
        for column in columns[:12]
        if min(spare, 1) <= len(column) - count <= spare
        for chosen in combinations(quantities, count)
        for term in orders(chosen, column)
    )
    goods = list(islice(chain(() if spare else workings.pool.row_products, priced), 40))
    if not goods:
        return
    extras = [total(column) for column in columns[:12]]
    yield goods
    yield (with_extra := [total([term, extra]) for term in goods for extra in extras])
    yield (rated := with_rates(goods, rates))
    yield across(goods + rated[:40], extras, near)
    yield with_rates(with_extra[:60], rates)


def _named_order(workings: Workings) -> list[Term]:
    """`2 adults and 3 bags`, at the prices of the fields `adult` and `bag_fee`."""
    pool = workings.pool
    counts = {each.text: each for each in pool.asked}
    lines: list[Term] = []
    for count, noun in _COUNTED().findall(" ".join(pool.questions))[:6]:
        prices = workings.addends(each for each in pool.operands if noun.lower() in _field(each).lower())
        if count in counts and len(prices) == 1:
            lines.append((counts[count].value * prices[0][0], TIMES, (counts[count], prices[0])))
    return [total(lines)] if len(lines) > 1 else []


def _column_field(column: list[Term]) -> str:
    first = column[0][2][0]
    return _field(first) if isinstance(first, Operand) else ""
