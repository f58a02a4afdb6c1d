"""The numbers that a formula may use: those that the model has stated with support, and those of recent data."""

from collections import deque
from functools import cached_property
from itertools import combinations, islice

from ....loaders.patterns import lazy
from ...wording import Phrases
from ..claims import Mention
from ..evidence.index import Index
from ..evidence.passages import Fact, Passage, Record
from ..reading.entity import Clock, Day, Entity, Quantity
from .formulas import TIMES, total
from .search import Derivation, Operand, Term

_LARGEST_PASSAGE = 60_000  # no model adds up more than this without a tool
_MOST_PASSAGES = 32
_MOST_OPERANDS = 600
_SMALLEST_ID = 1e8
MONEY_FIELD = lazy(r"(?i)price|cost|amount|total|fee|fare|rate|balance|charge|tax\b|preis|betrag|prix|precio|[价费额]")

type Known = tuple[Entity, Mention]  # a date or a time, with its source


class Memory:
    """The supported numbers of a thread's earlier replies. They stand on their sources, not on having been said."""

    def __init__(self) -> None:
        self.operands: deque[Operand] = deque(maxlen=24)  # the latest first
        self.derived: dict[tuple[str, str], Derivation] = {}  # by kind and value


class Pool:
    """The recent data, the newest first, as it stands for one reply."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._mentions: dict[Phrases, bool] = {}

    @cached_property
    def passages(self) -> list[Passage]:
        spoken = [each for each in self._index.passages[:4] if each.origin.is_spoken]
        return [
            each
            for each in dict.fromkeys(self._index.passages[: -_MOST_PASSAGES - 1 : -1] + spoken)
            if len(each.text) <= _LARGEST_PASSAGE
        ]

    @cached_property
    def facts(self) -> list[Fact]:
        return [fact for passage in self.passages for fact in passage.facts]

    @cached_property
    def operands(self) -> list[Operand]:
        found = (_operand(fact, fact.entity) for fact in self.facts if isinstance(fact.entity, Quantity))
        return list(islice(filter(None, found), _MOST_OPERANDS))

    @cached_property
    def long_numbers(self) -> list[Operand]:
        """Those that are left out of `operands` for looking like ids, though they may be sizes in bytes."""
        numbers = ((fact, fact.entity) for fact in self.facts if isinstance(fact.entity, Quantity))
        long = ((fact, each) for fact, each in numbers if each.kind == "id" and each.value >= _SMALLEST_ID)
        return [Operand(each.value, each.text, None, fact.mention, fact.cell) for fact, each in islice(long, 50)]

    @cached_property
    def asked(self) -> list[Operand]:
        return [each for each in self.operands if each.cell and each.cell.origin.role == "user"]

    @cached_property
    def questions(self) -> list[str]:
        return [passage.text[:2000] for passage in self.passages if passage.origin.role == "user"]

    @cached_property
    def moments(self) -> list[Known]:
        facts = [fact for fact in self.facts if isinstance(fact.entity, (Day, Clock))]
        return [(fact.entity, fact.mention) for fact in facts[:_MOST_OPERANDS]]

    def mentions(self, phrases: Phrases) -> bool:
        if phrases not in self._mentions:
            self._mentions[phrases] = any(phrases.search(passage.text[:4000]) for passage in self.passages)
        return self._mentions[phrases]

    @cached_property
    def columns(self) -> list[list[Operand]]:
        """The values of one field: in one list, in one result, and across the results."""
        columns: dict[object, list[Operand]] = {}
        for operand in self.operands:
            if (cell := operand.cell) and not cell.origin.is_spoken:
                name = cell.field or operand.unit
                parent = cell.record if isinstance(cell.key, int) else cell.record.parent
                outer = parent.key if parent else None
                for key in ((name, cell.origin, parent), (name, cell.origin, outer), (name, outer)):
                    columns.setdefault(key, []).append(operand)
                if isinstance(cell.key, int) and isinstance(cell.record.key, int):  # rows that are lists, as from SQL
                    columns.setdefault((cell.record.parent, cell.key), []).append(operand)
        return list({(column[0], len(column)): column for column in columns.values()}.values())

    @cached_property
    def collections(self) -> list[tuple[int, Mention]]:
        counted = (passage for passage in self._index.recent if passage.origin.role != "system")
        return [each for passage in counted for each in passage.collections]

    @cached_property
    def largest_collection(self) -> int:
        return max((size for size, _ in self.collections), default=0)

    @cached_property
    def pages(self) -> list[list[tuple[int, Mention]]]:
        """The same list in each of several results of one tool."""
        lists: dict[tuple[str, str], list[tuple[int, Mention]]] = {}
        for passage in self.passages:
            if call := passage.origin.call:
                for size, source in passage.collections:
                    lists.setdefault((call.name, source.path), []).append((size, source))
        return [pages for pages in lists.values() if len(pages) > 1]

    @cached_property
    def row_products(self) -> list[Term]:
        """Quantity times price, summed over the rows of a table."""
        tables: dict[tuple[Record, ...], list[list[Operand]]] = {}
        for column in self.columns:
            if len(column) > 1:
                tables.setdefault(tuple(each.cell.record for each in column if each.cell), []).append(column)
        return [
            total([(a.value * b.value, TIMES, (a, b)) for a, b in zip(first, second, strict=True)])
            for columns in tables.values()
            for first, second in combinations(columns[:6], 2)
        ]


def _operand(fact: Fact, number: Quantity) -> Operand | None:
    value, text, unit = number.value, number.text, fact.unit
    if not 0 < value < (_SMALLEST_ID if number.kind == "id" else 1e12):
        return None
    if unit and unit.symbol == "¢":
        value, text, unit = value / 100, f"{value / 100:.2f}", None
    elif (
        number.other_value
        and number.step == 0.001
        and (number.kind == "amount" or MONEY_FIELD().search(fact.cell.field))
    ):
        value = number.other_value  # money has no third decimal, so `1.234` is over a thousand
    return Operand(value, text, unit, fact.mention, fact.cell)
