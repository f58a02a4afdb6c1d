"""Every vocabulary that is read, and a span's reading by those that it carries."""

from functools import lru_cache

from ..runs import SpanRole
from ..spans import Span
from . import (
    adk,
    agentsight,
    beeai,
    genai,
    haystack,
    langfuse,
    langsmith,
    litellm,
    logfire,
    mcp,
    mlflow,
    monocle,
    openinference,
    openllmetry,
    vercel,
)
from .chat import ChatReader
from .indexed import MOST_KEYS_CACHED
from .readings import Convention, Reading, fill

# Where two disagree, the earlier one is right.
CONVENTIONS: tuple[Convention, ...] = (
    agentsight.CONVENTION,
    beeai.CONVENTION,
    adk.CONVENTION,
    openinference.CONVENTION,
    vercel.CONVENTION,
    mcp.CONVENTION,
    openllmetry.CONVENTION,
    monocle.CONVENTION,
    mlflow.CONVENTION,
    langsmith.CONVENTION,
    logfire.CONVENTION,
    haystack.CONVENTION,
    litellm.CONVENTION,
    langfuse.CONVENTION,
    genai.CONVENTION,
)


_LONGEST_PREFIX = max(len(prefix) for convention in CONVENTIONS for prefix in convention.prefixes)


@lru_cache(maxsize=1024)
def _possible(lines: str) -> tuple[Convention, ...]:
    """An instrumentation writes the same few sets of keys over and over."""
    words = lines.split("\n")
    return tuple(c for c in CONVENTIONS if any(word.startswith(c.prefixes) for word in words))


def read(span: Span, chat: ChatReader, inside: str | None) -> tuple[SpanRole, Reading | None]:
    """Give it a run's spans in order: one with no type is a tool's if a model has asked for a tool of its name.

    `inside` names the tool whose call the span is a part of.
    """
    role: SpanRole = "plumbing"
    spoken: list[Convention] = []
    words = [span.name[:_LONGEST_PREFIX], *span.attributes]
    if span.events:
        words += {event.name for event in span.events}
    for convention in _possible("\n".join(words)) if len(words) < MOST_KEYS_CACHED else CONVENTIONS:
        verdict = convention.role(span)
        if verdict is not None or convention is genai.CONVENTION:
            spoken.append(convention)
        if verdict is None or role != "plumbing":
            continue
        if verdict == "bookkeeping":
            return "plumbing", None
        if verdict != "untyped":
            role = verdict
        elif span.name in chat.requested and span.name != inside:
            role = "tool"
    reading: Reading | None = None
    for convention in spoken:
        if reader := convention.readers.get(role):
            reading = fill(reading, reader(span, chat)) if reading else reader(span, chat)
    return role, reading
