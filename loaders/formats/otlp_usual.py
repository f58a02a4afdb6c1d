"""An OTLP/JSON span in its usual spelling, decoded straight into types, which takes half the time.

Any other spelling raises ValueError, and is left to `otlp_json`.
"""

import msgspec
from msgspec import Raw, Struct

from ..spans import Event, Span
from ..values import Json
from .otlp_json import ERROR_CODES, identify, read_count, read_id, read_kind, read_time


class _Strict(Struct, frozen=True, forbid_unknown_fields=True, gc=False, rename="camel"):
    """No field can go unread, and no value can nest deeply."""


class _Scalar(_Strict, frozen=True):
    string_value: str | None = None
    int_value: str | int | None = None
    double_value: float | None = None
    bool_value: bool | None = None

    def read(self) -> Json:
        if self.int_value is not None:
            return int(self.int_value)
        if self.double_value is not None:
            return self.double_value
        return self.string_value if self.bool_value is None else self.bool_value


class _Array(_Strict, frozen=True):
    values: list[_Scalar] = []


class _Value(_Scalar, frozen=True):
    array_value: _Array | None = None


class _Attribute(_Strict, frozen=True):
    key: str
    value: _Value


class _Event(_Strict, frozen=True):
    name: str = ""
    time_unix_nano: str | int = 0
    attributes: list[_Attribute] = []
    dropped_attributes_count: int = 0


class _Status(_Strict, frozen=True):
    code: int | str = 0
    message: str = ""


class _Span(_Strict, frozen=True):
    trace_id: str
    span_id: str
    parent_span_id: str = ""
    name: str = ""
    kind: int | str = 0
    start_time_unix_nano: str | int = 0
    end_time_unix_nano: str | int = 0
    attributes: list[_Attribute] = []
    dropped_attributes_count: int = 0
    events: list[_Event] = []
    dropped_events_count: int = 0
    status: _Status = _Status()
    flags: int = 0
    trace_state: str = ""
    links: Raw = Raw()
    dropped_links_count: int = 0


_decode = msgspec.json.Decoder(_Span).decode


def read_usual_span(text: bytes, resource: dict[str, Json], scope: str) -> Span:
    span = _decode(text)
    start, end = read_time(span.start_time_unix_nano), read_time(span.end_time_unix_nano)
    trace_id, span_id = identify(span.trace_id, span.span_id, span.name, start)
    return Span(
        trace_id,
        span_id,
        read_id(span.parent_span_id),
        span.name,
        start or end or 0,
        end,
        _attributes(span.attributes),
        tuple(map(_event, span.events)) if span.events else (),
        span.status.code in ERROR_CODES,
        span.status.message,
        read_kind(span.kind),
        resource,
        scope,
        span.dropped_attributes_count and read_count(span.dropped_attributes_count),
        span.dropped_events_count and read_count(span.dropped_events_count),
    )


def _event(event: _Event) -> Event:
    return Event(event.name, read_time(event.time_unix_nano) or 0, _attributes(event.attributes))


def _attributes(attributes: list[_Attribute]) -> dict[str, Json]:
    return {each.key: each.value.string_value or _other(each.value) for each in attributes}


def _other(value: _Value) -> Json:
    return value.read() if value.array_value is None else [item.read() for item in value.array_value.values]
