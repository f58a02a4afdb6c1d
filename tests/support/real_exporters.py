"""Sends a recording through the OpenTelemetry project's own exporters, set up as an agent would: by environment."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from unittest.mock import patch

import msgspec
import pytest

from agentsight_tui.loaders.formats.otlp_json import read_request

NODE_FOLDER = Path(__file__).parents[1] / "sources" / "node"


def spans_in(*paths):
    lines = (line for path in paths for line in path.read_bytes().splitlines())
    return [span for line in lines for span in read_request(json.loads(line))]


def _environment(url):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("OTEL_")}
    return inherited | {
        "OTEL_EXPORTER_OTLP_ENDPOINT": url.replace("grpc://", "http://"),
        "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip",
        "OTEL_EXPORTER_OTLP_TIMEOUT": "60000",
    }


def export_from_python(spans, url):
    protocol = url.partition(":")[0]
    module = pytest.importorskip(f"opentelemetry.exporter.otlp.proto.{protocol}.trace_exporter")
    with patch.dict(os.environ, _environment(url), clear=True):
        exporter = module.OTLPSpanExporter()
    assert exporter.export([readable(span) for span in spans]).name == "SUCCESS"
    exporter.shutdown()


def readable(span):
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import Event, ReadableSpan
    from opentelemetry.sdk.util.instrumentation import InstrumentationScope
    from opentelemetry.trace import SpanContext, SpanKind, Status, StatusCode

    def context(span_id):
        return SpanContext(int(span.trace_id, 16), int(span_id, 16), is_remote=False)

    return ReadableSpan(
        span.name,
        context(span.span_id),
        context(span.parent_id) if span.parent_id else None,
        Resource(span.resource),
        span.attributes,
        [Event(event.name, event.attributes, event.time_ns) for event in span.events],
        kind=SpanKind(span.kind - 1),
        status=Status(StatusCode.ERROR, span.status_message) if span.failed else Status(),
        start_time=span.start_ns,
        end_time=span.end_ns,
        instrumentation_scope=InstrumentationScope(span.scope),
    )


def export_from_node(spans, url, package):
    """`package` is `http`, which sends JSON, or `proto`. Both send chunks with no Content-Length."""
    if not (shutil.which("node") and (NODE_FOLDER / "node_modules").exists()):
        pytest.skip("needs node and `npm install --prefix tests/sources/node --no-package-lock`")
    # JavaScript's numbers cannot hold nanoseconds.
    plain = [msgspec.to_builtins(span) | {"start_ns": str(span.start_ns), "end_ns": str(span.end_ns)} for span in spans]
    script = NODE_FOLDER / "export.mjs"
    subprocess.run(["node", script, package], input=json.dumps(plain).encode(), env=_environment(url), check=True)
