"""What the recording lacks, so that the agent is never blamed for it."""

from collections.abc import Iterator

from ..conventions.agentsight import CONTINUES
from ..payloads import opens_a_container
from ..runs import Gap, GapKind
from ..spans import EARLIEST_REAL_TIME_NS, Span
from .threads import Exchange
from .tool_uses import ToolUse


def value_limit(spans: list[Span]) -> tuple[int, set[str]] | None:
    """The length at which the SDK cut attribute values, and the spans that it hit.

    The SDK leaves no marker. The sign is that the longest values all have one length, and are unfinished.
    """
    texts = [value for span in spans for value in span.attributes.values() if type(value) is str]
    limit = max(map(len, texts), default=0)
    longest = {text for text in texts if len(text) == limit}
    is_round = limit >= 64 and (limit % 100 == 0 or limit % 64 == 0)
    unfinished = any(opens_a_container(text) and not text.rstrip().endswith(("]", "}")) for text in longest)
    if is_round + unfinished + (len(longest) > 1) < 2:
        return None
    hit = (span for span in spans if any(type(each) is str and each in longest for each in span.attributes.values()))
    return limit, {span.span_id for span in hit}


def _lacks_content(call: Exchange) -> bool:
    return not (call.context or call.act.span.dropped_attributes or call.act.reading.logged)


def find_gaps(exchanges: list[Exchange], uses: list[ToolUse], cut_spans: set[str]) -> Iterator[Gap]:
    """Each kind once, at the first span that shows it."""
    calls = [exchange for exchange in exchanges if exchange.sent]
    spans = [exchange.act.span for exchange in calls] + [use.act.span for use in uses if use.act]
    ran = [use for use in uses if use.act and use.act.span.end_ns is not None and use.error is None]
    answered = [use.requested_by for use in uses if use.requested_by and use.message]
    found: dict[GapKind, list[Span]] = {
        "no_content": [call.act.span for call in calls if _lacks_content(call)],
        "dropped_attributes": [span for span in spans if span.dropped_attributes or span.dropped_events],
        "cut_values": [span for span in spans if span.span_id in cut_spans],
        "no_tool_spans": [] if any(use.act for use in uses) else [exchange.act.span for exchange in answered],
        "no_tool_results": [] if any(use.raw is not None for use in ran) else [u.act.span for u in ran if u.act],
        "no_times": [span for span in spans[:1] if span.start_ns < EARLIEST_REAL_TIME_NS],
        "derived_times": [s for s in spans[:1] if s.start_ns >= EARLIEST_REAL_TIME_NS and CONTINUES in s.attributes],
    }
    return (Gap(kind, its_spans[0].span_id) for kind, its_spans in found.items() if its_spans)
