"""MLflow's traces, as `Trace.to_json` and its UI write them, in the layouts of versions 2 and 3."""

from collections.abc import Iterator

from ..payloads import parse
from ..spans import Event, Span
from ..values import Json, as_dict, as_list, as_text, first, text_of
from .format import self_contained_format
from .otlp_json import identify, read_id, read_time
from .scores import score_event

type Fields = dict[str, Json]

_TRACE_KEYS = {
    "mlflow.trace.session": "session.id",
    "mlflow.trace.user": "user.id",
    "mlflow.source.git.commit": "mlflow.source.git.commit",
}


def _recognises(document: Fields) -> bool:
    spans = as_list((as_dict(document.get("data")) or document).get("spans"))
    if "info" in document and isinstance(document.get("data"), dict):
        return not as_dict(document["info"]).keys().isdisjoint(("trace_id", "request_id"))
    return any("mlflow.traceRequestId" in as_dict(as_dict(span).get("attributes")) for span in spans[:1])


def _read(document: Fields) -> Iterator[Span]:
    info = as_dict(document.get("info"))
    spans = as_list((as_dict(document.get("data")) or document).get("spans"))
    if not spans:
        raise ValueError("the MLflow trace has no spans")
    for span in map(as_dict, spans):
        yield _span(span, info)


def _span(span: Fields, info: Fields) -> Span:
    context, status, name = as_dict(span.get("context")) or span, as_dict(span.get("status")), as_text(span.get("name"))
    start = read_time(first(span, "start_time_unix_nano", "start_time"))
    trace_id, span_id = identify(context.get("trace_id"), context.get("span_id"), name, start)
    parent_id = read_id(first(span, "parent_span_id", "parent_id"))
    attributes = {key: _unquoted(key, value) for key, value in as_dict(span.get("attributes")).items()}
    events = [_event(as_dict(event)) for event in as_list(span.get("events"))]
    if parent_id is None:
        metadata = as_dict(first(info, "trace_metadata", "request_metadata"))
        attributes.update((name, metadata[key]) for key, name in _TRACE_KEYS.items() if key in metadata)
        for assessment in map(as_dict, as_list(info.get("assessments"))):
            if feedback := as_dict(assessment.get("feedback")):
                events.append(
                    score_event(assessment.get("assessment_name"), feedback.get("value"), assessment.get("rationale"))
                )
    return Span(
        # MLflow shows its own id, which is mostly the trace id behind "tr-".
        trace_id=(text_of(info, "trace_id", "request_id") or trace_id).removeprefix("tr-"),
        span_id=span_id,
        parent_id=parent_id,
        name=name,
        start_ns=start or 0,
        end_ns=read_time(first(span, "end_time_unix_nano", "end_time")),
        attributes=attributes,
        events=tuple(events),
        failed=as_text(status.get("code") or span.get("status_code")).endswith("ERROR"),
        status_message=as_text(status.get("message") or span.get("status_message")),
    )


def _unquoted(key: str, value: Json) -> Json:
    """Every value is JSON text. MLflow's convention knows that of its own keys; no other does."""
    return parse(value) if isinstance(value, str) and value[:1] == '"' and not key.startswith("mlflow.") else value


def _event(event: Fields) -> Event:
    time = read_time(first(event, "time_unix_nano", "timestamp")) or 0
    return Event(as_text(event.get("name")), time, as_dict(event.get("attributes")))


FORMAT = self_contained_format("MLflow", _recognises, _read)
