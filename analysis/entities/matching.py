"""Finding the same value in another form."""

import re
from collections.abc import Iterator
from datetime import date

from .evidence.index import Index
from .evidence.passages import Fact, Passage
from .reading.entity import Clock, Day, Entity, Literal, Quantity, lazy
from .reading.literals import fold
from .reading.units import PERCENT
from .statement import Statement

_SLACK = 1e-9
_MASKED = lazy(
    r"(?:end(?:s|ing)?(?: in| with)?|last (?:four|4)(?: digits)?|尾号|末四位|endet auf|[*x•·.…]{2,})[\s:*#为是'\"`(-]*\Z"
)
_URL_START = lazy(r"^(?:https?://)?(?:www\.)?")
_HASH = lazy(r"[\da-f]{7,}")


def matches(entity: Entity, statement: Statement, index: Index) -> Iterator[Fact]:
    """The facts that say the same as the entity, the likeliest source first. One may come twice."""
    if isinstance(entity, Quantity):
        return _numbers(entity, statement, index)
    if isinstance(entity, Day):
        return _days(entity, index)
    if isinstance(entity, Clock):
        return (fact for fact in index.clocks(entity.minutes) if _same_time(entity, fact.entity))
    return _literals(entity, index)


def _numbers(number: Quantity, statement: Statement, index: Index) -> Iterator[Fact]:
    value = number.value
    quoted = [
        fact
        for fact in index.quoting(f"{value:.15g}")
        if isinstance(fact.entity, Quantity) and fact.entity.value == value
    ]
    if len(quoted) > 1:
        quoted.sort(
            key=lambda fact: (fact.unit is not number.unit, not statement.names_any(number, fact.cell.path_words))
        )
    yield from quoted
    readings = (value, number.other_value) if number.other_value else (value,)
    for reading in readings:
        yield from index.numbers(reading * (1 - 1e-14), reading * (1 + 1e-14))
    if number.kind != "id":
        yield from _rescaled(number, index)
        yield from index.numbers(*rounding_range(number, statement))
    yield from _parts(number, statement, index)


def rounding_range(number: Quantity, statement: Statement) -> tuple[float, float]:
    """The values that a careful writer may have put this way."""
    value, step, hedge = number.value, number.step, statement.hedge(number)
    if number.is_count and value < 10 and hedge is None:
        return value, value
    place = step
    if step >= 1 and value and (hedge or (number.kind != "amount" and value >= 1000 and value % 100 == 0)):
        while value % (place * 10) == 0:
            place *= 10
    reach = max(step, min(place, value * (0.2 if hedge else 0.02)))
    below, above = {"over": (step / 2, reach), "under": (reach, step / 2)}.get(hedge or "", (reach / 2, reach / 2))
    if step < 1 and value / step >= 100 and number.kind != "amount":
        above = max(above, step * 0.999)  # long decimals are often cut rather than rounded
    return value - below - _SLACK, value + above + _SLACK


def _rescaled(number: Quantity, index: Index) -> Iterator[Fact]:
    """Cents for an amount, and a fraction for a percentage, or the other way round."""
    value, half = number.value, number.step / 2 + _SLACK
    if number.unit is PERCENT:
        facts = index.numbers((value - half) / 100, (value + half) / 100)
        yield from (fact for fact in facts if fact.unit is None and not fact.entity.text.isdecimal())
    elif number.kind == "amount" or number.step == 0.01:
        factor = 0.01 if number.unit and number.unit.factor < 1 else 100
        for fact in index.numbers(value * factor - _SLACK, value * factor + _SLACK):
            if fact.entity.text == fact.cell.text or fact.unit is PERCENT or factor < 1:
                yield Fact(Literal("number", fact.entity.text, fact.entity.start), fact.cell)


def _parts(number: Quantity, statement: Statement, index: Index) -> Iterator[Fact]:
    """A part of a date or an id supports a number only where the sentence means that part."""
    digits = number.text
    if not digits.isdecimal():
        if " " in digits and digits.replace(" ", "").isdecimal():  # digits of a phone or card number, in groups
            yield from _spelled_apart(Literal("id", digits, 0), index)
        return
    if number.unit is None and len(digits) == 4:
        yield from index.days(int(digits), None, None)
    after = statement.text[number.end : number.end + 2].lower()
    if (
        number.unit is None
        and number.value <= 31
        and (after in ("st", "nd", "rd", "th") or after[:1] in ("日", "号", "/") or statement.before(number, 1) == "/")
    ):
        yield from (fact for month in range(1, 13) for fact in index.days(None, month, int(digits)))
        yield from index.days(None, int(digits), None) if after[:1] == "/" or statement.before(number, 1) == "/" else ()
    if _MASKED().search(statement.before(number, 30)):
        yield from _occurrences(digits, re.compile(rf"{digits}(?!\d)"), index.passages[::-1], number)
    if number.unit:
        pattern = rf"(?<![\d.]){digits}[_-]?{re.escape(number.unit.symbol[0].lower())}"
    elif len(digits) > 2:
        pattern = (
            rf"(?<![\d.]){digits}(?!\.?\d)" if len(digits) > 3 else rf"(?<![\d.]){digits}(?![.:]?\d)(?<!\d:{digits})"
        )
    else:
        words = re.findall(r"[a-z]+", statement.before(number, 20))
        if not words:
            return
        pattern = rf"{words[-1]}[_-]?{digits}(?!\d)"
    if passages := list(index.containing(digits)):
        yield from _occurrences(digits, re.compile(pattern), passages, number)


def _days(day: Day, index: Index) -> Iterator[Fact]:
    yield from (fact for fact in index.quoting(day.text) if fact.entity.text == day.text)
    facts = index.days(day.year, day.month, day.day)
    yield from (fact for fact in facts if isinstance(fact.entity, Day) and same_day(day, fact.entity))
    if day.either_order:
        yield from (fact for fact in index.days(day.year, day.day, day.month) if _same_year(day, fact.entity))


def _same_year(day: Day, other: Entity) -> bool:
    return isinstance(other, Day) and (day.year is None or other.year is None or day.year == other.year)


def same_day(stated: Day, recorded: Day) -> bool:
    """Whether the record has each part that is stated. A year is often left out."""
    if not _same_year(stated, recorded):
        return False
    if stated.month is None:
        return stated.weekday == weekday_of(recorded)
    orders = [(recorded.month, recorded.day)]
    if stated.either_order or recorded.either_order:
        orders.append((recorded.day, recorded.month))
    return any(month == stated.month and stated.day in (None, day) for month, day in orders)


def as_date(day: Day, year: int | None = None) -> date | None:
    try:
        return date(day.year or year or 0, day.month or 0, day.day or 0)
    except ValueError:
        return None


def weekday_of(day: Day) -> int | None:
    whole = as_date(day)
    return whole.weekday() if whole and not day.either_order else day.weekday


def _same_time(stated: Clock, recorded: Entity) -> bool:
    return isinstance(recorded, Clock) and (
        stated.minutes == recorded.minutes or stated.either_half or recorded.either_half
    )


def _literals(literal: Literal, index: Index) -> Iterator[Fact]:
    needle = fold(literal.text).removeprefix("#")
    if literal.kind == "url":
        needle = _URL_START().sub("", needle).partition("#")[0].rstrip("/")
    for passage in index.containing(needle):
        for cell in passage.cells:
            if needle in (folded := fold(cell.text)) and (start := _whole_word(needle, folded, literal)) >= 0:
                written = cell.text[start : start + len(needle)] if len(folded) == len(cell.text) else literal.text
                yield Fact(Literal(literal.kind, written, start), cell)
    if literal.kind == "id":
        yield from _spelled_apart(literal, index)
    elif literal.kind == "name":
        yield from _name_words(literal, needle, index)


def _whole_word(needle: str, text: str, literal: Literal) -> int:
    start = text.find(needle)
    while start >= 0:
        before, after = text[start - 1 : start], text[start + len(needle) : start + len(needle) + 1]
        starts = not _joins(before, needle[0])
        # A hash is often quoted by its start, and a name in the plural or as an adjective.
        if starts and (
            not _joins(needle[-1], after)
            or literal.kind == "name"
            or (not needle.isdecimal() and _HASH().fullmatch(needle))
        ):
            return start
        start = text.find(needle, start + 1)
    return -1


def _joins(left: str, right: str) -> bool:
    pair = left + right
    return len(pair) == 2 and pair.isascii() and (pair.isdecimal() or pair.isalpha())


def _spelled_apart(literal: Literal, index: Index) -> Iterator[Fact]:
    """`P1042` for `P-1042`, and a phone number grouped another way."""
    tokens = re.findall(r"[a-z]+|\d+", fold(literal.text))
    if not tokens or len(literal.text) > 60:
        return
    if len(digits := "".join(tokens)) >= 7 and digits.isdecimal():
        pattern = r"[ ().-]{0,2}".join(digits[-9:]) + r"(?!\d)"
        yield from _occurrences("", re.compile(pattern), index.recent, literal)
    elif passages := list(index.containing(max(tokens, key=lambda token: (token.isdecimal(), len(token))))):
        pattern = r"(?<![a-z\d])" + r"[\W_]{0,4}".join(tokens).removeprefix(r"v[\W_]{0,4}") + r"(?!\d)"
        yield from _occurrences("", re.compile(pattern), passages, literal)


def _name_words(name: Literal, folded: str, index: Index) -> Iterator[Fact]:
    """A first and a last name are often two fields, and a name may be a field's own."""
    words = [word.removesuffix("s") for word in re.split(r"[ -]", folded.removesuffix("先生").removesuffix("女士"))]
    holders = [next(index.containing(word), None) for word in words]
    if all(holders) and (passage := holders[-1]):
        cell = next((cell for cell in passage.cells if words[-1] in fold(cell.text) + fold(cell.field)), None)
        if cell:
            start = max(fold(cell.text).find(words[-1]), 0)
            yield Fact(Literal("name", cell.text[start : start + len(words[-1])], start), cell)


def _occurrences(needle: str, pattern: re.Pattern[str], passages: list[Passage], entity: Entity) -> Iterator[Fact]:
    for passage in passages:
        if needle in passage.text and pattern.search(passage.folded):
            for cell in passage.cells:
                if needle in cell.text and (match := pattern.search(cell.text.lower())):
                    yield Fact(Literal(entity.kind, cell.text[match.start() : match.end()], match.start()), cell)
