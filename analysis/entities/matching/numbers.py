"""The same number, rounded, rescaled, or as a part of something that the sentence refers to."""

import re
from collections.abc import Iterator

from ....loaders.patterns import lazy
from ..evidence.index import Index
from ..evidence.passages import Fact
from ..reading.entity import Literal, Quantity
from ..reading.units import PERCENT
from ..statement import Statement
from .literals import occurrences, regrouped

_SLACK = 1e-9
_MASKED = lazy(
    r"(?:end(?:s|ing)?(?: in| with)?|last (?:four|4)(?: digits)?|尾号|末四位|endet auf|[*x•·.…]{2,})"
    r"[\s:*#为是'\"`(-]*\Z"
)
_DAY_OF_MONTH = lazy(r"(?:st|nd|rd|th)\b|[日号]|\.\d\d?\.")
_UNTIL_A_TIME = lazy(r"(?i) ?(?:[-–到至]|to|bis) ?\d\d?(?::\d\d| ?(?:[ap]m|uhr|点))")
_LAST_WORD = lazy(r"([a-z]+)\W*\Z")


def matching_numbers(number: Quantity, statement: Statement, index: Index) -> Iterator[Fact]:
    value = number.value
    quoted = [
        fact
        for fact in index.quoting(f"{value:.15g}")
        if isinstance(fact.entity, Quantity) and fact.entity.value == value
    ]
    if len(quoted) > 1:
        quoted.sort(key=lambda fact: _unlikeliness(number, fact, statement))
    yield from quoted
    for reading in (value, number.other_value) if number.other_value else (value,):
        yield from index.numbers(reading * (1 - 1e-14), reading * (1 + 1e-14))
    if number.kind != "id":
        yield from _rescaled(number, index)
        rounded = list(index.numbers(*rounding_range(number, statement), limit=200))
        yield from sorted(rounded, key=lambda fact: _unlikeliness(number, fact, statement))
    if number.text.isdecimal():
        yield from _parts_of_dates(number, statement, index)
        yield from _parts_of_ids(number, statement, index)
    elif number.text.replace(" ", "").isdecimal():  # the digits of a phone or card number, in groups
        yield from regrouped(Literal("id", number.text, 0), index)
    elif number.unit is None and (versions := list(index.containing(f"{number.text}."))):  # 2.14 for 2.14.1
        yield from occurrences(rf"(?<![\d.]){re.escape(number.text)}\.\d+", versions, number.text, number.kind)


def _unlikeliness(number: Quantity, fact: Fact, statement: Statement) -> tuple[bool, bool]:
    """Of equal values, the source is the one with the same unit, in a field that the sentence names."""
    return fact.unit is not number.unit, not statement.names_any(number, fact.cell.path_words)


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
    elif number.kind == "amount" or (number.step == 0.01 and number.unit is None):
        in_cents = number.unit is not None and number.unit.factor < 1
        scaled = value / 100 if in_cents else value * 100
        for fact in index.numbers(scaled - _SLACK, scaled + _SLACK):
            if in_cents or fact.entity.text == fact.cell.text or (fact.unit and fact.unit.symbol in "%¢"):
                # As a literal it has no unit that could contradict the reply's.
                yield Fact(Literal("number", fact.entity.text, fact.entity.start), fact.cell)


def _parts_of_dates(number: Quantity, statement: Statement, index: Index) -> Iterator[Fact]:
    """A year, `the 19th`, `5/19` and `at 9` are parts of a moment. The 19 of `19 °C` is none."""
    whole = int(number.value)
    if len(number.text) == 4 and (number.unit is None or statement.text.startswith("年", number.end)):
        yield from index.days(whole, None, None)
    if number.unit is None and 1 <= whole <= 31:
        is_short_date = "/" in (statement.before(number, 1), statement.text[number.end : number.end + 1])
        if is_short_date or _DAY_OF_MONTH().match(statement.text, number.end):
            yield from (fact for month in range(1, 13) for fact in index.days(None, month, whole))
        if is_short_date:
            yield from index.days(None, whole, None)
        if statement.before(number, 4).endswith(" at ") or _UNTIL_A_TIME().match(statement.text, number.end):
            yield from index.clocks(whole * 60)


def _parts_of_ids(number: Quantity, statement: Statement, index: Index) -> Iterator[Fact]:
    """A card's last digits, the 1042 of `P-1042`, and the 30 days of `last_30_days`."""
    digits = number.text
    if _MASKED().search(statement.before(number, 30)):
        yield from occurrences(rf"{digits}(?!\d)", index.passages[:-200:-1], digits, number.kind)
    passages = list(index.containing(digits))
    if not passages:
        return
    if number.unit:
        initial = (number.unit.symbol.removeprefix("°") or "°")[0].lower()
        pattern = rf"(?<![\d.]){digits}[_-]?{re.escape(initial)}"
    elif len(digits) > 2:
        pattern = rf"(?<!\d)(?<!\d[.,:]){digits}(?![.,]?\d)"
    elif word := _LAST_WORD().search(statement.before(number, 20)):
        pattern = rf"{word[1]}[_-]?{digits}(?!\d)"
    else:
        return
    for fact in occurrences(pattern, passages, digits, number.kind):
        # A whole number of its own was matched, or refused, above.
        if not any(isinstance(each, Quantity) and each.text.lstrip("-") == digits for each in fact.cell.read()):
            yield fact
