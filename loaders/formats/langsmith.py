"""LangSmith's runs: one to a document, a tree of them under `child_runs`, or an API answer with `runs`."""

from collections.abc import Iterator

from ..spans import Span
from ..values import Json, as_dict, as_list, as_text, text_of
from .format import self_contained_format
from .iso_time import check_times, read_iso_time
from .scores import score_event

type Fields = dict[str, Json]

_UUID_LENGTH = 36
# Under the keys that LangSmith's own OpenTelemetry exporter uses.
_RUN = {
    "run_type": "langsmith.span.kind",
    "inputs": "gen_ai.prompt",
    "outputs": "gen_ai.completion",
    "tags": "langsmith.span.tags",
}
# Parents repeat the sum of these.
_MODEL_RUN = {
    "prompt_tokens": "gen_ai.usage.input_tokens",
    "completion_tokens": "gen_ai.usage.output_tokens",
    "total_cost": "gen_ai.usage.cost",
}


def _recognises(document: Fields) -> bool:
    return _is_run(document) or any(_is_run(as_dict(run)) for run in _listed(document)[:1])


def _is_run(document: Fields) -> bool:
    return "run_type" in document and "id" in document


def _listed(document: Fields) -> list[Json]:
    return as_list(document.get("runs") or document.get("data"))


def _read(document: Fields) -> Iterator[Span]:
    runs = [document] if _is_run(document) else map(as_dict, _listed(document))
    waiting: list[tuple[Fields, Span | None]] = [(run, None) for run in runs]
    for run, parent in waiting:
        span = _span(run, parent)
        waiting += [(child, span) for child in as_list(run.get("child_runs")) if isinstance(child, dict)]
        yield span
    check_times(run for run, _ in waiting)


def _span(run: Fields, parent: Span | None) -> Span:
    span_id = text_of(run, "id")
    if span_id is None:
        raise ValueError("a LangSmith run has no id")
    lineage = [part[-_UUID_LENGTH:] for part in as_text(run.get("dotted_order")).split(".") if part]
    parent_id = parent.span_id if parent else text_of(run, "parent_run_id") or next(iter(lineage[-2:-1]), None)
    trace_id = parent.trace_id if parent else text_of(run, "trace_id") or next(iter(lineage), parent_id or span_id)
    extra = as_dict(run.get("extra"))
    keys = _RUN | _MODEL_RUN if run.get("run_type") == "llm" else _RUN
    attributes: Fields = {name: run[key] for key, name in keys.items() if run.get(key)}
    attributes.update((f"langsmith.metadata.{key}", value) for key, value in as_dict(extra.get("metadata")).items())
    attributes.update((f"langsmith.{key}", extra[key]) for key in ("invocation_params", "tool_call_id") if key in extra)
    start, end = read_iso_time(run.get("start_time")), read_iso_time(run.get("end_time"))
    feedback = as_dict(run.get("feedback_stats"))
    return Span(
        trace_id=trace_id,
        span_id=span_id,
        parent_id=parent_id,
        name=as_text(run.get("name")),
        start_ns=start or end or 0,
        end_ns=end,
        attributes=attributes,
        events=tuple(score_event(name, as_dict(stats).get("avg"), None) for name, stats in feedback.items()),
        failed=bool(run.get("error")),
        status_message=as_text(run.get("error")),
    )


FORMAT = self_contained_format("LangSmith", _recognises, _read)
