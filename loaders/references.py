"""Trusted records, which tool results are checked against."""

import re
import unicodedata
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path

from msgspec import Struct

from .problems import InputError, file_errors
from .tables import Row, read_tables
from .values import Json, as_text, encode

_KEY_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|sku|key|uuid|code|no|nr|number|ref|isbn)\.?)$|[a-z]I[dD]$|[编代][号码]$|[单货]号$"
)
_UNIT = re.compile(r"\s*[(（\[].*[)）\]]$")


class Table(Struct, frozen=True):
    key: str  # the field that tells the records apart, as `field_name` writes it
    records: dict[str, list[Row]]  # by `key_text`; a key may have several, such as a price for each region


class Reference(Struct, frozen=True):
    name: str
    tables: tuple[Table, ...]
    fingerprint: str


def read_reference(path: Path, key: str | None = None) -> Reference:
    with file_errors(path):
        data = path.read_bytes()
    found = [rows for rows in read_tables(path, data) if rows]
    if not found:
        raise InputError(f"{path}: holds no records. Give a CSV with a header, JSON Lines, or a JSON list of objects")
    tables = tuple(_table(rows, column) for rows in found if (column := _key_column(rows, key)))
    if not tables:
        cause = f'no field is named "{key}"' if key else "cannot tell which field identifies a record"
        raise InputError(f"{path}: {cause}. Give --reference-key one of: {', '.join(_columns(found[0]))}")
    digest = blake2b(encode([path.name, key]).encode() + data, digest_size=16)
    return Reference(path.name, tables, digest.hexdigest())


@lru_cache(maxsize=4096)
def field_name(name: str) -> str:
    """`Unit Price (USD)`, `unit_price` and `unitPrice` are one field."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", _UNIT.sub("", name) or name).casefold())


@lru_cache(maxsize=4096)
def names_a_key(name: str) -> bool:
    return bool(_KEY_NAME.search(name))


def key_text(value: Json) -> str:
    """Spreadsheets drop an id's leading zeros, add `.0` to it, or guard it with a quote."""
    text = unicodedata.normalize("NFKC", as_text(value)).strip("=\"' ").casefold()
    return found[1] if (found := re.fullmatch(r"0*(\d+)(?:\.0+)?", text)) else text


def _columns(rows: list[Row]) -> list[str]:
    return list({name: None for row in rows for name in row})


def _key_column(rows: list[Row], named: str | None) -> str | None:
    """The first field that is named like an id, or else the first text that tells every record from the others."""
    columns = _columns(rows)
    if named:
        return next((column for column in columns if field_name(column) == field_name(named)), None)
    values = {column: [key_text(row[column]) for row in rows if row.get(column) is not None] for column in columns}
    common = [column for column in columns if 2 * len(values[column]) > len(rows)]
    unique = [column for column in common if len(set(values[column])) == len(values[column])]
    # A sheet often opens with a column that only numbers its rows.
    counters = [column for column in unique if values[column] == [str(n + 1) for n in range(len(values[column]))]]
    ids = sorted(filter(names_a_key, common), key=lambda column: (column in counters, column not in unique))
    texts = [column for column in unique if any(map(str.isalpha, values[column][0]))]
    return next(iter([*ids, *texts]), None)


def _table(rows: list[Row], column: str) -> Table:
    records: dict[str, list[Row]] = {}
    for row in rows:
        if row.get(column) is not None:
            records.setdefault(key_text(row[column]), []).append({k: v for k, v in row.items() if k != column})
    return Table(field_name(column), records)
