"""A value that is in the data, but in another record than the sentence gives it to."""

from collections.abc import Iterator
from functools import cached_property, lru_cache

from ...loaders.values import Json
from .evidence.index import Index
from .evidence.passages import Cell, Fact, Record, read_cell
from .matching import matches, same_day
from .reading.entity import Day, Entity, Literal, Quantity, lazy
from .reading.moments import bare_days
from .statement import Statement

_SPAN_OF_TIME = lazy(
    r"\b(?:from|since|until|till|between|through|throughout|before|after|by|to|and|of|than)(?: the)?(?: (?:early|mid|late|end of))?[ -]\Z"
    r"|[-–从自到至] ?\Z"
)
_CLAUSE_BREAK = lazy(r"[,;，；]|\b(?:and|but|while|whereas|then|with|before|after|instead|than|not)\b")
_LONGEST_LABEL = 300


class Subjects:
    """The dates and ids that a sentence names, which say what record each of its values is about."""

    def __init__(self, value: Entity, statement: Statement, index: Index) -> None:
        self._value, self._statement, self._index = value, statement, index

    def conflict(self, fact: Fact) -> str | None:
        if fact.cell.origin.place not in ("result", "document", "history"):
            return None
        for kind in (Day, Literal):
            named = [each for each in self._named if isinstance(each, kind)]
            if named and not any(_belongs(fact.cell, each) for each in named):
                subject = self._subject(named)
                if subject and (owner := self._other_owner(fact.cell, subject)):
                    field = f"the {fact.cell.field}" if fact.cell.field else "a value"
                    return f"is {field} of {owner}, not of {subject.text}"
        return None

    @cached_property
    def _named(self) -> list[Entity]:
        statement, value = self._statement, self._value
        named = [
            each
            for each in statement.neighbours(value)
            if each is not value and (each.kind == "id" or isinstance(each, Day))
        ]
        named = [Literal("id", each.text, each.start) if isinstance(each, Quantity) else each for each in named]
        for day in bare_days(statement.text, *statement.sentence_span(value)):
            if not any(each.start <= day.start < each.end for each in named):
                named.append(day)
        return sorted(named, key=lambda each: each.start)

    def _subject(self, named: list[Entity]) -> Entity | None:
        """The one that follows in the same clause, or else the last one before."""
        text, value = self._statement.text, self._value
        subject = next((each for each in named if each.start > value.start), None)
        if subject is None or subject.start - value.end > 50 or _CLAUSE_BREAK().search(text, value.end, subject.start):
            subject = next((each for each in reversed(named) if each.start < value.start), None)
        if isinstance(subject, Day) and _SPAN_OF_TIME().search(self._statement.before(subject, 24)):
            return None
        return subject

    def _other_owner(self, cell: Cell, subject: Entity) -> str | None:
        """The label of the cell's record, in the field that holds the subject in a record like it."""
        for occurrence in self._occurrences(subject):
            other = occurrence.cell
            if other.record.is_line and other.origin is not cell.origin:
                continue
            field = None if other.text == other.key else other.key
            for key, text in _labels(cell):
                if key == field and (owner := _label_like(text, occurrence.entity)) and _has_field(other, cell.field):
                    return owner
        return None

    def _occurrences(self, subject: Entity) -> Iterator[Fact]:
        if isinstance(subject, Day) and subject.month is None:
            facts = (fact for month in range(1, 13) for fact in self._index.days(None, month, None))
            found = (fact for fact in facts if isinstance(fact.entity, Day) and same_day(subject, fact.entity))
        else:
            found = matches(subject, self._statement, self._index)
        return (fact for _, fact in zip(range(8), found, strict=False))


def _labels(cell: Cell) -> Iterator[tuple[str | int | None, str]]:
    """The short values of the records around a cell, by field, and the keys that lead to it, with no field."""
    key: str | int | None = cell.key
    record: Record | None = cell.record
    while record:
        if isinstance(key, str):
            yield None, key
        if isinstance(record.content, dict):
            for name, item in record.content.items():
                if (isinstance(item, str) and len(item) < _LONGEST_LABEL) or (type(item) is int and item > 99_999):
                    yield name, str(item)
        key, record = record.key, record.parent


def _belongs(cell: Cell, subject: Entity) -> bool:
    if isinstance(subject, Day):
        return any(same_day(subject, day) for _, text in _labels(cell) for day in days_in(text))
    needle = subject.text.lower().removeprefix("#")
    return any(needle in text.lower() for _, text in _labels(cell))


def _label_like(text: str, subject: Entity) -> str | None:
    if isinstance(subject, Day):
        return next((day.text for day in days_in(text)), None)
    return text if len(text) == len(subject.text) else None


def _has_field(label: Cell, field: str) -> bool:
    content = label.record.content
    if label.text == label.key and isinstance(content, dict):
        return not isinstance(own := content[label.text], dict) or _holds(own, field, 0)
    return label.record.is_line or _holds(content, field, 0)


def _holds(value: Json, field: str, depth: int) -> bool:
    if isinstance(value, dict) and field in value:
        return True
    return depth < 3 and isinstance(value, dict) and any(_holds(item, field, depth + 1) for item in value.values())


@lru_cache(maxsize=4096)
def days_in(label: str) -> list[Day]:
    return [entity for entity in read_cell(label) if isinstance(entity, Day)]
