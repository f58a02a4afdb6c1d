"""Lists what the general reader makes of a file, and keeps the records in the spool."""

from collections.abc import Iterable

import msgspec

from ..conventions.agentsight import STARTED_EVENT, STARTED_NAME
from ..conventions.hints import CONVERSATION_KEYS
from ..problems import Problem
from ..sources.spool import Spool
from ..spans import LogRecord, Record, Span
from ..values import as_text, first
from .parts import LOCATOR, Flaw, Kind, Listing, Outline, Part

_BATCH_BYTES = 1 << 20

_ENCODER = msgspec.json.Encoder()
_SPAN, _LOG = msgspec.json.Decoder(Span), msgspec.json.Decoder(LogRecord)


def spool_records(items: Iterable[Record | Problem], listing: Listing, spool: Spool, offset: int = 0) -> None:
    """`offset` is where in the file the problems' lines are counted from."""
    batches = _Batches(listing, spool)
    for item in items:
        if isinstance(item, Problem):
            listing.flaws.append(Flaw(offset, item.line, item.cause))
            continue
        if (part := listing.spooled.get(item.trace_id)) is None:
            part = listing.spooled[item.trace_id] = Part(Outline(), bytearray())
        if isinstance(item, Span):
            _outline(item, part.outline)
        elif item.event.name == STARTED_EVENT:  # all that a call which hangs has to show
            name = as_text(item.event.attributes.get(STARTED_NAME))
            part.outline.add_span(name, item.event.time_ns, None, is_root=False)
            part.outline.add_keys(item.event.attributes)
        part.outline.size += batches.add(item)
    batches.flush()


def read_spooled(line: bytes) -> Record:
    """One line of a batch, as JSON after a letter that says what it is."""
    return (_SPAN if line.startswith(b"S") else _LOG).decode(memoryview(line)[1:])


def _outline(span: Span, outline: Outline) -> None:
    outline.add_span(span.name, span.start_ns, span.end_ns, is_root=span.parent_id is None)
    outline.add_keys(span.attributes)
    if outline.conversation_id is None:
        outline.conversation_id = as_text(first(span.attributes, *CONVERSATION_KEYS)) or None


class _Batches:
    """A run's records repeat each other, so they are compressed together."""

    def __init__(self, listing: Listing, spool: Spool) -> None:
        self._listing = listing
        self._spool = spool
        self._lines: dict[str, list[bytes]] = {}
        self._bytes = 0

    def add(self, record: Record) -> int:
        line = (b"S" if isinstance(record, Span) else b"L") + _ENCODER.encode(record)
        self._lines.setdefault(record.trace_id, []).append(line)
        self._bytes += len(line)
        if self._bytes >= _BATCH_BYTES:
            self.flush()
        return len(line)

    def flush(self) -> None:
        for run_id, lines in self._lines.items():
            self._listing.spooled[run_id].locators += LOCATOR.pack(Kind.SPOOLED, *self._spool.write(b"\n".join(lines)))
        self._lines.clear()
        self._bytes = 0
