"""A fact that looks like support and is none: it has another unit, field or record, or the model supplied it."""

from collections.abc import Iterator
from itertools import islice

from ...loaders.values import Json
from .evidence.index import Index
from .evidence.passages import Cell, Fact, Record
from .matching import weekday_of
from .reading.entity import Clock, Day, Entity, Quantity, lazy
from .reading.units import contradict, field_words, unit_named
from .records import other_record
from .statement import Statement

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_SHORT_RESULT = 400  # a longer result that repeats an argument has found it, not echoed it
_JOINS_BEFORE = lazy(r"(?<=[A-Za-z\d])|(?<=\d\.)")
_JOINS_AFTER = lazy(r"[A-Za-z\d]|\.\d*[1-9]")
_WORD = lazy(r"[a-z]{3,}")
_LEAD_IN = lazy(r"[a-z -]*(?:[:=] ?)?[*-]*\Z")


def conflict_between(entity: Entity, fact: Fact, statement: Statement, index: Index) -> str | None:
    """What is wrong, in words that can follow the entity in a sentence."""
    if isinstance(entity, Day):
        return _other_weekday(entity, fact)
    if isinstance(entity, Clock):
        return other_record(entity, fact, statement, index)
    if not isinstance(entity, Quantity) or entity.kind == "id":
        return None
    return (
        _other_unit(entity, fact)
        or other_record(entity, fact, statement, index)
        or _other_field(entity, fact, statement)
    )


def _other_weekday(day: Day, fact: Fact) -> str | None:
    weekday = weekday_of(fact.entity) if day.weekday is not None and isinstance(fact.entity, Day) else None
    if weekday is None or weekday == day.weekday:
        return None
    return f"has the wrong weekday: {fact.entity.text} is a {_WEEKDAYS[weekday]}"


def _other_unit(number: Quantity, fact: Fact) -> str | None:
    if number.unit and (unit := fact.unit) and contradict(number.unit, unit):
        return f"is in {unit.symbol} in the data, not in {number.unit.symbol}"
    return None


def _other_field(number: Quantity, fact: Fact, statement: Statement) -> str | None:
    """The words before the number name one field of the record, and nothing names the field that holds it.

    Amounts are spared, since price, cost and total stand in for each other.
    """
    cell = fact.cell
    if number.kind == "amount" or number.is_count or fact.entity.text != cell.text or not cell.field:
        return None
    if statement.names_any(number, cell.path_words):
        return None
    lead_in = _LEAD_IN().search(statement.before(number, 50))
    words = {word.removesuffix("s") for word in _WORD().findall(lead_in[0] if lead_in else "")}
    for name in _number_fields(_row_of(cell).content, 0) if words else ():
        own = [word for word in field_words(name) if len(word) > 2 and not unit_named(word)]
        if own and all(word.removesuffix("s") in words for word in own):
            return f"is the {cell.field} in the data, not the {name}"
    return None


def _row_of(cell: Cell) -> Record:
    """The list entry, or else the whole result, that the cell is a part of."""
    record = cell.record
    while record.parent and not record.is_line and not (isinstance(record.key, int) and len(record.parent.content) > 1):
        record = record.parent
    return record


def _number_fields(content: Json, depth: int) -> Iterator[str]:
    if isinstance(content, dict) and depth < 3:
        for name, item in islice(content.items(), 50):
            if type(item) in (int, float):
                yield name
            yield from _number_fields(item, depth + 1)


def is_echo(fact: Fact) -> bool:
    """The tool gave back what the model had passed to it."""
    origin, text = fact.cell.origin, fact.entity.text
    if text not in origin.arguments or origin.call is None:
        return False
    if text != fact.cell.text and len(origin.call.result or "") > _SHORT_RESULT:
        return False
    return _stands_alone(text, origin.arguments)


def _stands_alone(needle: str, text: str) -> bool:
    start = text.find(needle)
    while start >= 0:
        end = start + len(needle)
        if not (_JOINS_BEFORE().match(text, start) or _JOINS_AFTER().match(text, end)):
            return True
        start = text.find(needle, end)
    return False
