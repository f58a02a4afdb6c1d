"""What each table's rows hold, and how they wait in the spool. They have figures and locators, never payloads."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter

import msgspec
from msgspec import Struct

from ...loaders.sources.spool import Spool

_BETWEEN_TABLES, _BETWEEN_RUNS = b"\0", b"\1"  # JSON holds neither

type RowsPlace = tuple[int, int, int]  # a batch's offset and length in the spool, and the run's place in it


class RunRow(Struct, gc=False):
    run_id: str
    name: str
    status: str
    start_ns: int
    duration_ms: float
    has_activity: bool
    spans: int
    model_calls: int
    tool_calls: int
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    conversation_id: str | None
    user_id: str | None
    service: str | None
    version: str | None
    models: tuple[str, ...]
    tools: tuple[str, ...]
    severity: str | None
    flagged: bool
    cause_layer: str | None


class SpanRow(Struct, gc=False):
    run_id: str
    span_id: str
    parent_id: str | None
    name: str
    role: str
    depth: int
    start_ns: int
    duration_ms: float | None
    failed: bool
    file: int  # a token, which the table turns into the file's name
    byte_offset: int | None  # None unless the file is plain OTLP JSON Lines
    byte_length: int | None


class StepRow(Struct, gc=False, omit_defaults=True):
    run_id: str
    step: int
    kind: str
    span_id: str
    name: str
    agent: str
    start_ns: int
    duration_ms: float | None
    failed: bool
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_tokens: int | None = None
    cost: float | None = None
    finish: str | None = None
    delivery: str | None = None
    raw_chars: int | None = None
    injected_chars: int | None = None
    result_shape: str | None = None
    result_fields: tuple[str, ...] | None = None


class FindingRow(Struct, gc=False):
    run_id: str
    kind: str
    severity: str
    layer: str | None
    span_id: str
    step: int | None
    tool: str | None
    model: str | None
    start_ns: int
    message: str


ROWS: dict[str, type[Struct]] = {"runs": RunRow, "spans": SpanRow, "steps": StepRow, "findings": FindingRow}

_encode_lines = msgspec.json.Encoder().encode_lines


def pack_rows(tables: Iterable[Sequence[Struct]]) -> bytes:
    """One run's rows as JSON Lines, given in the order of `ROWS`."""
    return _BETWEEN_TABLES.join(map(_encode_lines, tables))


def spool_rows(runs: Sequence[bytes], spool: Spool) -> list[RowsPlace]:
    """Runs are compressed together, which takes a fifth of the time."""
    if not runs:
        return []
    offset, length = spool.write(_BETWEEN_RUNS.join(runs))
    return [(offset, length, place) for place in range(len(runs))]


def read_rows(places: Iterable[RowsPlace], spool: Spool) -> Iterator[dict[str, bytes]]:
    """For each run, its lines by table."""
    for batch, its_places in groupby(sorted(places), key=itemgetter(0, 1)):
        runs = spool.read(*batch).split(_BETWEEN_RUNS)
        for _, _, place in its_places:
            yield dict(zip(ROWS, runs[place].split(_BETWEEN_TABLES), strict=True))
