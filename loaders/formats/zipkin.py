"""Zipkin v2 JSON: arrays of spans, whose tags are all text."""

import re
import zlib
from collections.abc import Iterator

from ..payloads import parse
from ..spans import Event, Record
from ..values import Json, as_dict, as_list, as_text
from .flat_tags import flat_span, read_microseconds
from .format import self_contained_format

# An event with attributes is `"name": {…}`, `name: {…}` or `name|{…}|dropped`, depending on the exporter.
_EVENT = re.compile(r'"?([^"{|]+?)"?(?:: ?|\|)(\{.*\}|null)(?:\|\d+)?', re.DOTALL)


def _recognises(document: dict[str, Json]) -> bool:
    if "traceId" not in document or "id" not in document:
        return False
    # Langfuse's observations have those two keys as well, but their times are text.
    return "localEndpoint" in document or isinstance(document.get("timestamp"), int)


def _read(span: dict[str, Json]) -> Iterator[Record]:
    span_id, parent_id = span.get("id"), span.get("parentId")
    service = as_dict(span.get("localEndpoint")).get("serviceName")
    if span.get("shared") is True:  # the server's half of a call, under the id of the client's half
        span_id, parent_id = f"{zlib.crc32(f'{span_id} {service}'.encode()):08x}{as_text(span_id)[-8:]}", span_id
    yield flat_span(
        ids=(span.get("traceId"), span_id, parent_id),
        name=span.get("name"),
        start_us=span.get("timestamp"),
        duration_us=span.get("duration"),
        tags={"span.kind": span.get("kind") or "INTERNAL", **as_dict(span.get("tags"))},
        events=tuple(_event(as_dict(annotation)) for annotation in as_list(span.get("annotations"))),
        resource={"service.name": service} if service else {},
    )


def _event(annotation: dict[str, Json]) -> Event:
    text, time = as_text(annotation.get("value")), read_microseconds(annotation.get("timestamp")) or 0
    name, attributes = text, None
    if text.startswith("{") and len(whole := as_dict(parse(text))) == 1:  # Python's exporter writes {"name": {…}}
        [(name, attributes)] = whole.items()
    elif found := _EVENT.fullmatch(text):
        name, attributes = found[1], parse(found[2]) or {}
    return Event(name, time, attributes) if isinstance(attributes, dict) else Event(text, time)


FORMAT = self_contained_format("Zipkin", _recognises, _read)
