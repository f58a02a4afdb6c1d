"""A span as it was recorded: all its attributes and events."""

from collections.abc import Iterator

from ...analysis.plurals import counted
from ...loaders.spans import Span
from ...loaders.values import Json, as_text, encode
from .. import units
from ..lines import Line, line
from ..outline import Outline
from ..page import LazyRows, Row, Section, remark, row
from .draft import Draft
from .parts import fact_rows, section
from .view import View

_SHORT = 100


def span_draft(span: Span, view: View) -> Draft:
    whole = {"name": span.name, "attributes": span.attributes, "resource": span.resource}
    events: list[Json] = [{"name": one.name, "attributes": one.attributes, "body": one.body} for one in span.events]
    draft = Draft([section("Span", fact_rows(_facts(span)))], text=encode({**whole, "events": events}))
    draft.add(section("Attributes", () if span.attributes else [remark("None.")]), *_values(span.attributes, view))
    for event in span.events:
        after = f"after {units.duration(event.time_ns - span.start_ns)}" if event.time_ns else ""
        values = event.attributes if event.body is None else {**event.attributes, "body": event.body}
        draft.add(section(f"Event {event.name}", (), after), *_values(values, view))
    if span.resource:
        draft.add(section("Resource", ()), *_values(span.resource, view))
    return draft


def _facts(span: Span) -> Iterator[tuple[str, str | Line | None]]:
    yield "name", span.name
    yield "failed", line((span.status_message or "yes", "lost")) if span.failed else None
    yield "id", span.span_id
    yield "parent", span.parent_id
    yield "trace", span.trace_id
    if started := units.clock(span.start_ns):
        yield "started", f"{started}.{span.start_ns // 10**6 % 1000:03}"
        yield "took", "it has not ended" if span.duration_ns is None else units.duration(span.duration_ns)
    yield "scope", span.scope
    dropped = {"attribute": span.dropped_attributes, "event": span.dropped_events}
    yield "dropped", ", ".join(counted(count, noun) for noun, count in dropped.items() if count)


def _values(values: dict[str, Json], view: View) -> Iterator[Section]:
    for key, value in values.items():
        text = "null" if value is None else as_text(value)
        if len(text) <= _SHORT and "\n" not in text and (view.exact or "\\u" not in text):
            yield Section((), [row((key, "key"), "  ", text)])
        else:
            yield Section((), [row((key, "key"))])
            yield Section((), _indented(Outline(text, exact=view.exact)))


def _indented(outline: Outline) -> LazyRows:
    return LazyRows(len(outline), lambda index: Row(outline.cell(index, sign=("  ", ""))), outline.searchable)
