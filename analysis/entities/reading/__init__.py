"""Reads the entities out of a text. Each pass blanks what it took, so that a date's digits are no numbers."""

import re
from collections.abc import Iterable, Iterator
from operator import attrgetter

from msgspec.structs import replace

from ....loaders.patterns import lazy
from . import literals, moments, numerals
from .entity import Entity, Literal, Quantity
from .markup import BLANK, without_code, without_list_numbers, without_numbering, without_titles
from .numbers import NUMBER, read_number

_PLAIN_FORMS = str.maketrans(
    "０１２３４５６７８９．％：－−‑＄￥￡＃\u00a0\u202f\u2009İº", "0123456789.%:---$¥£#   I°"
)  # fmt: skip
_ODD_FORM = lazy(f"[{''.join(map(chr, _PLAIN_FORMS))}]")
_WORDS = lazy(r"[a-zà-ÿ]+")
_HAN = lazy("[一-鿿]")
_HAS_DIGIT = lazy(r"\d")
_ASCII_LETTERS = bytes(code if chr(code).islower() else 32 for code in bytes(range(256)).lower())
_VALUE_WORDS = numerals.NUMBER_WORDS | {"noon", "midnight"}
_MONTH_WORDS = frozenset(moments.MONTHS)
_LONGEST_CURRENCY = len("USD -")
_MAY_HOLD_DATE = lazy(r"\d(?:[-/.]\d\d?[-/.]\d|\d\d\d-[01])")
_MAY_HOLD_CLOCK = lazy(r"[\d点时](?:[:h]\d\d| ?(?:[ap]\.?m\b|uhr|o['’]clock)|(?<=[点时]))")
_TOKEN = lazy(rf"(?=[\d#+(.$€£¥₹₩₽]|(?<![A-Za-z_])[A-Za-z_]++[-$ ]?[\dA-Z])(?:(?P<code>{literals.CODE})|{NUMBER})")
_NUMBER = lazy(NUMBER)
_RANGE_WORDS = frozenset(("-", "–", "~", " - ", " – ", " to ", " and ", " or ", "到", "至", " bis "))
_ENGLISH_WORDS = frozenset(("the", "is", "are", "and", "of", "your", "you", "for", "with", "to", "it", "at", "has"))


def read_prose(text: str) -> list[Entity]:
    """What a model states in a text, in order. Code and list numbering state nothing."""
    scan = _Scan(without_code(text))
    scan.read(is_prose=True)
    found = sorted(scan.found, key=attrgetter("start"))
    if scan.respelled:
        found = [replace(entity, text=text[entity.start : entity.end]) for entity in found]
    # "One" and 一个 are more often articles and pronouns than counts.
    return [entity for entity in found if not (isinstance(entity, Quantity) and entity.spelled and entity.value <= 1)]


def entities_in(text: str) -> frozenset[str]:
    """The text's values, each in one spelling that can also be shown, so that two answers can be compared."""
    return frozenset(entity.key for entity in read_prose(text))


def read_data(text: str) -> list[Entity]:
    """Every value in a text that a model was given, but for names, in no particular order."""
    scan = _Scan(text)
    scan.read(is_prose=False)
    return scan.found


class _Scan:
    def __init__(self, text: str) -> None:
        self.respelled = not text.isascii() and _ODD_FORM().search(text) is not None
        self.rest = text.translate(_PLAIN_FORMS) if self.respelled else text
        self.found: list[Entity] = []

    def read(self, *, is_prose: bool) -> None:
        if "@" in self.rest or "://" in self.rest or "www." in self.rest:
            # An address in data keeps its digits, since a reply may quote a date or an id out of it.
            self._take(literals.addresses(self.rest), blank=is_prose)
        if "[" in self.rest:
            self._take(literals.placeholders(self.rest))
        words = _words_in(self.rest)
        is_chinese = not self.rest.isascii() and _HAN().search(self.rest) is not None
        has_digits = _HAS_DIGIT().search(self.rest) is not None
        if not (is_prose or has_digits or is_chinese) and words.isdisjoint(_VALUE_WORDS):
            return
        is_english = not words.isdisjoint(_ENGLISH_WORDS)
        if is_prose and is_english and not words.isdisjoint(_MONTH_WORDS):
            self.rest = without_list_numbers(self.rest)
        self._read_moments(words, is_chinese=is_chinese, has_digits=has_digits)
        if has_digits:
            if is_prose:
                self.rest = without_numbering(self.rest)
            decimal_comma = "€" in self.rest or not is_prose or not (is_english or is_chinese)
            self._take(_with_range_units(self.rest, self._tokens(decimal_comma)), blank=is_chinese)
        has_number_words = not words.isdisjoint(numerals.NUMBER_WORDS)
        if is_prose and is_english:  # first, since the Four of "the Four Seasons" is no number
            self._take(literals.names(without_titles(self.rest)), blank=has_number_words)
        if has_number_words:
            self.found += numerals.english_numbers(self.rest, self.rest.lower())
        if is_chinese:
            self.found += numerals.chinese_numbers(self.rest)
        if is_prose and is_chinese:
            self.found += literals.chinese_names(self.rest)

    def _read_moments(self, words: set[str], *, is_chinese: bool, has_digits: bool) -> None:
        lowered = self.rest.lower()
        dates: list[Entity] = []
        if has_digits and _MAY_HOLD_DATE().search(lowered):
            dates += moments.numeric_dates(self.rest)
        if has_digits and not words.isdisjoint(_MONTH_WORDS):
            dates += moments.named_dates(self.rest, lowered)
        if has_digits and not words.isdisjoint(moments.BEFORE_A_GERMAN_DATE):
            dates += moments.german_short_dates(self.rest)
        if is_chinese and "月" in lowered:
            dates += moments.chinese_dates(self.rest)
        if _MAY_HOLD_CLOCK().search(lowered) or "noon" in words or "midnight" in words:
            dates += moments.clocks(self.rest, lowered)
        if dates:
            self._take(sorted(dates, key=attrgetter("start")))

    def _tokens(self, decimal_comma: bool) -> Iterator[Entity]:
        text, position = self.rest, 0
        search, next_digit = _TOKEN().search, _HAS_DIGIT().search
        while digit := next_digit(text, position):
            # Each token has a digit in its first word, or just after a currency, so the words before need no look.
            start = text.rfind(" ", position, max(position, digit.start() - _LONGEST_CURRENCY))
            if (match := search(text, max(start, position))) is None:
                return
            if match["code"]:
                number = _NUMBER().match(text, match.start()) if literals.is_number_with_suffix(match) else None
                if number is None:
                    yield Literal("id", match[0], match.start())
                    position = match.end()
                    continue
                match = number
            if "," in match[0] and not match["currency"] and _is_list(text, match):
                match = _NUMBER().match(text, match.start(), text.index(",", match.start())) or match
            quantity = read_number(match, decimal_comma=decimal_comma)
            position = quantity.end if quantity else match.end()
            if quantity:
                yield quantity

    def _take(self, entities: Iterable[Entity], *, blank: bool = True) -> None:
        if not blank:
            self.found += entities
            return
        pieces: list[str] = []
        position = 0
        for entity in entities:
            if entity.start >= position:
                self.found.append(entity)
                pieces += self.rest[position : entity.start], BLANK * len(entity.text)
                position = entity.end
        self.rest = "".join(pieces) + self.rest[position:]


def _words_in(text: str) -> set[str]:
    if text.isascii():  # several times quicker
        return set(text.encode().translate(_ASCII_LETTERS).decode().split())
    return set(_WORDS().findall(text.lower()))


def _is_list(text: str, match: re.Match[str]) -> bool:
    """In `[1,234]` and `a,12,345` the commas part values."""
    before, after = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 2]
    # Chinese puts no space after a comma, so there the text around says nothing.
    is_joined = before == "," and text[match.start() - 2 : match.start()].isascii()
    return (
        is_joined or before == "[" or after[:1] == "]" or (after[:1] == "," and after[1:].isalnum() and after.isascii())
    )


def _with_range_units(text: str, entities: Iterable[Entity]) -> list[Entity]:
    """In `5 to 7 days` the unit belongs to both ends."""
    found = list(entities)
    for place in range(len(found) - 1):
        low, high = found[place], found[place + 1]
        if (
            high.start - low.start < 20
            and isinstance(low, Quantity)
            and isinstance(high, Quantity)
            and low.unit is None
            and text[low.end : high.start] in _RANGE_WORDS
        ):
            scaled = low.value * high.step / low.step if high.step >= 100 > low.step else low.other_value
            found[place] = replace(low, kind=high.kind, unit=high.unit, other_value=scaled)
    return found
