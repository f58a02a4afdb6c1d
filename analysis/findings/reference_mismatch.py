"""Flags a result that disagrees, field by field, with the trusted record that has the same key.

Spares an equal value in another form, a field that only one side has, and a record that the run itself changed.
"""

from collections.abc import Iterator

from ...loaders.payloads import leaves
from ...loaders.references import Table, field_name, key_text, names_a_key
from ...loaders.tables import Row
from ...loaders.values import Json, as_dict, as_text
from ..calls import Call
from ..case import Case
from ..equality import are_equal
from ..finding import Finding, finding_at
from ..redaction.placeholders import PLACEHOLDER
from ..volatile import is_volatile
from ..wording import listing, shorten, show

# An order that names a part has a name and a status of its own.
_OWN_FIELDS = frozenset({"name", "title", "description", "status", "type", "date", "note", "email", "phone", "address"})


def find(case: Case) -> Iterator[Finding]:
    reference = case.options.reference
    if reference is None:
        return
    changed: set[str] = set()
    for call in case.history:
        if call.effect == "write":
            changed.update(key_text(value) for _, value in leaves(call.arguments) if call.succeeded)
        elif call.is_own and call.error is None:
            wrong = [each for table in reference.tables for each in _mismatches(call, table) if each[0] not in changed]
            if wrong:
                message = f"{call.name} disagrees with {reference.name}: {listing([each[2] for each in wrong], 2)}"
                related, paths = [case.reply_after(call.step)], [each[1] for each in wrong[:50]]
                yield finding_at(
                    call.step, "reference_mismatch", "error", "tool", message, related=related, paths=paths
                )


def _mismatches(call: Call, table: Table) -> Iterator[tuple[str, str, str]]:
    """Each is the record's key, the path in the result, and the disagreement in words."""
    for path, record, outer_key in _records(call.value, "", None):
        key, is_own = _key_of(record, table, outer_key, as_dict(call.arguments) if "[" not in path else {}, path)
        rows = table.records.get(key_text(key)) if key is not None else None
        if not rows:
            continue
        fields = dict(_fields(record, ""))
        agreed, wrong = min((_compare(fields, row, is_own) for row in rows), key=lambda pair: len(pair[1]))
        if table.key == "id" and not agreed and key_text(key).isdigit():
            continue  # every table has a record 1
        for field, given, trusted in wrong:
            words = f"{field} of {shorten(as_text(key), 30)} is {show(given)}, not {shorten(as_text(trusted), 40)}"
            yield key_text(key), f"{path}.{field}" if path else field, words


def _records(value: Json, path: str, outer_key: str | None) -> Iterator[tuple[str, Row, str | None]]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _records(item, f"{path}[{index}]", None)
    elif isinstance(value, dict):
        yield path, value, outer_key
        for key, item in value.items():
            yield from _records(item, f"{path}.{key}" if path else key, key)


def _key_of(record: Row, table: Table, outer_key: str | None, arguments: Row, path: str) -> tuple[Json, bool]:
    """The key, from the record or else from what stands around it, and whether it is the record's own."""
    ids = [name for name in record if names_a_key(name) and not is_volatile(name)]
    for name in record:
        if field_name(name) == table.key:
            return record[name], name in ids[:1] or not ids or not names_a_key(name)
    # The two sides may call the key by different names, but a bare number could be anything's id.
    if ids:
        key = record[ids[0]]
        if key_text(key) in table.records and (not key_text(key).isdigit() or "id" in (table.key, field_name(ids[0]))):
            return key, not key_text(key).isdigit()
    if outer_key is not None and key_text(outer_key) in table.records:
        return outer_key, True
    if path in ("", "data", "result"):
        return next((value for name, value in arguments.items() if field_name(name) == table.key), None), not ids
    return None, False


def _fields(record: Row, prefix: str) -> Iterator[tuple[str, Json]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{name}.")
        elif value not in (None, "") and not is_volatile(name):
            yield prefix + name, value


def _compare(fields: Row, row: Row, is_own: bool) -> tuple[int, list[tuple[str, Json, Json]]]:
    """How many fields agree, and those that do not."""
    trusted = {field_name(name): value for name, value in _fields(row, "")}
    shared = [
        (name, value, trusted[field_name(name)])
        for name, value in fields.items()
        if field_name(name) in trusted
        and (is_own or name not in _OWN_FIELDS)
        and not PLACEHOLDER.search(as_text(value))
    ]
    wrong = [each for each in shared if not are_equal(each[1], each[2])]
    return len(shared) - len(wrong), wrong
