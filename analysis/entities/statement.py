"""What the words around a value say about it."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from ...loaders.patterns import lazy
from ..wording import Phrases
from .reading import read_prose
from .reading.entity import Day, Entity
from .reading.moments import bare_days

type Hedge = Literal["about", "over", "under"]

_BREAK = lazy(r"[.!?](?=[\s*]+[^a-z\d\s])|[。！？\n]")
_HEDGE_BEFORE = lazy(
    r"(?:(?P<over>over|above|more than|at least|exceed\w*|upwards of|über|超过|至少|逾|>|≥)"
    r"|(?P<under>under|below|less than|fewer than|nearly|almost|up to|within|knapp|fast|不到|将近|接近|近|<|≤)"
    r"|about|around|roughly|approx\w*\.?|circa|ca\.|near|close to|some|estimated|etwa|rund|environ|约为?|大概|[~≈])"
    r"[ *]*(?:[-$€£¥]|[\d.,]+\S{0,3} ?(?:-|–|to|and) ?)?\Z"
)
_HEDGE_AFTER = lazy(r"(?P<over>\+(?! ?[\d$])|多|余|.{0,3}以上)|.{0,3}左右|\S{0,20} or so|-ish")
_ARITHMETIC = Phrases(
    r"""
    (?:sub)?total|sum\b|altogether|in all\b|overall|combined|together|comes? to|amounts? to|adds? up|[=×÷≈]
    differen|than\b|more\b|less\b|extra|additional|remain|left\b|balance|net\b|owe|due\b|short\b|gap\b|cheaper
    sav(?:e|ing)|refund|charge|pay\b|cost|discount|tax|after\b|includ|times\b|ratio|share|accounts? for|% of
    average|mean\b|per (?:person|head|unit|item|night|day|month)|each\b
    increas|decreas|ris(?:e|ing)|rose|fell|drop|grew|growth|change|(?:up|down) (?:by|from|\d)
    gesamt|insgesamt|summe|zusammen|durchschnitt|somme|moyenne|suma|promedio
    总|共|合计|小计|一起|差|剩|余额|平均|每|省|退|补|增|减|涨|降|多|少|折|税|应付|实付|占|倍
    """
)
_AVERAGE = Phrases(r"averag|mean\b|avg|durchschnitt|moyenne|promedio|平均|人均")
_EXAMPLE = Phrases(
    r"""
    e\.g\b|for (?:example|instance)|example:|(?:something|looks?|formatted) like|suppose|let's say|imagine
    例如|比如|譬如|假设
    """
)
_CONDITION = lazy(r"(?:\bif |如果)[^,.;:，。\n]*\Z")
_ADVICE = lazy(
    r"(?:\btry\b|retry|check back|please wait|\bi(?:'d| would)? (?:recommend|suggest)|建议|请稍)" r"[^,.;，。\n]*\Z"
)
_AGO = lazy(r" ?\w{1,20} ago\b|\w{0,3}前")
_COUNTED = lazy(r"\** (?:[a-z]+ )?(?:[a-z]{3,}s|passed|failed)\b")
_GENERAL = Phrases(r"typically|usually|generally|normally|commonly|in general|通常|一般")


class Statement:
    """A text that a model wrote, with its entities."""

    def __init__(self, text: str, entities: list[Entity] | None = None) -> None:
        self.text = text
        self.entities = read_prose(text) if entities is None else entities
        self._subjects: dict[tuple[int, int], tuple[list[Entity], list[Entity]]] = {}

    @cached_property
    def _breaks(self) -> list[int]:
        return [0, *(match.end() for match in _BREAK().finditer(self.text)), len(self.text) + 1]

    @cached_property
    def _starts(self) -> list[int]:
        return [entity.start for entity in self.entities]

    @cached_property
    def _has_code(self) -> bool:
        return "```" in self.text

    def sentence_span(self, entity: Entity) -> tuple[int, int]:
        place = bisect_right(self._breaks, entity.start)
        return max(self._breaks[place - 1], entity.start - 400), min(self._breaks[place], entity.end + 400)

    def sentence(self, entity: Entity) -> str:
        start, end = self.sentence_span(entity)
        return self.text[start:end]

    def subjects(self, entity: Entity) -> tuple[list[Entity], list[Entity]]:
        """The dates and the ids of its sentence."""
        start, end = span = self.sentence_span(entity)
        if span not in self._subjects:
            inside = self.entities[bisect_right(self._starts, start - 1) : bisect_right(self._starts, end - 1)]
            days: list[Entity] = [each for each in inside if isinstance(each, Day)]
            bare = bare_days(self.text, start, end)
            days += [day for day in bare if not any(each.start <= day.start < each.end for each in days)]
            days.sort(key=lambda each: each.start)
            self._subjects[span] = days, [each for each in inside if each.kind == "id"]
        return self._subjects[span]

    def names_any(self, entity: Entity, words: Iterable[str]) -> bool:
        """Whether its sentence has one of the words, or a word that starts like it."""
        sentence = self.sentence(entity).lower()
        return any(word[:4] in sentence for word in words if len(word) > 2 or not word.isascii())

    def before(self, entity: Entity, length: int) -> str:
        return self.text[max(entity.start - length, 0) : entity.start].lower()

    def hedge(self, entity: Entity) -> Hedge | None:
        match = _HEDGE_BEFORE().search(self.before(entity, 32)) or _HEDGE_AFTER().match(self.text, entity.end)
        if match is None:
            return None
        return "over" if match["over"] else "under" if match.lastgroup == "under" else "about"

    def suggests_arithmetic(self, entity: Entity) -> bool:
        return _ARITHMETIC.search(self.sentence(entity)) is not None

    def suggests_average(self, entity: Entity) -> bool:
        return _AVERAGE.search(self.sentence(entity)) is not None

    def is_example(self, entity: Entity) -> bool:
        return _EXAMPLE.search(self.text[self.sentence_span(entity)[0] : entity.start][-80:]) is not None

    def is_talk_about_code(self, entity: Entity) -> bool:
        """Beside a block of code, a number is a place in it or a constant. `57 tests` is a count."""
        return self._has_code and _COUNTED().match(self.text, entity.end) is None

    def is_condition(self, entity: Entity) -> bool:
        return _CONDITION().search(self.before(entity, 60)) is not None

    def is_advice(self, entity: Entity) -> bool:
        return _ADVICE().search(self.before(entity, 60)) is not None

    def is_time_ago(self, entity: Entity) -> bool:
        return _AGO().match(self.text, entity.end) is not None

    def is_general_remark(self, entity: Entity) -> bool:
        return _GENERAL.search(self.sentence(entity)) is not None
