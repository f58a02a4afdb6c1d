"""A fact that looks like support and is none: it has another unit, weekday or record, or the model supplied it."""

from ...loaders.patterns import lazy
from .evidence.index import Index
from .evidence.passages import Fact
from .matching.moments import weekday_of
from .reading.entity import Clock, Day, Entity, Quantity
from .reading.units import contradict
from .records import other_record
from .statement import Statement

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_SHORT_RESULT = 400  # a longer result that repeats an argument has found it, not echoed it
_NEGATIVE = lazy(
    r"(?i)[-−–] ?\d|minus|negative|below|under|unter|sub-?zero|frost|drop|f[ae]ll|down|cold|cool|lower|less"
    r"|零下|[负降低]"
)
_JOINS_BEFORE = lazy(r"(?<=[A-Za-z\d])|(?<=\d\.)")
_JOINS_AFTER = lazy(r"[A-Za-z\d]|\.\d*[1-9]")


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
        or _other_sign(entity, fact, statement)
        or other_record(entity, fact, statement, index)
    )


def _other_weekday(day: Day, fact: Fact) -> str | None:
    weekday = weekday_of(fact.entity) if day.weekday is not None and isinstance(fact.entity, Day) else None
    if weekday is None or weekday == day.weekday:
        return None
    return f"has the wrong weekday: {fact.entity.text} is a {_WEEKDAYS[weekday]}"


def _other_unit(number: Quantity, fact: Fact) -> str | None:
    recorded = fact.entity
    if not isinstance(recorded, Quantity) or not (unit := fact.unit) or not contradict(number.unit, unit):
        return None
    if recorded.unit is None:
        return f"has another unit in the data, where it is the {fact.cell.field}"
    written = recorded.text if unit.dimension in ("money", "share") else f"{recorded.text} {unit.symbol}"
    return f"has another unit in the data, which says {written}"


def _other_sign(number: Quantity, fact: Fact, statement: Statement) -> str | None:
    """A refund of 20 is often recorded as -20, but 5 °C is never -5 °C."""
    if number.unit is None or number.unit.dimension != "temperature" or not fact.entity.text.startswith("-"):
        return None
    start, end = statement.sentence_span(number)
    return None if _NEGATIVE().search(statement.text, start, end) else f"is {fact.entity.text} in the data"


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
