"""The kinds of data that an exporter sends."""

from collections.abc import Callable
from typing import Literal

from google.protobuf.message import Message
from msgspec import Struct
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceResponse
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

_SERVICES = "opentelemetry.proto.collector"


class Signal(Struct, frozen=True):
    name: Literal["traces", "logs", "metrics"]
    service: str
    response: Callable[..., Message]
    nesting: tuple[str, ...]  # the lists that lead from a request to its records


SIGNALS = (
    Signal(
        "traces",
        f"{_SERVICES}.trace.v1.TraceService",
        ExportTraceServiceResponse,
        ("resourceSpans", "scopeSpans", "spans"),
    ),
    Signal(
        "logs",
        f"{_SERVICES}.logs.v1.LogsService",
        ExportLogsServiceResponse,
        ("resourceLogs", "scopeLogs", "logRecords"),
    ),
    # One endpoint setting sends metrics here too. Refusing them would only fill the agent's log with errors.
    Signal("metrics", f"{_SERVICES}.metrics.v1.MetricsService", ExportMetricsServiceResponse, ()),
)
