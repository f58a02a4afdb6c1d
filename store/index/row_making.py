"""The rows that a run adds to each table."""

from functools import lru_cache

from ...analysis.diagnosis import Diagnosis
from ...analysis.outcomes import error_in
from ...analysis.shapes import shape_of, signature
from ...loaders.listing.fetching import RawRecord
from ...loaders.payloads import parse
from ...loaders.steps import ModelStep, RetrievalStep, Step, ToolStep
from ..summary import RunSummary
from .rows import FindingRow, RunRow, SpanRow, StepRow, pack_rows

_MOST_FIELDS = 60
_LONGEST_REMEMBERED = 4096


def rows_of(diagnosis: Diagnosis, summary: RunSummary, places: dict[str, RawRecord], tokens: dict[int, int]) -> bytes:
    tables = (
        [_run_row(summary)],
        _span_rows(diagnosis, places, tokens),
        [_step_row(step, diagnosis) for step in diagnosis.run.steps],
        _finding_rows(diagnosis),
    )
    return pack_rows(tables)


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


def _span_rows(diagnosis: Diagnosis, places: dict[str, RawRecord], tokens: dict[int, int]) -> list[SpanRow]:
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


def _step_row(step: Step, diagnosis: Diagnosis) -> StepRow:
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


def _finding_rows(diagnosis: Diagnosis) -> list[FindingRow]:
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
