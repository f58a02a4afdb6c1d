"""The SDK's exporters, for a private file in a folder or for an OTLP endpoint."""

import os
import time
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from tempfile import mkstemp
from typing import TextIO

from opentelemetry.exporter.otlp.json.file.log_exporter import FileLogExporter
from opentelemetry.exporter.otlp.json.file.trace_exporter import FileSpanExporter
from opentelemetry.sdk.logs import ReadableLogRecord
from opentelemetry.sdk.logs.export import LogRecordExporter
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.trace.export import SpanExporter
lazy from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
lazy from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

_TIMEOUT_SECONDS = 3  # also how long an endpoint that is down can delay the agent's exit


class Destination:
    """Opened at the first export, on the exporting thread, and tried again at the next if that fails."""

    def __init__(self, to: Path | str) -> None:
        self.to = to
        self._file: TextIO | None = None

    def send(self, spans: Sequence[ReadableSpan], logs: Sequence[ReadableLogRecord]) -> None:
        if spans:
            self._exporters[0].export(spans)
        if logs:
            self._exporters[1].export(logs)

    def close(self) -> None:
        if self._file:
            self._file.close()

    @cached_property
    def _exporters(self) -> tuple[SpanExporter, LogRecordExporter]:
        if isinstance(self.to, Path):
            self.to.mkdir(mode=0o700, parents=True, exist_ok=True)
            descriptor, _ = mkstemp(".jsonl", time.strftime("%Y%m%d-%H%M%S-"), self.to)  # only its owner can read it
            self._file = os.fdopen(descriptor, "a", encoding="utf-8")
            return FileSpanExporter(stream=self._file), FileLogExporter(stream=self._file)

        base = self.to.rstrip("/").removesuffix("/v1/traces")
        return (
            OTLPSpanExporter(endpoint=f"{base}/v1/traces", timeout=_TIMEOUT_SECONDS),
            OTLPLogExporter(endpoint=f"{base}/v1/logs", timeout=_TIMEOUT_SECONDS),
        )
