"""Looking values up in all that a model was given."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import filterfalse, islice

from ....loaders.patterns import lazy
from ..reading.entity import Clock, Day, Entity, Quantity
from .passages import Fact, Passage

RECENT = 16  # passages that are searched as text, before anything is indexed
_BUCKETS_PER_DOUBLING = 256
_MOST = 2000  # dates or times tried under one key, the newest first
_NARROWED_TO = 50_000  # characters
_LEAST_ROOM = 250  # that a passage takes of those, since many short ones are slow to index too
_MOST_KEPT = 200  # of the older passages, for each reason to keep them
_NEEDLE = lazy(r"\w+")
_TOKEN = lazy(r"[a-z]+|\d+")


class Index:
    """Most values are quoted from a recent passage. The others index each passage, once."""

    def __init__(self, passages: Iterable[Passage] = (), *, largest_indexed: float = math.inf) -> None:
        """A passage with more characters than `largest_indexed` is searched only for quotations."""
        self._largest_indexed = largest_indexed
        self.passages = list(passages)
        self._facts: defaultdict[object, list[Fact]] = defaultdict(list)
        self._tokens: defaultdict[str, list[Passage]] = defaultdict(list)
        self._with_facts = self._with_tokens = 0

    @property
    def recent(self) -> list[Passage]:
        """The newest first."""
        return self.passages[: -RECENT - 1 : -1]

    def narrow(self, texts: list[str]) -> None:
        """For a single question, keep the latest passages, what people said, and others that may quote a text."""
        spoken = [passage for passage in self.passages if passage.origin.is_spoken]
        kept, room = {*spoken[:RECENT], *spoken[-_MOST_KEPT:]}, _NARROWED_TO
        for passage in reversed(self.passages):
            if room <= 0:
                break
            if len(passage.text) <= room:
                room -= max(len(passage.text), _LEAST_ROOM)
                kept.add(passage)
        others = list(filterfalse(kept.__contains__, reversed(self.passages)))
        for needle in {max(_NEEDLE().findall(text) or [text], key=len).lower() for text in texts[:50]}:
            holders = (passage for passage in others if needle in passage.folded)
            kept.update(islice(holders, 1 if len(needle) < 4 else _MOST_KEPT))  # short ones are everywhere
        self.passages = list(filter(kept.__contains__, self.passages))

    def quoting(self, needle: str) -> list[Fact]:
        """The facts of the recent cells that hold the text."""
        cells = (cell for each in self.recent if needle in each.text for cell in each.written_cells.holding(needle))
        return [Fact(entity, cell) for cell in islice(cells, 50) for entity in cell.read() if needle in entity.text]

    def containing(self, folded: str) -> Iterator[Passage]:
        yield from (passage for passage in self.recent if folded in passage.folded)
        older = len(self.passages) - RECENT
        if older <= 0:
            return
        for passage in self.passages[self._with_tokens : older]:
            for token in set(_TOKEN().findall(passage.folded)):
                self._tokens[token].append(passage)
        self._with_tokens = older
        tokens = _TOKEN().findall(folded)
        # The text may stop within its last token, as a shortened hash does.
        holders = [self._tokens.get(token, []) for token in (tokens[:-1] if len(tokens) > 3 else tokens)]
        candidates = min(holders, key=len) if holders else self.passages[:older]
        yield from (passage for passage in reversed(candidates) if folded in passage.folded)

    def numbers(self, low: float, high: float, limit: int | None = None) -> Iterator[Fact]:
        buckets = range(_bucket(max(low, high / 16)), _bucket(high) + 1)
        if self._with_facts < len(self.passages):
            self._index_facts()
        filled = filter(self._facts.__contains__, buckets if low > 0 else (None, *buckets))
        facts = (fact for key in filled for fact in reversed(self._facts[key]))
        return islice((fact for fact in facts if _is_between(fact.entity, low, high)), limit)

    def days(self, year: int | None, month: int | None, day: int | None) -> Iterator[Fact]:
        """The dates that share the finest part given."""
        return self._under(("day", month, day) if day else ("month", month) if month else ("year", year))

    def clocks(self, minutes: int) -> Iterator[Fact]:
        return self._under(("clock", minutes % 720))

    def _under(self, key: object) -> Iterator[Fact]:
        if self._with_facts < len(self.passages):
            self._index_facts()
        return islice(reversed(self._facts.get(key, ())), _MOST)

    def _index_facts(self) -> None:
        for passage in self.passages[self._with_facts :]:
            if len(passage.text) <= self._largest_indexed:
                for fact in passage.facts:
                    for key in _keys(fact.entity):
                        self._facts[key].append(fact)
        self._with_facts = len(self.passages)


def _is_between(number: Entity, low: float, high: float) -> bool:
    assert isinstance(number, Quantity)
    return low <= number.value <= high or (number.other_value is not None and low <= number.other_value <= high)


def _bucket(value: float) -> int:
    return math.floor(math.log2(value or 1e-300) * _BUCKETS_PER_DOUBLING)


def _keys(entity: Entity) -> tuple[object, ...]:
    if isinstance(entity, Quantity):
        key = _bucket(entity.value) if entity.value else None
        return (key, _bucket(entity.other_value)) if entity.other_value else (key,)
    if isinstance(entity, Day):
        keys = ("day", entity.month, entity.day), ("month", entity.month), ("year", entity.year)
        return (*keys, ("day", entity.day, entity.month), ("month", entity.day)) if entity.either_order else keys
    return (("clock", entity.minutes % 720),) if isinstance(entity, Clock) else ()
