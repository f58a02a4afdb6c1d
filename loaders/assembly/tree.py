"""Records in any order, with repeats, to one tree of distinct spans."""

from bisect import bisect_right
from collections.abc import Iterable

from msgspec.structs import replace

from ..conventions.agentsight import DELEGATE, DELEGATES, REVISION, STARTED_EVENT, STARTED_NAME, STARTED_PARENT
from ..spans import Event, LogRecord, Record, Span
from ..values import as_int, as_list, as_text, encode, text_of

PLACEHOLDER_NAME = "(parent not recorded)"

# A span, its depth, and the place of its parent.
type Row = tuple[Span, int, int | None]


def distinct_spans(records: Iterable[Record]) -> dict[str, Span]:
    """Each span once, with its log records among its events."""
    spans: dict[str, Span] = {}
    logs: dict[str, list[LogRecord]] = {}
    for record in records:
        if isinstance(record, LogRecord):
            logs.setdefault(record.span_id, []).append(record)
        elif (earlier := spans.get(record.span_id)) is None or _replaces(record, earlier):
            spans[record.span_id] = record
    for span_id, its_logs in logs.items():
        if span := spans.get(span_id) or _started(its_logs):
            spans[span_id] = replace(span, events=span.events + _distinct_events(its_logs))
    _give_times(spans)
    _place_subagents(spans)
    return spans


def _replaces(span: Span, earlier: Span) -> bool:
    revision, before = (as_int(copy.attributes.get(REVISION)) for copy in (span, earlier))
    if revision is not None and before is not None:
        return revision >= before
    return span.end_ns is not None or earlier.end_ns is None


def _give_times(spans: dict[str, Span]) -> None:
    """A span with no start, among those that have one, is put at its parent's or else at the run's."""
    if untimed := [span for span in spans.values() if not span.start_ns]:
        starts = {span.span_id: span.start_ns for span in spans.values() if span.start_ns}
        earliest = min(starts.values(), default=0)
        for span in untimed if earliest else ():
            start = starts.get(span.parent_id or "", earliest)
            end = None if span.end_ns is None else max(span.end_ns, start)
            spans[span.span_id] = replace(span, start_ns=start, end_ns=end)


def _place_subagents(spans: dict[str, Span]) -> None:
    """A subagent's log does not know the span of the call that started it. Marks on the two bring them together."""
    subagents = [span for span in spans.values() if span.parent_id is None and DELEGATE in span.attributes]
    callers: dict[str, list[Span]] = {}
    for span in sorted(spans.values(), key=lambda span: span.start_ns) if subagents else ():
        for mark in as_list(span.attributes.get(DELEGATES)):
            callers.setdefault(as_text(mark), []).append(span)
    for span in subagents:
        marks = [as_text(mark) for mark in as_list(span.attributes[DELEGATE])]
        if calls := next((callers[mark] for mark in marks if mark in callers), None):
            latest = max(bisect_right(calls, span.start_ns, key=lambda call: call.start_ns) - 1, 0)
            spans[span.span_id] = replace(span, parent_id=calls[latest].span_id)


def _started(logs: list[LogRecord]) -> Span | None:
    for log in logs:
        if (event := log.event).name == STARTED_EVENT:
            name, parent = as_text(event.attributes.get(STARTED_NAME)), text_of(event.attributes, STARTED_PARENT)
            return Span(log.trace_id, log.span_id, parent, name, event.time_ns, None, event.attributes)
    return None


def _distinct_events(logs: list[LogRecord]) -> tuple[Event, ...]:
    events = [log.event for log in logs if log.event.name != STARTED_EVENT]
    if len({event.time_ns for event in events}) < len(events):
        events = list({(e.time_ns, e.name, encode([e.body, e.attributes])): e for e in events}.values())
    return tuple(sorted(events, key=lambda event: event.time_ns))


def arrange(spans: dict[str, Span]) -> tuple[list[Row], Span | None, set[str]]:
    """The rows depth first, the placeholder if one was needed, and the ids of spans in parent cycles."""
    ordered = sorted(spans.values(), key=lambda span: (span.start_ns, span.end_ns or 0, span.span_id))
    children: dict[str, list[Span]] = {}
    roots: list[Span] = []
    orphans: list[Span] = []
    for span in ordered:
        if span.parent_id is None:
            roots.append(span)
        else:
            (children.setdefault(span.parent_id, []) if span.parent_id in spans else orphans).append(span)
    placeholder = _placeholder(orphans) if orphans else None
    if placeholder:
        children[placeholder.span_id] = orphans
        roots.append(placeholder)
    rows: list[Row] = []
    for root in roots:
        _descend(root, children, rows)
    in_cycles: set[str] = set()
    for span in ordered if children else ():
        if span.parent_id in children:  # not reached from any root
            cycle = _cycle_above(span, spans)
            in_cycles.update(member.span_id for member in cycle)
            children[cycle[0].parent_id or ""].remove(cycle[0])
            _descend(cycle[0], children, rows)
    return rows, placeholder, in_cycles


def _placeholder(orphans: list[Span]) -> Span:
    first = orphans[0]
    return Span(first.trace_id, first.parent_id or "", None, PLACEHOLDER_NAME, first.start_ns, None)


def _descend(root: Span, children: dict[str, list[Span]], rows: list[Row]) -> None:
    waiting: list[Row] = [(root, 0, None)]
    while waiting:
        row = waiting.pop()
        if below := children.pop(row[0].span_id, None):
            waiting.extend([(child, row[1] + 1, len(rows)) for child in reversed(below)])
        rows.append(row)


def _cycle_above(span: Span, spans: dict[str, Span]) -> list[Span]:
    path: dict[str, Span] = {}
    while span.span_id not in path:
        path[span.span_id] = span
        span = spans[span.parent_id or ""]
    members = list(path.values())
    return members[list(path).index(span.span_id) :]
