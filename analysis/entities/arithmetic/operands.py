"""The numbers that a formula may use: those that the model has stated with support, and those of recent data."""

from collections import deque
from functools import cached_property

from ...wording import Phrases
from ..claims import Mention
from ..evidence.index import Index
from ..evidence.passages import Fact, Passage, Record, path_of
from ..reading.entity import Clock, Day, Entity, Quantity
from .search import Derivation, Operand

_LARGEST_PASSAGE = 60_000  # no model adds up more than this without a tool
_MOST_PASSAGES = 32
_MOST_OPERANDS = 600

Known = tuple[Entity, Mention]  # a date or a time, with its source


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
        numbers = [(fact, fact.entity) for fact in self.facts if isinstance(fact.entity, Quantity)]
        return [
            Operand(number.value, number.text, fact.unit, fact.mention, fact.cell)
            for fact, number in numbers[:_MOST_OPERANDS]
            if number.value and number.value < 1e12 and not (number.kind == "id" and number.value > 1e8)
        ]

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
        return list({(column[0], len(column)): column for column in columns.values()}.values())

    @cached_property
    def collections(self) -> list[tuple[int, Mention]]:
        """The size of each list, table and keyed set of records."""
        sizes: list[tuple[int, Mention]] = []
        for passage in self._index.recent:
            origin = passage.origin
            if origin.place == "system":
                continue
            records: set[Record] = set()
            lines = 0
            for cell in passage.cells:
                record = cell.record
                while record and record not in records:
                    records.add(record)
                    if record.is_line:
                        lines += 1
                    elif _is_collection(record):
                        size, path = len(record.content), path_of(record.parent, record.key)
                        sizes.append(
                            (size, Mention(step=origin.step, place=origin.place, text=f"{size} entries", path=path))
                        )
                    record = record.parent
            if lines > 1:
                sizes.append((lines, Mention(step=origin.step, place=origin.place, text=f"{lines} lines")))
        return sizes


def _is_collection(record: Record) -> bool:
    content = record.content
    return (
        isinstance(content, list)
        or all(isinstance(item, dict) for item in content.values())
        or not any(key[:1].isalpha() for key in content)
    )
