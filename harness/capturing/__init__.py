"""Switching capture on: the SDK's provider, with nothing left out of its spans, and our processor on it."""

import logging
import os
from pathlib import Path

from opentelemetry import trace
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import SpanLimits, TracerProvider

from ...analysis.redaction import RedactionSettings
from .destinations import Destination
from .held_trace import Policy
from .processor import Capture

_CONTENT_SWITCHES = {
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "SPAN_ONLY",
    "OTEL_SEMCONV_STABILITY_OPT_IN": "gen_ai_latest_experimental",
}


def capture(
    to: str | os.PathLike[str],
    *,
    service: str | None = None,
    version: str | None = None,
    redact: bool | RedactionSettings = True,
    sample: float = 1.0,
    hold_seconds: float = 30.0,
    share_content: bool = False,
) -> Capture:
    """Export this process's spans to a folder, or to an OTLP/HTTP endpoint such as `http://localhost:4318`.

    `sample` is the share of clean runs that is kept; a flagged run always is. A run is held back until it ends, or
    for `hold_seconds`, so that a name is masked also where it came before the field that shows it to be one.
    """
    if not 0 <= sample <= 1:
        raise ValueError(f"sample is a share from 0 to 1, not {sample}")
    if not share_content and _has_other_processors():
        raise ValueError(
            "The tracer provider has other exporters, which would get prompts and tool results unmasked. "
            "Pass share_content=True if they may."
        )
    for name, value in _CONTENT_SWITCHES.items():
        os.environ.setdefault(name, value)
    redaction = RedactionSettings() if redact is True else redact or None
    is_url = isinstance(to, str) and to.startswith(("http://", "https://"))
    processor = Capture(
        Destination(str(to) if is_url else Path(to).absolute()), Policy(redaction, sample, hold_seconds)
    )
    try:
        _provider(service, version).add_span_processor(processor)
    except Exception:
        logging.getLogger(__name__).exception("Capture is off: the tracer provider takes no span processor")
    return processor


def _has_other_processors() -> bool:
    """The SDK has no getter for them."""
    all_in_one = getattr(trace.get_tracer_provider(), "_active_span_processor", None)
    return any(not isinstance(processor, Capture) for processor in getattr(all_in_one, "_span_processors", ()))


def _provider(service: str | None, version: str | None) -> TracerProvider:
    """The user's own, if there is one."""
    if isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
        named = {"service.name": service, "service.version": version}
        resource = Resource.create({key: value for key, value in named.items() if value})
        trace.set_tracer_provider(TracerProvider(resource=resource))
    provider = trace.get_tracer_provider()
    # The SDK has no setter for its limits, and the tracers that exist already share this object.
    if limits := getattr(provider, "_span_limits", None):
        for name in vars(SpanLimits()):
            setattr(limits, name, None)
    return provider  # pyright: ignore[reportReturnType]
