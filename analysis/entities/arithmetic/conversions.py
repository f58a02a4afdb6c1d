"""The same quantity in another unit."""

from collections.abc import Iterator, Sequence
from math import log

from ....loaders.patterns import lazy
from ..reading.entity import Quantity
from ..reading.units import Unit, units_like
from .search import Operand, Term

# What a field is often called when it holds this dimension in a unit that it does not name.
_FIELD_NAMES = {
    "temperature": lazy(r"(?i)temp|high|low|feels|温"),
    "duration": lazy(r"(?i)duration|time|elapsed|latency|delay|dauer|时"),
    "length": lazy(r"(?i)dist|length|height|width|depth|alt|elev|距|长|高"),
    "mass": lazy(r"(?i)weight|mass|gewicht|重"),
    "data": lazy(r"(?i)size|length|memory|disk|storage|大小"),
    "speed": lazy(r"(?i)speed|gust|velocity|速"),
}
_SMALLEST_BARE_SIZE = 100_000  # commands such as df and ls give bytes or blocks with no unit


def conversions(operands: Sequence[Operand], unit: Unit) -> list[Term]:
    """Of the operands that are written in a unit."""
    alike = units_like(unit)
    return [term for each in operands if each.unit and each.unit in alike for term in _converted(each, each.unit, unit)]


def guessed_conversions(operands: Sequence[Operand], number: Quantity) -> list[Term]:
    """Of bare numbers, tried in each unit. Only a long figure, or a fitting field, makes a hit mean something."""
    unit = number.unit
    if unit is None:
        return []
    field = _FIELD_NAMES.get(unit.dimension)
    return [
        term
        for each in operands
        if each.unit is None or (each.unit.vague and each.unit.dimension == unit.dimension)
        if _is_long(number)
        or each.unit
        or (field and each.cell and field().search(each.cell.field))
        or (unit.dimension == "data" and each.value >= _SMALLEST_BARE_SIZE)
        for source in units_like(unit)
        for term in _converted(each, source, unit)
    ]


def conversion_factors(number: Quantity) -> list[Term]:
    """That a kilogram is 2.205 pounds needs no source."""
    unit = number.unit
    if unit is None or not _is_long(number) or number.step >= 1:
        return []
    return [(other.convert(1, unit), f"1 {other.symbol}", ()) for other in units_like(unit) if other.zero == unit.zero]


def _is_long(number: Quantity) -> bool:
    return number.value / number.step >= (100 if number.step < 1 else 1000)


def _converted(operand: Operand, source: Unit, unit: Unit) -> Iterator[Term]:
    yield abs(source.convert(operand.value, unit)), f"{{}} {source.symbol}", (operand,)
    if source.zero != unit.zero:  # numbers are read without their sign, which matters here
        yield abs(source.convert(-operand.value, unit)), f"{{}} {source.symbol} below zero", (operand,)
    if unit.dimension == "data":  # a kilobyte is also 1,000 bytes
        yield operand.value * 1000 ** round(log(source.factor / unit.factor, 1024)), f"{{}} {source.symbol}", (operand,)
