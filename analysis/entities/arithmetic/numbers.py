"""Which formulas are tried for a number, and in what order."""

from collections.abc import Iterator, Sequence
from itertools import chain
from math import log10
from operator import ne

from ..matching.numbers import rounding_range
from ..reading.entity import Quantity
from ..reading.units import PERCENT, Unit
from . import formulas
from .conversions import conversion_factors, conversions, guessed_conversions
from .search import Derivation, Operand, Target, Term, derivation, operands_of, search
from .totals import totals
from .workings import Workings, distinct

# The highest chance that the search explains a wrong number.
_CHANCE = 0.02
_CHANCE_OF_A_CONVERSION = 0.1
_CHANCE_IF_ANNOUNCED = 0.05  # by a word such as "total"
_CHANCE_IF_ANNOUNCED_AND_SHORT = 0.11  # a figure such as 150 has so few neighbours that any search covers some


def derive_number(workings: Workings, intervals: Sequence[Term], *, only_evident: bool) -> Derivation | None:
    """`intervals` are the times between the reply's moments, in the number's unit."""
    number, statement = workings.number, workings.statement
    target = Target(number.value, *rounding_range(number, statement), _grain(number))
    evident = chain(intervals, _evident(workings))
    term = next((term for term in evident if term[0] and target.low <= term[0] <= target.high), None)
    if term is None and not only_evident and number.unit and number.kind != "amount":
        term = search(target, _conversions(workings, number.unit), _CHANCE_OF_A_CONVERSION)
    if term is None and not only_evident:
        chance = _CHANCE
        if statement.suggests_arithmetic(number):
            is_short = number.value / target.grain < 5000 and (target.grain >= 0.1 or number.kind != "amount")
            is_itemised = len(workings.sentence) > 3  # its parts are at hand, and they did not give it
            chance = _CHANCE_IF_ANNOUNCED_AND_SHORT if is_short and not is_itemised else _CHANCE_IF_ANNOUNCED
        term = search(target, _families(workings, target), chance)
        if term and any(each.start < 0 for each in operands_of(term)) and _is_slip(number, workings.pool.operands):
            return None
    if term is None:
        return None
    unit = number.unit if number.kind == "number" and number.unit is not PERCENT else None
    return derivation(term, f"{number.text} {unit.symbol}" if unit and number.text[-1].isdecimal() else number.text)


def _grain(number: Quantity) -> float:
    """`150.00` is as round as `150`."""
    grain = number.step
    while grain < 1 and round(number.value / grain) % 10 == 0:
        grain *= 10
    return grain


def _is_slip(number: Quantity, recorded: Sequence[Operand]) -> bool:
    """One digit of a long figure in the data is changed: a likelier story than a sum that the reply hides."""
    decimals = max(round(-log10(number.step)), 0)
    digits = f"{number.value:.{decimals}f}"
    if not decimals or len(digits) < 5 or digits.endswith("00"):
        return False
    others = (f"{each.value:.{decimals}f}" for each in recorded)
    return any(len(other) == len(digits) and sum(map(ne, other, digits, strict=True)) == 1 for other in others)


def _evident(workings: Workings) -> Iterator[Term]:
    """The few formulas that a reader would check first. They need no budget."""
    number, statement = workings.number, workings.statement
    sentence = workings.sentence
    if number.unit and number.kind != "amount":
        yield from conversions(sentence, number.unit) + conversion_factors(number)
    is_announced = number.kind == "amount" or statement.suggests_arithmetic(number)
    if is_announced and workings.can_be_a_sum:
        yield from _sums_beside(number, workings.line_items)
        yield from _sums_beside(number, workings.addends(workings.stated))
    if len(sentence) <= 3 and (is_announced or (number.unit is PERCENT and number.step < 1)):
        yield from _one_operation(workings, sentence)


def _sums_beside(number: Quantity, items: list[Term]) -> Iterator[Term]:
    """A total stands just after its parts, or just before them."""
    before = [item for item in items if _start(item) < number.start]
    after = items[len(before) :]
    yield from (formulas.total(after[:count]) for count in range(len(after), 1, -1))
    yield from (formulas.total(before[-count:]) for count in range(2, len(before) + 1))


def _start(term: Term | Operand) -> int:
    return term.start if isinstance(term, Operand) else _start(term[2][-1])


def _one_operation(workings: Workings, operands: Sequence[Operand]) -> list[Term]:
    addends = workings.addends(operands)
    if not workings.can_be_a_sum:
        return formulas.differences(addends)
    others = formulas.alone([each for each in operands if each.unit is not PERCENT])
    if workings.number.unit is PERCENT:
        return formulas.pairs(addends) + formulas.remainders(addends) + formulas.percentages(others)
    factors, rates = workings.factors(operands), [each for each in operands if each.unit is PERCENT]
    scaled = addends or others
    found = formulas.pairs(addends) + formulas.products(scaled, factors)
    return found + formulas.with_rates(addends, rates) + formulas.quotients(scaled, factors)


def _conversions(workings: Workings, unit: Unit) -> Iterator[list[Term]]:
    for operands in (workings.stated, workings.pool.operands):
        yield conversions(operands, unit)
        yield guessed_conversions(operands, workings.number)
    if unit.dimension == "data":
        yield guessed_conversions(workings.pool.long_numbers, workings.number)


def _families(workings: Workings, target: Target) -> Iterator[list[Term]]:
    number, stated, pool = workings.number, workings.stated, workings.pool
    yield formulas.differences(workings.addends(stated))
    if number.unit is None and number.step < 1:
        yield formulas.ratios(stated)
    yield _one_operation(workings, stated)
    if workings.statement.suggests_average(number):
        yield formulas.means(formulas.runs(workings.addends(stated)))
        yield formulas.means(workings.column_sums)
    if number.unit is PERCENT:
        yield from (formulas.percentages(formulas.alone(column)) for column in pool.columns if len(column) <= 12)
        yield formulas.percentages(formulas.alone(distinct([*stated, *pool.operands])[:30]))
        yield formulas.shares([formulas.total(formulas.alone(column)) for column in pool.columns if len(column) > 1])
    elif workings.can_be_a_sum:
        yield from totals(workings, target.neighbourhood)
    else:
        yield formulas.differences(workings.addends(distinct(pool.operands)[:30]))
