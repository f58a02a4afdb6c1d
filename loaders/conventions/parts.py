"""One chat message, in any vendor's shape, taken apart into text, reasoning, tool requests and tool results."""

from collections.abc import Callable

from ..messages import Message, Role, ToolRequest
from ..payloads import parse_if_text
from ..values import Json, as_dict, as_list, as_text, first, text_of
from .wrappers import unwrap_result

ROLES: dict[str, Role] = {
    **dict.fromkeys(("system", "developer", "systemmessage"), "system"),
    **dict.fromkeys(("user", "human", "humanmessage"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "agent", "aimessage", "aimessagechunk"), "assistant"),
    **dict.fromkeys(("tool", "function", "toolmessage"), "tool"),
}


class Parts:
    role: Role | None

    def __init__(self, message: dict[str, Json], default_role: Role | None) -> None:
        self.texts: list[str] = []
        self.reasoning: list[str] = []
        self.requests: list[ToolRequest] = []
        self.results: list[Message] = []
        self.hosted = False  # the provider ran a tool in mid-reply
        if "lc" in message or "data" in message:
            message = outside_langchain(message)
        self.role = ROLES.get(as_text(message.get("role") or message.get("type")).lower()) or default_role
        if "role" not in message and as_text(message.get("type")) in _READERS:  # an item of the Responses API
            self.role = self.role or "assistant"
            self._add(message)
        else:
            self._add_message(message)

    def _add_message(self, message: dict[str, Json]) -> None:
        content = first(message, "parts", "content", "contents")
        if isinstance(content, str) and content.startswith("[{") and _are_calls(content, message):
            self.role = "assistant"
            message = {"tool_calls": content}
            content = None
        if self.role == "tool" and not (isinstance(content, list) and any(map(_is_result, content))):
            self._add_result(message, _tool_content(message, content))
            return
        if isinstance(content, list):
            for part in content:
                self._add(part)
        elif content is not None:
            self._add(content)
        if not _BESIDE_CONTENT.isdisjoint(message):
            self._add_extras(message)

    def _add_extras(self, message: dict[str, Json]) -> None:
        if not self.requests:
            calls = first(message, "tool_calls", "toolCalls")
            for call in as_list(parse_if_text(calls or as_dict(message.get("additional_kwargs")).get("tool_calls"))):
                self.add_request(as_dict(call))
        if isinstance(call := message.get("function_call"), dict) and call:
            self.add_request(call)
        if reasoning := message.get("reasoning_content") or message.get("reasoning"):
            self._think(reasoning)

    def _add(self, part: Json) -> None:
        if not isinstance(part, dict):
            self._say(part)
        elif isinstance(kind := part.get("type"), str):
            _READERS.get(kind, Parts.add_other)(self, part)
        elif key := next((key for key in _UNTYPED if part.get(key)), None):  # Bedrock, Gemini and Haystack
            _UNTYPED[key](self, as_dict(part[key]))
        elif "text" in part or "content" in part:
            (self.add_reasoning if part.get("thought") else self.add_text)(part)
        else:
            self._say(part if part.keys().isdisjoint(_UNTYPED_MEDIA) else "[image]")

    def _say(self, value: Json) -> None:
        if text := as_text(value):
            self.texts.append(text)

    def _think(self, value: Json) -> None:
        if text := as_text(value):
            self.reasoning.append(text)

    def add_text(self, part: dict[str, Json]) -> None:
        self._say(first(part, "content", "text", "refusal"))

    def add_reasoning(self, part: dict[str, Json]) -> None:
        thought = first(part, "thinking", "text", "content", "summary", "reasoningText")
        for block in thought if isinstance(thought, list) else [thought]:
            self._think(block.get("text") if isinstance(block, dict) else block)

    def add_request(self, part: dict[str, Json]) -> None:
        call = as_dict(part.get("function")) or part
        arguments = parse_if_text(first(call, "arguments", "input", "args"))
        name = text_of(call, "name", "toolName", "tool_name") or ""
        self.requests.append(ToolRequest(name, {} if arguments in (None, "") else arguments, text_of(part, *_CALL_IDS)))

    def add_result(self, part: dict[str, Json]) -> None:
        self._add_result(part, first(part, "response", "result", "output", "content"))

    def _add_result(self, part: dict[str, Json], result: Json) -> None:
        text, said = unwrap_result(result)
        origin = as_dict(part.get("origin")) or part  # Haystack names the call there
        marks = (part.get("is_error"), part.get("isError"), part.get("error"))
        failed = True in marks or "error" in (part.get("status"), said.get("status"))
        name = text_of(origin, "name", "toolName", "tool_name")
        self.results.append(Message("tool", text, "", (), text_of(origin, *_CALL_IDS), name, failed))

    def add_hosted(self, part: dict[str, Json]) -> None:
        self.hosted = True
        self._think(part)

    def add_other(self, part: dict[str, Json]) -> None:
        """Media is named, and a part that we do not know is kept whole, since the model saw it."""
        kind = as_text(part["type"])
        if kind.endswith("_tool_result"):
            self.add_hosted(part)
        elif "reasoning" in kind.lower():
            self.add_reasoning(part)
        elif kind in _MEDIA:
            self._say("[image]" if "image" in kind else f"[{kind}]")
        else:
            self._say(part.get("text") or part)


_CALL_IDS = ("tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "call_id", "id")
_BESIDE_CONTENT = frozenset(
    ("tool_calls", "toolCalls", "additional_kwargs", "function_call", "reasoning_content", "reasoning")
)
_MEDIA = {
    "image",
    "image_url",
    "input_image",
    "input_audio",
    "audio",
    "blob",
    "uri",
    "file",
    "input_file",
    "binary",
    "document",
}
_UNTYPED_MEDIA = ("image", "inline_data", "inlineData", "file_data", "fileData")
_REQUESTS = ("tool_call", "tool-call", "tool_use", "function_call", "custom_tool_call")
_RESULTS = (
    "tool_call_response",
    "tool-result",
    "tool_result",
    "function_call_output",
    "custom_tool_call_output",
)
_HOSTED = (
    "server_tool_call",
    "server_tool_call_response",
    "server_tool_use",
    "mcp_tool_use",
    "web_search_call",
    "file_search_call",
    "code_interpreter_call",
    "mcp_call",
)
_READERS: dict[str, Callable[[Parts, dict[str, Json]], None]] = {
    **dict.fromkeys(("text", "input_text", "output_text", "refusal", "compaction"), Parts.add_text),
    **dict.fromkeys(("reasoning", "thinking", "redacted_thinking"), Parts.add_reasoning),
    **dict.fromkeys(_REQUESTS, Parts.add_request),
    **dict.fromkeys(_HOSTED, Parts.add_hosted),
    **dict.fromkeys(_RESULTS, Parts.add_result),
}
_UNTYPED: dict[str, Callable[[Parts, dict[str, Json]], None]] = {
    **dict.fromkeys(("toolUse", "functionCall", "function_call", "tool_call"), Parts.add_request),
    **dict.fromkeys(("toolResult", "functionResponse", "function_response", "tool_call_result"), Parts.add_result),
    "reasoningContent": Parts.add_reasoning,
}


def _are_calls(content: str, message: dict[str, Json]) -> bool:
    """Koog writes a message's tool calls as its content."""
    if '"function"' not in content[:200] or "tool_call_id" in message or message.get("role") == "user":
        return False
    calls = [as_dict(call) for call in as_list(parse_if_text(content))]
    return bool(calls) and all("id" in call and "arguments" in as_dict(call.get("function")) for call in calls)


def _is_result(part: Json) -> bool:
    return isinstance(part, dict) and (
        part.get("type") in _RESULTS or any(_UNTYPED.get(key) is Parts.add_result for key in part)
    )


def _tool_content(message: dict[str, Json], content: Json) -> Json:
    if "parts" in message:
        return "\n".join(as_text(first(as_dict(part), "content", "text")) for part in as_list(content))
    return "" if content is None else content


def outside_langchain(message: dict[str, Json]) -> dict[str, Json]:
    if "lc" in message and (names := as_list(message.get("id"))):
        return as_dict(message.get("kwargs")) | {"role": names[-1]}
    if "data" in message and as_text(message.get("type")) in ROLES:
        return as_dict(message["data"]) | {"role": message["type"]}
    return message
