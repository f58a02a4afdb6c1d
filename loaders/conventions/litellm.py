"""LiteLLM's own callback. It writes each call over the last on the caller's span, and whole on a child of its own."""

from ..payloads import parse_if_text
from ..spans import Span
from .bodies import read_bodies
from .chat import ChatReader
from .readings import Convention, ModelCall, Verdict

_SPAN = "raw_gen_ai_request"


def _role(span: Span) -> Verdict | None:
    return "model" if span.name == _SPAN and any(key.startswith("llm.") for key in span.attributes) else None


def _model(span: Span, chat: ChatReader) -> ModelCall:
    """The fields of the request and of the response stand side by side, under `llm.PROVIDER.`."""
    fields = {key.split(".", 2)[-1]: parse_if_text(v) for key, v in span.attributes.items() if key.startswith("llm.")}
    sent = {key: fields.pop(key) for key in ("messages", "contents", "input") if key in fields}
    return read_bodies(fields | sent, fields, chat)


CONVENTION = Convention((_SPAN,), _role, {"model": _model})
