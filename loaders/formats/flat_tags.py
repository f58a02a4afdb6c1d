"""Jaeger and Zipkin have no fields for a span's status, scope or dropped counts, so exporters write them as tags."""

from ..spans import Event, Span
from ..values import Json, as_int, as_text
from .otlp_json import identify, read_count, read_id, read_kind, read_time


def flat_span(
    *,
    ids: tuple[Json, Json, Json],
    name: Json,
    start_us: Json,
    duration_us: Json,
    tags: dict[str, Json],
    events: tuple[Event, ...],
    resource: dict[str, Json],
) -> Span:
    """`ids` are the trace's, the span's and its parent's. The tags that stand for fields are taken out of `tags`."""
    start, duration, title = read_microseconds(start_us), as_int(duration_us), as_text(name)
    trace_id, span_id = identify(padded_id(ids[0]), padded_id(ids[1]), title, start)
    error, code = tags.pop("error", None), tags.pop("otel.status_code", None)
    flag_only = error is None or isinstance(error, bool) or error in ("true", "false")
    scope, library = tags.pop("otel.scope.name", None), tags.pop("otel.library.name", None)
    return Span(
        trace_id=trace_id,
        span_id=span_id,
        parent_id=read_id(padded_id(ids[2])),
        name=title,
        start_ns=start or 0,
        end_ns=None if start is None or duration is None else read_time(start + duration * 1000),
        attributes=tags,
        events=events,
        failed=code in ("ERROR", "STATUS_CODE_ERROR") or error not in (None, False, "false"),
        status_message=as_text(tags.pop("otel.status_description", None) or (None if flag_only else error)),
        kind=read_kind(tags.pop("span.kind", None)),
        resource=resource,
        scope=as_text(scope or library),
        dropped_attributes=read_count(tags.pop("otel.dropped_attributes_count", None)),
        dropped_events=read_count(tags.pop("otel.dropped_events_count", None)),
    )


def read_microseconds(value: Json) -> int | None:
    return read_time((as_int(value) or 0) * 1000)


def padded_id(value: Json) -> str:
    """Jaeger leaves an id's leading zeros out."""
    text = as_text(value)
    if not text.strip("0123456789abcdefABCDEF"):
        return text.zfill(16 if len(text) <= 16 else 32)
    return text
