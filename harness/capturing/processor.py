"""The span processor. On the agent's thread it only queues; all else happens on a thread of its own.

The SDK's batch processor wakes only for spans that have ended, so it could not announce one that hangs.
"""

import logging
import os
import threading
from collections import deque

from opentelemetry import context
from opentelemetry.sdk.logs import ReadableLogRecord
from opentelemetry.sdk.trace import ReadableSpan, Span, SpanProcessor

from .copies import ids_of
from .destinations import Destination
from .held_trace import HeldTrace, Policy

_TICK_SECONDS = 0.1
_MOST_QUEUED = 50_000
_MOST_OPEN = 10_000  # traces; a span that is never ended would otherwise be held for ever
_MOST_FINISHED = 64  # traces, remembered for spans that come late
_BATCH = 256
_EXIT_SECONDS = 10

_log = logging.getLogger(__package__)


class Capture(SpanProcessor):
    def __init__(self, destination: Destination, policy: Policy) -> None:
        self._destination, self._policy = destination, policy
        self._is_closed = False
        self._begin()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._begin)

    def _begin(self) -> None:
        """Also in a forked worker, which has no thread, and must not write its parent's spans or file."""
        self._destination = Destination(self._destination.to)
        self._queue: deque[tuple[ReadableSpan, bool]] = deque()
        self._open: dict[int, HeldTrace] = {}
        self._finished: dict[int, HeldTrace] = {}
        self._dropped = 0
        self._lock, self._wake = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._work, name="agentsight-capture", daemon=True)
        if not self._is_closed:
            self._thread.start()

    def on_start(self, span: Span, parent_context: context.Context | None = None) -> None:
        if not self._is_closed and len(self._queue) < _MOST_QUEUED // 2:  # the rest of the room is for their ends
            self._queue.append((span, False))

    def on_end(self, span: ReadableSpan) -> None:
        if len(self._queue) >= _MOST_QUEUED:
            self._dropped += 1
        elif not self._is_closed:
            self._queue.append((span, True))

    def force_flush(self, timeout_millis: int = 30_000) -> bool:
        """Exports the runs that have ended."""
        self._export(is_last=False)
        return True

    def shutdown(self) -> None:
        """Exports all that is held, and stops. The SDK calls this when the process exits."""
        if not self._is_closed:
            self._is_closed = True
            self._wake.set()
            self._thread.join(_EXIT_SECONDS)

    def _work(self) -> None:
        while not self._wake.wait(_TICK_SECONDS):
            self._export(is_last=False)
        self._export(is_last=True)
        self._destination.close()

    def _export(self, *, is_last: bool) -> None:
        # Or an instrumented HTTP client would trace the export, without end.
        token = context.attach(context.set_value(context._SUPPRESS_INSTRUMENTATION_KEY, True))  # pyright: ignore[reportPrivateUsage]
        try:
            with self._lock:
                spans, logs = self._ready(is_last)
                for start in range(0, max(len(spans), len(logs)), _BATCH):
                    self._destination.send(spans[start : start + _BATCH], logs[start : start + _BATCH])
        except Exception as error:
            _log.warning("Capture could not export to %s: %s", self._destination.to, error)
        finally:
            context.detach(token)

    def _ready(self, is_last: bool) -> tuple[list[ReadableSpan], list[ReadableLogRecord]]:
        self._sort_queue()
        spans: list[ReadableSpan] = []
        logs: list[ReadableLogRecord] = []
        for trace_id, held in list(self._open.items()):
            is_last_chance = is_last or len(self._open) > _MOST_OPEN
            try:
                ended, started = held.take(is_last_chance=is_last_chance)
                spans += ended
                logs += started
            except Exception as error:  # its message could quote what was to be masked
                _log.warning("Capture lost spans of trace %032x to a %s", trace_id, type(error).__name__)
            if is_last_chance or not held.open:
                self._finished[trace_id] = self._open.pop(trace_id)
                if len(self._finished) > _MOST_FINISHED:
                    del self._finished[next(iter(self._finished))]
        return spans, logs

    def _sort_queue(self) -> None:
        for _ in range(len(self._queue)):
            span, has_ended = self._queue.popleft()
            trace_id, _ = ids_of(span)
            if trace_id not in self._open:
                self._open[trace_id] = self._finished.pop(trace_id, None) or HeldTrace(trace_id, self._policy)
            self._open[trace_id].add(span, has_ended)
        if self._dropped:
            _log.warning("Capture dropped %d spans, as export is not keeping up", self._dropped)
            self._dropped = 0
