"""A query's rows as a table, as CSV or as JSON objects. Trace text stays text in each."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING

from rich.cells import cell_len

from ..analysis.plurals import counted
from ..loaders.values import Json
from .lines import Line, fit, line, plain
from .safe import one_line, printable
lazy from ..store.query.sql import Column

if TYPE_CHECKING:
    from _typeshed import SupportsWrite


type Texts = Sequence[str | None]

_MEASURED_ROWS = 1000
_GAP = "  "
_NARROWEST = 12
_WIDEST_PADDED = 80
_FLOAT_NOISE = re.compile(r"\.\d{13}")  # 0.1 + 0.2 is 0.30000000000000004
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def table_lines(columns: Sequence[Column], rows: Iterator[Texts], width: int | None) -> Iterator[Line]:
    """The first rows set the widths. Only text is ever cut, and only to fit a terminal's `width`."""
    cells = (list(map(_cell, texts, columns, strict=True)) for texts in rows)
    first = [[one_line(column.name) for column in columns], *islice(cells, _MEASURED_ROWS)]
    widths = [max(map(cell_len, texts)) for texts in zip(*first, strict=True)]
    widths = [min(own, _WIDEST_PADDED) for own in widths] if width is None else _narrowed(widths, columns, width)
    room = [0] * len(widths) if width is None else [*widths[:-1], max(widths[-1], width - _total(widths[:-1]))]

    def laid_out(texts: Sequence[str]) -> str:
        return _GAP.join(map(_aligned, texts, columns, widths, room, strict=True))

    yield line((laid_out(first[0]), "heading"))
    count = 0
    for count, texts in enumerate(chain(first[1:], cells), 1):  # noqa: B007
        yield ((laid_out(texts), ""),)
    if width is not None:
        yield line((counted(count, "row"), "dim"))


def write_csv(columns: Sequence[Column], rows: Iterable[Texts], file: SupportsWrite[str]) -> None:
    """Text that a spreadsheet would take for a formula gets an apostrophe before it."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow([_inert(column.name) for column in columns])
    numbers = [column.is_number for column in columns]
    writer.writerows(
        [text if is_number or not text else _inert(text) for text, is_number in zip(texts, numbers, strict=True)]
        for texts in rows
    )


def json_objects(columns: Sequence[Column], rows: Iterable[Sequence[Json]]) -> Iterator[dict[str, Json]]:
    """A name that is taken already gets a number: `name`, `name:2`."""
    seen = Counter[str]()
    names: list[str] = []
    for column in columns:
        seen[column.name] += 1
        names.append(column.name if seen[column.name] == 1 else f"{column.name}:{seen[column.name]}")
    return (dict(zip(names, values, strict=True)) for values in rows)


def _cell(text: str | None, column: Column) -> str:
    if text is None:
        return "NULL"
    if column.is_number and _FLOAT_NOISE.search(text):
        return f"{float(text):.12g}"
    return text if text.isprintable() else one_line(text)


def _aligned(text: str, column: Column, width: int, room: int) -> str:
    length = len(text) if text.isascii() else cell_len(text)
    if column.is_number:
        return " " * (width - length) + text
    return plain(fit(line(text), room)) if 0 < room < length and not column.is_time else text + " " * (width - length)


def _narrowed(widths: list[int], columns: Sequence[Column], width: int) -> list[int]:
    """The widest text gives way first. A table that cannot fit is left to wrap."""
    whole = [column.is_number or column.is_time for column in columns]
    for most in range(width, _NARROWEST - 1, -1):
        capped = [own if is_whole else min(own, most) for own, is_whole in zip(widths, whole, strict=True)]
        if _total(capped) - len(_GAP) <= width:
            return capped
    return [min(own, _WIDEST_PADDED) for own in widths]


def _total(widths: Sequence[int]) -> int:
    return sum(widths) + len(_GAP) * len(widths)


def _inert(text: str) -> str:
    return "'" * bool(_FORMULA.match(text)) + (text if text.isprintable() else printable(text))
