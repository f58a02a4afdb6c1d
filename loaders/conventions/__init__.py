"""Attributes to readings, a file for each vocabulary. One span can carry several."""

from ..runs import SpanRole
from ..spans import Span
from . import agentsight, genai, openinference, openllmetry, vercel
from .chat import ChatReader
from .readings import Convention, Reading, fill

# Where two disagree, the earlier one is right.
CONVENTIONS: tuple[Convention, ...] = (
    agentsight.CONVENTION,
    openinference.CONVENTION,
    vercel.CONVENTION,
    openllmetry.CONVENTION,
    genai.CONVENTION,
)


def read(span: Span, chat: ChatReader) -> tuple[SpanRole, Reading | None]:
    role: SpanRole = "plumbing"
    spoken: list[Convention] = []
    for convention in CONVENTIONS:
        said = convention.role(span)
        if said is not None or convention is genai.CONVENTION:
            spoken.append(convention)
        if said is not None and role == "plumbing":
            role = said
    readings = [reader(span, chat) for convention in spoken if (reader := convention.readers.get(role))]
    for other in readings[1:]:
        fill(readings[0], other)
    return role, readings[0] if readings else None
