"""A list of chat messages, OpenAI's or Anthropic's: `{"messages": [...]}`, with one run to a document."""

from collections.abc import Iterator
from hashlib import blake2b

from ..conventions.parts import ROLES, Parts
from ..spans import Span
from ..values import Json, as_dict, as_list, as_text, encode, text_of
from .format import self_contained_format
from .transcript import Transcript

_REQUEST_KEYS = ("model", "temperature", "top_p", "top_k", "max_tokens", "seed")


def _recognises(document: dict[str, Json]) -> bool:
    return any(_is_message(as_dict(message)) for message in as_list(document.get("messages"))[:3])


def _is_message(message: dict[str, Json]) -> bool:
    has_content = not message.keys().isdisjoint(("content", "parts", "tool_calls", "function_call"))
    return has_content and as_text(message.get("role")).lower() in ROLES


def _read(document: dict[str, Json]) -> Iterator[Span]:
    run_id = text_of(document, "id") or blake2b(encode(document, sort_keys=True).encode(), digest_size=16).hexdigest()
    transcript = Transcript(run_id, _span_id(0), "")
    request: dict[str, Json] = {f"gen_ai.request.{key}": document[key] for key in _REQUEST_KEYS if key in document}
    if "tools" in document:
        request["gen_ai.tool.definitions"] = document["tools"]
    transcript.instructions = document.get("system")
    clock = 1  # a message list has no times
    for message in map(as_dict, as_list(document.get("messages"))):
        parts = Parts(message, None) if message.get("role") not in ("user", "tool", "system") else None
        if parts is None or parts.role != "assistant" or (parts.results and not parts.requests):
            transcript.hear(message)
            continue
        clock += 1
        yield transcript.model(_span_id(clock), message, clock, clock, request)
        for call in parts.requests:
            clock += 1
            identity: dict[str, Json] = {
                "gen_ai.tool.call.id": call.call_id,
                "gen_ai.tool.call.arguments": call.arguments,
            }
            yield transcript.tool(_span_id(clock), call.name, clock, clock, identity)
    yield transcript.root(1, clock + 1, {})


def _span_id(number: int) -> str:
    return f"{number + 1:016x}"


FORMAT = self_contained_format("message list", _recognises, _read)
