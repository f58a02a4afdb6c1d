"""What every format is read into: spans and log records, with their attributes untouched."""

from msgspec import Struct

from .values import Json

# A format with no clock numbers its spans 1, 2, 3… in place of times. No real time is this early.
EARLIEST_REAL_TIME_NS = 86_400 * 10**9


class Event(Struct, frozen=True):
    """A span event, or the content of a log record."""

    name: str
    time_ns: int = 0
    attributes: dict[str, Json] = {}
    body: Json = None


class Span(Struct, frozen=True):
    """Ids are lower-case hex where the format has hex ids. `end_ns` is None until the span has ended."""

    trace_id: str
    span_id: str
    parent_id: str | None
    name: str
    start_ns: int
    end_ns: int | None
    attributes: dict[str, Json] = {}
    events: tuple[Event, ...] = ()
    failed: bool = False
    status_message: str = ""
    kind: int = 0
    resource: dict[str, Json] = {}
    scope: str = ""
    dropped_attributes: int = 0
    dropped_events: int = 0

    @property
    def duration_ns(self) -> int | None:
        return None if self.end_ns is None else self.end_ns - self.start_ns


class LogRecord(Struct, frozen=True):
    """An event that was exported apart from its span."""

    trace_id: str
    span_id: str
    event: Event


type Record = Span | LogRecord
