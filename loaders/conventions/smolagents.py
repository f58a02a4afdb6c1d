"""smolagents writes tool calls and their results into the history as prose, with no ids on the results."""

import re

from ..messages import Message
from ..payloads import parse
from ..spans import Span
from ..values import Json, as_dict, as_list, as_text
from .chat import ChatReader
from .readings import ModelCall

_THIRD_ROLE, _FOURTH_ROLE = (f"llm.input_messages.{index}.message.role" for index in (2, 3))
_CALLS = "Calling tools:\n"
_FINAL_ANSWER = re.compile(r"^[ \t]*final_answer\((?:answer=)?(.*)\)", re.MULTILINE | re.DOTALL)


def wrote(span: Span) -> bool:
    roles = (span.attributes.get(_THIRD_ROLE), span.attributes.get(_FOURTH_ROLE))
    return "smolagents" in span.scope or "tool-call" in roles or "tool-response" in roles


def messages(history: list[dict[str, Json]], chat: ChatReader) -> list[Message]:
    read: list[Message] = []
    calls = ""
    for entry in history:
        role, text = as_text(entry["role"]), _text(entry["content"])
        read += chat.once((role, text, calls), _read, role, text, calls, chat)
        calls = text if role == "tool-call" else ""
    return read


def take_answer_from_code(call: ModelCall, output: Message, chat: ChatReader) -> None:
    """A code agent replies by calling `final_answer`. Only a literal there is the model's own statement."""
    if ending := _FINAL_ANSWER.search(output.text):
        literals = as_list(parse(f"[{ending[1]}]"))
        if len(literals) == 1:
            call.output = chat.assistant(as_text(literals[0]), output.text, [])
        else:
            call.internal = True


def _text(content: Json) -> str:
    if isinstance(content, list):
        return "\n".join(as_text(as_dict(part).get("text")) for part in content)
    return as_text(content)


def _read(role: str, text: str, calls: str, chat: ChatReader) -> list[Message]:
    if role == "tool-call":
        return chat.messages({"role": "assistant", "tool_calls": _calls(text)})
    if role != "tool-response":
        return chat.messages({"role": role, "content": text.removeprefix("New task:\n")})
    ids = [as_dict(call).get("id") for call in _calls(calls)]
    failed, body = "Error:\n" in text[:80], text.removeprefix("Observation:\n")
    # Parallel calls share one message, a line each. Where the lines do not add up, it stays whole.
    lines = body.split("\n") if len(ids) > 1 else [body]
    if len(lines) != len(ids):
        return chat.messages({"role": "tool", "content": body, "is_error": failed})
    return chat.messages(
        [
            {"role": "tool", "content": line, "tool_call_id": call_id, "is_error": failed}
            for call_id, line in zip(ids, lines, strict=True)
        ]
    )


def _calls(text: str) -> list[Json]:
    return as_list(parse(text.removeprefix(_CALLS)))
