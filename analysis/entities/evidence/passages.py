"""A text that a model was given, taken apart into cells only as far as a question needs."""

import csv
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from msgspec import Struct

from ....loaders.messages import Role
from ....loaders.payloads import opens_a_container, parse, unescape
from ....loaders.steps import ToolStep
from ....loaders.values import Json
from ..claims import Mention, Place
from ..reading import read_data
from ..reading.entity import Entity, Quantity
from ..reading.literals import fold
from ..reading.moments import hidden_moments, iso_duration
from ..reading.units import Unit, field_words, unit_of_field
from .joined import Joined

_DEEPEST = 100
_MOST_COUNTED = 20_000  # cells
_DELIMITERS = ("\t", "|", ";", ",")
_MAY_BE_HEADER = re.compile(f"[{''.join(_DELIMITERS)}]").search
_HEADING = re.compile(r"[^\d\W][^.!?]{0,39}|")
_DIGIT = re.compile(r"\d")


class Origin(Struct, frozen=True, eq=False):
    step: int
    place: Place
    call: ToolStep | None = None  # the call that returned it
    arguments: str = ""  # of that call
    role: Role = "tool"

    @property
    def is_spoken(self) -> bool:
        """Prose from a person or an agent, rather than data."""
        return self.role != "tool"


class Record(Struct, frozen=True, eq=False, gc=False):
    """An object or a list in JSON, a row of a table, or a line of prose."""

    parent: Record | None
    key: str | int | None  # its place in the parent
    content: dict[str, Json] | list[Json]
    is_line: bool = False


class Cell(Struct, eq=False, gc=False):
    origin: Origin
    record: Record
    key: str | int
    text: str
    offset: int | None = None  # in the passage, if that is prose
    entities: tuple[Entity, ...] | None = None

    @property
    def field(self) -> str:
        """The nearest name on its path."""
        key, record = self.key, self.record
        while not isinstance(key, str) and record:
            key, record = record.key, record.parent
        return key if isinstance(key, str) else ""

    @property
    def path_words(self) -> list[str]:
        words: list[str] = []
        key, record = self.key, self.record
        while record:
            words += field_words(key) if isinstance(key, str) else ()
            key, record = record.key, record.parent
        return words

    def read(self) -> tuple[Entity, ...]:
        if self.entities is None:
            self.entities = read_cell(self.text)
        return self.entities

    def mention(self, text: str, start: int) -> Mention:
        origin = self.origin
        if self.offset is not None:
            return Mention(step=origin.step, place=origin.place, text=text, start=self.offset + start)
        return Mention(step=origin.step, place=origin.place, text=text, path=path_of(self.record, self.key))


class Fact(Struct, frozen=True, gc=False):
    """One value in a cell."""

    entity: Entity
    cell: Cell

    @property
    def mention(self) -> Mention:
        return self.cell.mention(self.entity.text, self.entity.start)

    @property
    def unit(self) -> Unit | None:
        if not isinstance(self.entity, Quantity):
            return None
        return self.entity.unit or (unit_of_field(self.cell.field) if self.entity.text == self.cell.text else None)


class Passage:
    def __init__(self, origin: Origin, text: str) -> None:
        self.origin = origin
        self._source = text
        self.text = unescape(unescape(text)) if "\\u" in text else text

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def cells(self) -> list[Cell]:
        cells: list[Cell] = []
        value = parse(self._source)
        if isinstance(value, (dict, list)):
            _add_container(cells, self.origin, Record(None, None, value), 0)
        else:
            text = value if isinstance(value, str) and value is not self._source else self.text
            _add_text(cells, self.origin, None, "", text, 0 if text is self._source else None, 0)
        return cells

    @cached_property
    def written_cells(self) -> Joined[Cell]:
        return Joined(self.cells, [cell.text for cell in self.cells])

    @cached_property
    def folded_cells(self) -> Joined[Cell]:
        return Joined(self.cells, [fold(cell.text) for cell in self.cells])

    @cached_property
    def facts(self) -> list[Fact]:
        return [Fact(entity, cell) for cell in self.cells for entity in cell.read()]

    @cached_property
    def collections(self) -> list[tuple[int, Mention]]:
        """The size of each list and keyed set of records, and the number of lines."""
        records: dict[Record, None] = {}
        for cell in self.cells[:_MOST_COUNTED]:
            record = cell.record
            while record and record not in records:
                records[record] = None
                record = record.parent
        sizes = [
            (len(each.content), "entries", path_of(each.parent, each.key)) for each in records if _is_collection(each)
        ]
        if (lines := sum(each.is_line for each in records)) > 1:
            sizes.append((lines, "lines", ""))
        step, place = self.origin.step, self.origin.place
        return [(size, Mention(step=step, place=place, text=f"{size} {what}", path=path)) for size, what, path in sizes]


def _is_collection(record: Record) -> bool:
    content = record.content
    if isinstance(content, list) or record.is_line:
        return not record.is_line
    return all(isinstance(item, dict) for item in content.values()) or not any(key[:1].isalpha() for key in content)


def path_of(record: Record | None, key: str | int | None) -> str:
    path = ""
    while record:
        if key is not None and not record.is_line:
            path = f"[{key}]{path}" if isinstance(key, int) else f".{key}{path}"
        key, record = record.key, record.parent
    return path.removeprefix(".")


def read_cell(text: str) -> tuple[Entity, ...]:
    # Short texts recur: states, dates and ids within a result, and the lines of a prompt from run to run.
    return _read_short(text) if len(text) < 1000 else _read(text)


def _read(text: str) -> tuple[Entity, ...]:
    whole, _, decimals = (digits := text.removeprefix("-")).partition(".")
    if whole.isdecimal() and len(text) < 30 and (decimals.isdecimal() or digits == whole) and len(decimals) != 3:
        entities: list[Entity] = [Quantity("number", text, 0, float(digits), 10 ** -len(decimals))]
    else:
        entities = read_data(text) + iso_duration(text)
    large = [each for each in entities if isinstance(each, Quantity) and each.value > 1e7]
    return *entities, *(moment for each in large for moment in hidden_moments(each.text, each.start, each.value))


_read_short = lru_cache(maxsize=4096)(_read)


def _add_container(cells: list[Cell], origin: Origin, record: Record, depth: int) -> None:
    content = record.content
    for key, item in content.items() if isinstance(content, dict) else enumerate(content):
        if isinstance(key, str) and not key.isalpha() and _DIGIT.search(key):
            cells.append(Cell(origin, record, key, key))
        if isinstance(item, str):
            if "\n" in item or item.startswith(("{", "[")):
                _add_text(cells, origin, record, key, item, None, depth)
            else:
                cells.append(Cell(origin, record, key, item))
        elif isinstance(item, (dict, list)):
            if depth < _DEEPEST:
                _add_container(cells, origin, Record(record, key, item), depth + 1)
        elif item is not None and not isinstance(item, bool):
            text = repr(item)
            number = abs(item) if len(text) < 30 else 0
            # A JSON number has one reading, though `1.150` in a string has two.
            exact = (Quantity("number", text, 0, number),) if 0 < number < 1e7 else None
            cells.append(Cell(origin, record, key, text, None, exact))


def _add_text(
    cells: list[Cell], origin: Origin, parent: Record | None, key: str | int, text: str, offset: int | None, depth: int
) -> None:
    """Prose, which may hold JSON or a table."""
    place = key if parent else None
    if parent and depth < _DEEPEST and isinstance(value := parse(text), (dict, list)):
        _add_container(cells, origin, Record(parent, place, value), depth + 1)
        return
    position = 0
    for line, row in _with_rows(text.split("\n")):
        start = None if offset is None else offset + position
        position += len(line) + 1
        if row:
            record = Record(parent, place, dict(row), is_line=True)
            for name, item in row.items():
                cells.append(
                    Cell(origin, record, name, item, None if start is None else start + max(line.find(item), 0))
                )
        elif (
            len(line) < len(text)
            and depth < _DEEPEST
            and opens_a_container(line)
            and isinstance(value := parse(line), (dict, list))
        ):
            _add_container(cells, origin, Record(parent, place, value), depth + 1)
        elif line:
            # JSON that was cut off still has its escapes, and the n of `\n12` must not join the number.
            plain = line.replace("\\n", "  ").replace("\\t", "  ")
            name = key if isinstance(key, str) else ""
            cells.append(Cell(origin, Record(parent, place, {name: plain}, is_line=True), name, plain, start))


def _with_rows(lines: list[str]) -> Iterator[tuple[str, dict[str, str] | None]]:
    """Each line with its columns, if it is a row of a CSV or Markdown table."""
    header: list[str] = []
    delimiter = ""
    for number, line in enumerate(lines):
        if header and len(items := _split(line, delimiter)) == len(header):
            yield line, dict(zip(header, items, strict=True))
            continue
        header = []
        if number + 2 < len(lines) and _MAY_BE_HEADER(line) and ", " not in line:
            delimiter = next(each for each in _DELIMITERS if each in line)
            if lines[number + 1].count(delimiter) >= line.count(delimiter):
                names = _split(line, delimiter)
                if len(set(names)) == len(names) > 1 and all(_HEADING.fullmatch(name) for name in names):
                    header = names
        yield line, None


def _split(line: str, delimiter: str) -> list[str]:
    line = line.strip().strip("|")
    is_quoted = '"' in line and len(line) < 10_000 and "\r" not in line
    items = next(csv.reader([line], delimiter=delimiter)) if is_quoted else line.split(delimiter)
    return [item.strip() for item in items]
