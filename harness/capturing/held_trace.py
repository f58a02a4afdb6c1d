"""One trace on its way out: whether it is kept, when it may go, and its masked copy."""

from collections.abc import Sequence
from time import time_ns

from msgspec import Struct
from opentelemetry.sdk.logs import ReadableLogRecord
from opentelemetry.sdk.trace import ReadableSpan

from ...analysis.diagnosis import diagnose
from ...analysis.redaction import RedactionSettings
from ...analysis.redaction.redactor import Redactor
from ...analysis.redaction.runs import redact_runs
from ...loaders.assembly import assemble
from ...loaders.runs import Run
from ...loaders.spans import Span
from .copies import ids_of, our_span, sdk_span, started_record

_SLOW_NS = 10**9  # a span that is open this long is announced
_MOST_HELD = 10_000  # spans
_RANDOM_BITS = 56  # the low ones of a trace id


class Policy(Struct, frozen=True):
    redaction: RedactionSettings | None
    sample: float
    hold_seconds: float


class HeldTrace:
    def __init__(self, trace_id: int, policy: Policy) -> None:
        self.open: dict[int, ReadableSpan] = {}
        self._ended: list[ReadableSpan] = []
        self._announced: set[int] = set()
        self._redactor = policy.redaction and Redactor(policy.redaction)
        self._is_kept = trace_id % 2**_RANDOM_BITS < policy.sample * 2**_RANDOM_BITS
        self._hold_ns = int(policy.hold_seconds * 1e9)
        self._last_news_ns = time_ns()
        self._due_ns = self._last_news_ns + self._hold_ns if self._redactor or not self._is_kept else 0

    def add(self, span: ReadableSpan, has_ended: bool) -> None:
        self._last_news_ns = time_ns()
        if has_ended:
            self.open.pop(ids_of(span)[1], None)
            self._ended.append(span)
        else:
            self.open[ids_of(span)[1]] = span

    def take(self, *, is_last_chance: bool) -> tuple[list[ReadableSpan], list[ReadableLogRecord]]:
        """What may be exported now."""
        now = time_ns()
        must_go = bool(self.open and is_last_chance) or len(self._ended) > _MOST_HELD
        ended: list[ReadableSpan] = []
        if must_go or not self.open or now >= self._due_ns:
            self._is_kept = self._is_kept or must_go or self._is_flagged(now)
            if self._is_kept or not self.open:
                ended, self._ended = self._ended, []
            else:
                self._due_ns = now + self._hold_ns
        if not self._is_kept:
            return [], []
        slow = [
            span
            for span_id, span in self.open.items()
            if span_id not in self._announced and (must_go or now - (span.start_time or 0) >= _SLOW_NS)
        ]
        self._announced.update(ids_of(span)[1] for span in slow)
        if self._redactor is None:
            return ended, [started_record(our_span(span), span) for span in slow]
        copies = self._masked([*ended, *slow], self._redactor) if ended or slow else []
        records = list(map(started_record, copies[len(ended) :], slow, strict=False))
        return list(map(sdk_span, copies, ended, strict=False)), records

    def _is_flagged(self, now: int) -> bool:
        spans = [our_span(span) for span in (*self._ended, *self.open.values())]
        if not spans or any(span.failed and span.parent_id is None for span in spans):
            return bool(spans)
        silent_ns = now - self._last_news_ns if self.open else None
        return any(finding.is_alarm for finding in diagnose(self._run(spans), silent_ns=silent_ns).findings)

    def _masked(self, originals: Sequence[ReadableSpan], redactor: Redactor) -> list[Span]:
        spans = [our_span(span) for span in originals]
        (masked,) = redact_runs([self._run(spans)], redactor)
        return [masked.spans[span.span_id] for span in spans]

    def _run(self, spans: list[Span]) -> Run:
        return assemble(spans[0].trace_id, spans, source="", following=bool(self.open))
