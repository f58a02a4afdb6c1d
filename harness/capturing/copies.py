"""Between the SDK's spans and ours. The SDK's are shared with other exporters, so they are copied and never changed."""

from collections.abc import Mapping
from typing import Any

import msgspec
from opentelemetry import trace
from opentelemetry.logs import LogRecord
from opentelemetry.sdk import trace as sdk
from opentelemetry.sdk.logs import ReadableLogRecord
from opentelemetry.sdk.resources import Resource

from ...loaders.conventions.agentsight import STARTED_EVENT, STARTED_NAME, STARTED_PARENT
from ...loaders.spans import Event, Span
from ...loaders.values import Json

# Enough to tell what is running, and nothing that was said.
_NAMING_KEYS = ("gen_ai.operation.name", "gen_ai.tool.name", "gen_ai.tool.call.id", "gen_ai.agent.name",
                "gen_ai.request.model", "openinference.span.kind", "tool.name", "llm.model_name")  # fmt: skip


def ids_of(span: sdk.ReadableSpan) -> tuple[int, int]:
    context = span.context or trace.INVALID_SPAN_CONTEXT
    return context.trace_id, context.span_id


def our_span(span: sdk.ReadableSpan) -> Span:
    """Of a span that is still open, only what names it."""
    trace_id, span_id = ids_of(span)
    attributes, has_ended = span.attributes or {}, span.end_time is not None
    return Span(
        trace.format_trace_id(trace_id),
        trace.format_span_id(span_id),
        trace.format_span_id(span.parent.span_id) if span.parent else None,
        span.name,
        span.start_time or 0,
        span.end_time,
        _plain(attributes if has_ended else {key: attributes[key] for key in _NAMING_KEYS if key in attributes}),
        tuple(Event(each.name, each.timestamp, _plain(each.attributes)) for each in span.events) if has_ended else (),
        failed=span.status.status_code is trace.StatusCode.ERROR,
        status_message=span.status.description or "",
        kind=span.kind.value + 1,
        resource=_plain(span.resource.attributes),
        scope=span.instrumentation_scope.name if span.instrumentation_scope else "",
    )


def sdk_span(span: Span, original: sdk.ReadableSpan) -> sdk.ReadableSpan:
    """The original with our span's text."""
    return sdk.ReadableSpan(
        span.name,
        original.context,
        original.parent,
        Resource(_any(span.resource), original.resource.schema_url),
        _any(span.attributes),
        [sdk.Event(event.name, _any(event.attributes), event.time_ns) for event in span.events],
        [trace.Link(link.context) for link in original.links],
        original.kind,
        status=trace.Status(original.status.status_code, span.status_message or None),
        start_time=original.start_time,
        end_time=original.end_time,
        instrumentation_scope=original.instrumentation_scope,
    )


def started_record(span: Span, original: sdk.ReadableSpan) -> ReadableLogRecord:
    """Stands for a span until that ends, since the SDK exports none before."""
    naming = {key: span.attributes[key] for key in _NAMING_KEYS if key in span.attributes}
    record = LogRecord(
        timestamp=span.start_ns,
        context=trace.set_span_in_context(trace.NonRecordingSpan(original.context or trace.INVALID_SPAN_CONTEXT)),
        event_name=STARTED_EVENT,
        attributes=_any(naming | {STARTED_NAME: span.name, STARTED_PARENT: span.parent_id or ""}),
    )
    return ReadableLogRecord(record, Resource(_any(span.resource)), original.instrumentation_scope)


def _plain(attributes: Mapping[str, object] | None) -> dict[str, Json]:
    return {key: _plain_value(value) for key, value in (attributes or {}).items()}


def _plain_value(value: object) -> Json:
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()  # half an emoji
    if isinstance(value, (int, float)):
        return value
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=dict))


def _any(attributes: dict[str, Json]) -> Any:
    return attributes
