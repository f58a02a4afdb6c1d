"""Rows from a file of JSON, JSON Lines, or CSV as a spreadsheet saves it."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

lazy import duckdb
lazy from charset_normalizer import from_bytes

from .problems import InputError
from .values import Json, decode

type Row = dict[str, Json]

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]
_LINES_SAMPLED = 50
_BLANK = re.compile(r"|[-–—]|n/a|nan|null|#[a-z/0]+[!?]|#n/a", re.IGNORECASE)  # with a spreadsheet's errors


def read_tables(path: Path, data: bytes) -> list[list[Row]]:
    """A JSON object may hold several lists of records, and each is a table."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path}: this is a workbook or an archive. Save the sheet as CSV")
    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None:
        raise InputError(f"{path}: this is not text. Save it as CSV in UTF-8")
    text = str(match).strip("\ufeff\x1a").replace("\0", "")
    return _json_tables(path, text) if re.match(r'\s*(?:\{|\[\s*[\[{"\]\d])', text) else [_csv_rows(path, text)]


def _json_tables(path: Path, text: str) -> list[list[Row]]:
    try:
        return _tables_in(decode(text))
    except ValueError as error:
        whole = error
    records: list[Json] = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            records += [decode(line)] if line.strip() else []
        except ValueError as error:
            raise InputError(
                f"{path}:{number}: not JSON: {error}" if records else f"{path}: not JSON: {whole}"
            ) from None
    return _tables_in(records)


def _tables_in(document: Json) -> list[list[Row]]:
    if isinstance(document, list):
        return [[item for item in document if isinstance(item, dict)]]
    if not isinstance(document, dict):
        return []
    records = {key: value for key, value in document.items() if isinstance(value, dict)}
    holds_tables = any(all(isinstance(field, dict) for field in record.values()) for record in records.values())
    if len(records) == len(document) and not holds_tables:
        return [[record if key in record.values() else {"id": key} | record for key, record in records.items()]]
    lists = [value for value in document.values() if isinstance(value, list) and value and isinstance(value[0], dict)]
    inner = [*lists, *(records.values() if holds_tables else ())]
    return [table for value in inner for table in _tables_in(value)] or [[document]]


def _csv_rows(path: Path, text: str) -> list[Row]:
    """Every cell stays text, so that an id keeps its zeros and a price its decimal comma."""
    lines = [[cell.strip() if cell else "" for cell in line] for line in _cells(path, text)]
    filled = [_names_in(line) for line in lines[:_LINES_SAMPLED]]
    # A title or a date may stand above the header, and fills fewer cells than it does.
    start = next((place for place, count in enumerate(filled) if count > 1 and 3 * count > 2 * max(filled)), None)
    if start is None:
        raise InputError(f"{path}: found no header with a key and at least one more column")
    header = lines[start]
    if twice := next((name for name in header if name and header.count(name) > 1), None):
        raise InputError(f'{path}: two columns are named "{twice}". Rename one')
    rows: list[Row] = []
    for line in lines[start + 1 :]:
        if any(line[max(place for place, name in enumerate(header) if name) + 1 :]):
            raise InputError(
                f'{path}: the row "{line[0]}" has more cells than the header. Quote cells that hold commas'
            )
        if line != header and sum(map(bool, line)) > 1:
            rows.append(
                {name: cell for name, cell in zip(header, line, strict=True) if name and not _BLANK.fullmatch(cell)}
            )
    return rows


def _names_in(line: list[str]) -> int:
    """How many columns the line would name. One that is mostly numbers is no header."""
    cells = list(filter(None, line))
    return len(cells) if 2 * sum(cell[0].isalpha() for cell in cells) > len(cells) else 0


def _cells(path: Path, text: str) -> list[tuple[str | None, ...]]:
    text = re.sub(r"\Asep=.\n", "", re.sub(r"\r\n?", "\n", text))
    sample = re.sub(r'"[^"]*"', "", text[:100_000]).split("\n")[:_LINES_SAMPLED]
    # DuckDB's own guess takes title rows and decimal commas for columns. The separator is on the most lines.
    separator = max("\t;|,", key=lambda mark: sum(mark in line for line in sample))
    columns = {f"c{place}": "VARCHAR" for place in range(max(line.count(separator) for line in sample) + 2)}
    with TemporaryDirectory() as folder, duckdb.connect(config={"threads": 1}) as database:
        copy = Path(folder) / "reference.csv"
        copy.write_bytes(text.encode())
        try:
            return database.execute(
                "FROM read_csv(?, delim = ?, columns = ?, quote = '\"', escape = '\"', header = false, "
                "auto_detect = false, null_padding = true, parallel = false)",
                [str(copy), separator, columns],
            ).fetchall()
        except duckdb.Error as error:
            raise InputError(f"{path}: cannot be read as CSV: {str(error).splitlines()[0]}") from None
