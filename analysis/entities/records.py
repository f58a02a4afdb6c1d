"""A value that is in the data, but in another record than the sentence gives it to."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from ...loaders.patterns import lazy
from ...loaders.values import Json
from ..wording import Phrases
from .evidence.index import Index
from .evidence.passages import Cell, Fact, Record, read_cell
from .matching import matches
from .matching.moments import same_day
from .reading.entity import Day, Entity
from .statement import Statement

_SPAN_OF_TIME = lazy(
    r"\b(?:from|since|until|till|between|through|throughout|before|after|by|to|and|of|than)(?: the)?"
    r"(?: (?:early|mid|late|end of))?[ -]\Z|[-–从自到至] ?\Z"
)
_CLAUSE_BREAK = lazy(r"[,;，；]|\b(?:and|but|while|whereas|then|with|before|after|instead|than|not)\b")
_SOMETHING_ELSE = Phrases(
    r"""
    (?:an)?other|instead|new\b|than\b|alternativ|replac|swap|exchang|compar|versus|vs\b|(?:for|to) (?:the|an?)\b
    next\b|following|later|then\b|previous|earlier|overall|statt|ander|另|换|其他|相比|次日|第二天|随后|之后
    """
)
_LONGEST_LABEL = 300
_MOST_LABELS = 100  # of one record


def other_record(value: Entity, fact: Fact, statement: Statement, index: Index) -> str | None:
    """The dates and ids that a sentence names say which record each of its values is about."""
    cell = fact.cell
    if cell.origin.is_spoken or type(fact.entity) is not type(value):
        return None
    for named in statement.subjects(value):
        if named and not _belongs(cell, named) and (subject := _subject_of(value, named, statement)):
            for occurrence in islice(_occurrences(subject, statement, index), 8):
                if owner := _other_owner(cell, occurrence):
                    field = f"the {cell.field}" if cell.field else "a value"
                    return f"is {field} of {owner}, not of {subject.text}"
    return None


def _subject_of(value: Entity, named: list[Entity], statement: Statement) -> Entity | None:
    """The one that follows in the same clause, or else the last one before."""
    subject = next((each for each in named if each.start > value.start), None)
    is_far = subject is None or subject.start - value.end > 50
    if is_far or (subject and _CLAUSE_BREAK().search(statement.text, value.end, subject.start)):
        subject = next((each for each in reversed(named) if each.start < value.start), None)
    if isinstance(subject, Day) and _SPAN_OF_TIME().search(statement.before(subject, 24)):
        return None
    if subject and subject.start < value.start:
        clause_end = _CLAUSE_BREAK().search(statement.text, value.end, value.end + 30)
        if _SOMETHING_ELSE.search(statement.text[subject.end : clause_end.start() if clause_end else value.end + 30]):
            return None
    return subject


def _occurrences(subject: Entity, statement: Statement, index: Index) -> Iterator[Fact]:
    if isinstance(subject, Day) and subject.month is None:
        facts = (fact for month in range(1, 13) for fact in index.days(None, month, None))
        return (fact for fact in facts if isinstance(fact.entity, Day) and same_day(subject, fact.entity))
    return matches(subject, statement, index)


def _other_owner(cell: Cell, subject: Fact) -> str | None:
    """The label of the cell's record, in the field that holds the subject in a record of the same make."""
    label = subject.cell
    if (label.record.is_line and label.origin is not cell.origin) or not _has_field(label, cell.field):
        return None
    field = None if label.text == label.key else label.key
    for text in (text for key, text in _labels(cell) if key == field):
        if isinstance(subject.entity, Day) and (days := _days_in(text)):
            return days[0].text
        if not isinstance(subject.entity, Day) and len(text) == len(subject.entity.text) and " " not in text:
            return text
    return None


def _labels(cell: Cell) -> Iterator[tuple[str | None, str]]:
    """The short values of the records around a cell, by field, and the keys that lead to it, with no field."""
    key: str | int | None = cell.key
    record: Record | None = cell.record
    while record:
        if isinstance(key, str):
            yield None, key
        if isinstance(record.content, dict):
            for name, item in islice(record.content.items(), _MOST_LABELS):
                if (isinstance(item, str) and len(item) < _LONGEST_LABEL) or (type(item) is int and item > 99_999):
                    yield name, str(item)
        key, record = record.key, record.parent


def _belongs(cell: Cell, subjects: list[Entity]) -> bool:
    if isinstance(content := cell.record.content, dict) and any(each.text in content.values() for each in subjects):
        return True
    labels = [text for _, text in _labels(cell)]
    days = [each for each in subjects if isinstance(each, Day)]
    if days:
        return any(same_day(subject, day) for text in labels for day in _days_in(text) for subject in days)
    # What a call returns is also about what it was asked for.
    around = " ".join([*labels, cell.origin.arguments]).casefold()
    return any(subject.text.casefold().removeprefix("#") in around for subject in subjects)


def _has_field(label: Cell, field: str) -> bool:
    content = label.record.content
    if label.text == label.key and isinstance(content, dict):
        return not isinstance(own := content[label.text], dict) or _holds(own, field, 0)
    return label.record.is_line or _holds(content, field, 0)


def _holds(value: Json, field: str, depth: int) -> bool:
    if not isinstance(value, dict):
        return False
    return field in value or (depth < 3 and any(_holds(item, field, depth + 1) for item in value.values()))


@lru_cache(maxsize=4096)
def _days_in(label: str) -> list[Day]:
    return [entity for entity in read_cell(label) if isinstance(entity, Day)]
