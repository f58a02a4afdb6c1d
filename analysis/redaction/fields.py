"""Finding keys and their values in text that does not parse: reprs, headers, tables, XML and cut-off JSON."""

import csv
import re
from collections.abc import Iterator

from msgspec import Struct

# Where a harness or a recorder says that it cut the text.
CUT_MARK = re.compile(r"(?:\.{3}(?!\.)|…|[\[<(][^\[\]<>()\n]{0,40}(?:truncat|omitted|截断|省略))", re.IGNORECASE)


class Field(Struct, frozen=True):
    key: str
    value: str
    is_quoted: bool = True  # without quotes it may be code or prose, not data
    is_cut: bool = False


class Group(Struct):
    """The fields of one object, and the keys that lead to it."""

    parents: tuple[str, ...]
    fields: list[Field]


_QUOTED = r"""(?P<quote>["'])(?P<quoted>.{0,2000}?)(?:(?P<closed>(?P=quote))(?!\w)|\Z)"""
# Values are only looked at, not consumed, since a string may hold fields of its own.
_PART = re.compile(
    rf"""(?:(?<=["'])(?P<quoted_key>\w[\w .-]{{0,60}}+)["']
           |(?<![\w.-])(?P<key>(?:[A-Z][a-z]++[ ](?:of[ ])?)?\w[\w.-]{{0,60}}+)\**)
         [ \t]*+[:=：](?![=:/])\**[ \t]*+
         (?:(?:["']|[A-Z]\w*+(?=\())?(?P<opens>[{{\[(])(?![A-Z_]+_\d+\])
           |(?={_QUOTED})
           |(?=(?P<bare>[^\s"',;&，。)\]}}][^\n"'&，。)\]}}]{{0,300}})))
       |(?P<open>[{{\[(])|(?P<close>[}}\])])""",
    re.VERBOSE | re.DOTALL,
)
_LIST_ITEM = re.compile(rf"\s*+,?\s*+(?:{_QUOTED}|(?P<bare>\d+))", re.DOTALL)
_ELEMENT = re.compile(r"<(?:\w+:)?([\w.-]+)(?: [^<>]{0,200})?>([^<>]{1,500})</")
_TITLE = r"""["*]*+\w[\w .-]{0,40}+["*]*+"""
# In prose a space follows a comma, and in CSV none does.
_HEADER = re.compile(rf"\|? *+{_TITLE} *+(?=(?P<mark>[|\t]|[,;](?! )))(?:(?P=mark) *+{_TITLE} *+)++\|?")
_LONGEST_ROW = 10_000
_DEEPEST = 4  # keys further out than this say nothing of a value


def groups_in(text: str) -> list[Group]:
    """The text has been unescaped, so quotes look alike at every depth."""
    elements = [Field(*pair) for pair in _ELEMENT.findall(text)] if "</" in text else []
    groups = [Group((), elements), *_table_rows(text)]
    return groups + _objects(text) if ":" in text or "=" in text or "：" in text else groups


def _table_rows(text: str) -> Iterator[Group]:
    """The rows of CSV, or of a table in Markdown or from a database's shell, under the names in its header."""
    header: list[str] = []
    mark = ""
    for row in text.split("\n") if "\n" in text else ():
        if header and mark in row and len(row) <= _LONGEST_ROW and len(cells := _cells(row, mark)) == len(header):
            yield Group((), [Field(key, cell) for key, cell in zip(header, cells, strict=True) if cell.strip("-:")])
        elif match := _HEADER.fullmatch(row.strip()):
            mark = match["mark"]
            header = _cells(row, mark)
        elif row.strip("-+=| \r"):
            header = []


def _cells(row: str, mark: str) -> list[str]:
    lines = csv.reader([row.replace("\r", "").strip(" |")], delimiter=mark)
    return [cell.strip(" *") for cells in lines for cell in cells]


def _objects(text: str) -> list[Group]:
    groups = [Group((), [])]
    stack = groups[:]
    for part in _PART.finditer(text):
        key = part["quoted_key"] or part["key"]
        if part["close"]:
            if len(stack) > 1:
                stack.pop()
        elif part["open"] or part["opens"]:
            if part["opens"] == "[":
                stack[-1].fields += _list_items(key, text, part.end())
            parents = stack[-1].parents
            stack.append(Group((*parents[1 - _DEEPEST :], key) if key else parents, []))
            groups.append(stack[-1])
        else:
            stack[-1].fields.append(_field(key, part))
    return [group for group in groups if group.fields]


def _list_items(key: str, text: str, start: int) -> list[Field]:
    fields: list[Field] = []
    while item := _LIST_ITEM.match(text, start):
        fields.append(_field(key, item))
        start = item.end()
    return fields


def _field(key: str, match: re.Match[str]) -> Field:
    if match["bare"] is not None:
        return Field(key, match["bare"].rstrip(), is_quoted=False)
    value = match["quoted"]
    if mark := CUT_MARK.search(value):
        return Field(key, value[: mark.start()], is_cut=True)
    return Field(key, value, is_cut=not match["closed"])
