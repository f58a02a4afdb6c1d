"""GenAI content that travels in span events or log records, one message each, and not in the span's attributes."""

from ..messages import Message
from ..payloads import opens_a_container, parse, parse_if_text
from ..spans import Event, Span
from ..values import Json, as_dict, as_list, as_text, first
from .chat import ChatReader, Request

_ROLES = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
_DETAILS = ("gen_ai.client.inference.operation.details", "gen_ai.content.prompt", "gen_ai.content.completion")
_HIDDEN = "<elided>"
_BLOCK_KEYS = ("text", "toolUse", "toolResult", "reasoningContent", "image", "type")


def with_details(span: Span) -> dict[str, Json]:
    """The span's attributes, with those that were moved into events."""
    attributes = span.attributes
    for event in span.events:
        if event.name in _DETAILS:
            attributes = event.attributes | attributes
    return attributes


def request(span: Span, chat: ChatReader) -> Request | None:
    messages: list[Message] = []
    for event in span.events:
        if role := _ROLES.get(event.name):
            fields = _fields(event)
            if ("content" in fields or "tool_calls" in fields) and fields.get("content") != _HIDDEN:
                key = (role, as_text(fields))
                messages += chat.once(key, _messages, role, fields, chat)
    return Request(messages, whole=not span.dropped_events) if messages else None


def _messages(role: str, fields: dict[str, Json], chat: ChatReader) -> list[Message]:
    if "parts" in (content := as_dict(fields.get("content"))):  # Google's SDKs log Gemini's own message
        return chat.messages(content, "user")
    return chat.messages(fields | {"role": role, "content": _blocks(fields.get("content"))})


def choice(span: Span) -> dict[str, Json]:
    """The model's output as a chat message with its `finish_reason`, or nothing."""
    for event in span.events:
        if event.name == "gen_ai.choice":
            fields = _fields(event)
            message = fields.get("message")
            parsed = parse_if_text(message)
            if isinstance(parsed, dict) and not parsed.keys().isdisjoint(("role", "content", "tool_calls")):
                return fields | parsed
            if "parts" in (content := as_dict(fields.get("content"))):
                return {"finish_reason": fields.get("finish_reason")} | content
            return fields | {"content": _blocks(message)} if message else {}
    return {}


def tool_exchange(span: Span, chat: ChatReader) -> tuple[Json, Json]:
    """On a tool span, Strands uses the message events for the call's arguments and its result."""
    arguments = result = None
    for event in span.events:
        if event.name == "gen_ai.tool.message":
            arguments = event.attributes.get("content")
        elif event.name == "gen_ai.choice":
            result = event.attributes.get("message")
        elif outputs := chat.request(event.attributes.get("gen_ai.output.messages")):
            result = next((message.text for message in outputs.messages), None)
    return arguments, result


def _fields(event: Event) -> dict[str, Json]:
    return as_dict(parse_if_text(event.body or first(event.attributes, "gen_ai.event.content"))) or event.attributes


def _blocks(content: Json) -> Json:
    """Content is plain text, or JSON text of a list of blocks."""
    if not isinstance(content, str) or not opens_a_container(content):
        return content
    blocks = [as_dict(block) for block in as_list(parse(content))]
    are_blocks = blocks and all(len(block) <= 2 and not block.keys().isdisjoint(_BLOCK_KEYS) for block in blocks)
    return list[Json](blocks) if are_blocks else content
