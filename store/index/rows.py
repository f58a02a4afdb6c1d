"""The rows that a run adds to each table. They hold figures and locators, never payloads."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from ...analysis.outcomes import error_in
from ...analysis.shapes import shape_of, signature
from ...loaders.listing.fetching import RawRecord
from ...loaders.payloads import parse
from ...loaders.sources.spool import Spool
from ...loaders.steps import ModelStep, RetrievalStep, Step, ToolStep
from ..summary import RunSummary

if TYPE_CHECKING:
    from ...analysis.diagnosis import Diagnosis

_MOST_FIELDS = 60
_LONGEST_REMEMBERED = 4096
_BETWEEN_TABLES, _BETWEEN_RUNS = b"\0", b"\1"  # JSON holds neither

RowsPlace = tuple[int, int, int]  # a batch's offset and length in the spool, and the run's place in it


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


def rows_of(diagnosis: "Diagnosis", summary: RunSummary, places: dict[str, RawRecord], tokens: dict[int, int]) -> bytes:
    """Each table's rows as JSON Lines, in the order of `ROWS`."""
    tables = (
        [_run_row(summary)],
        _span_rows(diagnosis, places, tokens),
        [_step_row(step, diagnosis) for step in diagnosis.run.steps],
        _finding_rows(diagnosis),
    )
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


def _milliseconds(start_ns: int, end_ns: int | None) -> float | None:
    return None if end_ns is None else (end_ns - start_ns) / 1e6


def _run_row(run: RunSummary) -> RunRow:
    return RunRow(
        run.id,
        run.name,
        run.status,
        run.start_ns,
        (run.end_ns - run.start_ns) / 1e6,
        run.has_activity,
        run.spans,
        run.model_calls,
        run.tool_calls,
        run.input_tokens,
        run.output_tokens,
        run.cost,
        run.conversation_id,
        run.user_id,
        run.service,
        run.version,
        run.models,
        run.tools,
        run.severity,
        run.is_flagged,
        run.hypotheses[0].layer if run.hypotheses else None,
    )


def _span_rows(diagnosis: "Diagnosis", places: dict[str, RawRecord], tokens: dict[int, int]) -> list[SpanRow]:
    run = diagnosis.run
    rows: list[SpanRow] = []
    for node in run.tree:
        span = node.span
        if node.role != "placeholder":
            raw = places.get(span.span_id)
            rows.append(
                SpanRow(
                    run.id,
                    span.span_id,
                    span.parent_id,
                    span.name,
                    node.role,
                    node.depth,
                    span.start_ns,
                    _milliseconds(span.start_ns, span.end_ns),
                    span.failed,
                    tokens.get(raw.file.number, 0) if raw else 0,
                    raw and raw.offset,
                    len(raw.text) if raw and raw.offset is not None else None,
                )
            )
    return rows


def _step_row(step: Step, diagnosis: "Diagnosis") -> StepRow:
    failed = isinstance(step, (ModelStep, ToolStep, RetrievalStep)) and step.error is not None
    duration = _milliseconds(step.start_ns, step.end_ns)
    row = StepRow(
        diagnosis.run.id, step.index, step.kind, step.span_id, step.name, step.agent, step.start_ns, duration, failed
    )
    if isinstance(step, ModelStep):
        usage, meter = step.usage, diagnosis.meters.get(step.index)
        row.input_tokens, row.output_tokens = usage.input_tokens, usage.output_tokens
        row.cache_read_tokens, row.finish, row.cost = usage.cache_read_tokens, step.finish, meter and meter.cost
    elif isinstance(step, ToolStep):
        row.delivery = step.delivery
        row.duration_ms = duration if step.has_span else None
        row.raw_chars = None if step.raw is None else len(step.raw)
        row.injected_chars = None if step.injected is None else len(step.injected)
        if (result := step.result) and not failed:
            describe = _shape if len(result) <= _LONGEST_REMEMBERED else _shape.__wrapped__
            row.failed, row.result_shape, row.result_fields = describe(result)
    return row


@lru_cache(maxsize=256)
def _shape(result: str) -> tuple[bool, str | None, tuple[str, ...] | None]:
    """Whether a result is an error body, and otherwise its shape if it has one."""
    value = parse(result)
    if error_in(value):
        return True, None, None
    if not isinstance(value, (dict, list)):
        return False, None, None
    shape = shape_of(value)
    return False, signature(shape), tuple(sorted(filter(None, shape))[:_MOST_FIELDS])


def _finding_rows(diagnosis: "Diagnosis") -> list[FindingRow]:
    run = diagnosis.run
    rows: list[FindingRow] = []
    usual_model = run.model_steps[-1].name if run.model_steps else None
    for finding in diagnosis.findings:
        step = None if finding.step is None else run.steps[finding.step]
        rows.append(
            FindingRow(
                run.id,
                finding.kind,
                finding.severity,
                finding.layer,
                finding.span_id,
                finding.step,
                finding.tool,
                step.name if isinstance(step, ModelStep) else usual_model,
                step.start_ns if step else run.start_ns,
                finding.message,
            )
        )
    return rows
