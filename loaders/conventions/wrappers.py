"""Taking a tool's arguments and result out of what frameworks wrap them in."""

import re

from ..payloads import opens_a_container, parse, parse_if_text
from ..values import Json, as_dict, as_list, as_text

_TYPED_VALUES = ("json", "text", "content", "error-text", "error-json")
_BLOCK_KEYS = {"type", "text", "json", "annotations", "meta", "_meta", "id", "cache_control"}
_MCP_KEYS = {"content", "isError", "is_error", "structuredContent", "structured_content", "_meta", "meta"}
_WRAPPER_HINT = re.compile("content|text|output|value|json|function_result|response|update")


def unwrap_arguments(arguments: Json) -> Json:
    arguments = parse_if_text(arguments)
    if not isinstance(arguments, dict):
        return arguments
    if "input_str" in arguments and "kwargs" in arguments:  # OpenLLMetry's LangChain callback
        return arguments.get("inputs") or parse_if_text(arguments["input_str"])
    if arguments.keys() == {"tool_name", "arguments"}:  # OpenLLMetry's MCP client
        return arguments["arguments"]
    if isinstance(arguments.get("kwargs"), dict) and ("args" in arguments or len(arguments) == 1):  # a Python call
        return arguments["kwargs"] or arguments.get("args") or {}
    return arguments


def unwrap_result(result: Json) -> tuple[str, dict[str, Json]]:
    """The tool's own output as text, and what the wrappers said of the call: `tool_call_id`, `status`."""
    said: dict[str, Json] = {}
    while True:
        value = parse(result) if isinstance(result, str) and _may_be_wrapped(result) else result
        inner = _inside(value, said)
        if inner is value:
            return "null" if result is None else as_text(result), said
        result = inner


def _may_be_wrapped(text: str) -> bool:
    return opens_a_container(text) and _WRAPPER_HINT.search(text, 0, 200) is not None


def _inside(value: Json, said: dict[str, Json]) -> Json:
    if isinstance(value, list):
        return "\n".join(_block_text(as_dict(block)) for block in value) if _are_blocks(value) else value
    if not isinstance(value, dict):
        return value
    if value.keys() == {"output", "kwargs"}:  # OpenLLMetry
        return value["output"]
    if "goto" in value and (messages := as_list(as_dict(value.get("update")).get("messages"))):  # LangGraph's Command
        return messages[-1]
    message = as_dict(value.get("kwargs") if "lc" in value else value.get("data", value))
    if "tool_call_id" in message and "content" in message:  # LangChain's ToolMessage
        said.update(tool_call_id=message["tool_call_id"], status=message.get("status"))
        return message["content"]
    if (key := _content_key(value)) is not None:
        said["status"] = "error" if value.get("is_error") else said.get("status")
        return value[key]
    if value.keys() == {"type", "value"} and value["type"] in _TYPED_VALUES:  # Vercel AI
        said["status"] = "error" if as_text(value["type"]).startswith("error") else None
        return value["value"]
    if value.keys() <= _MCP_KEYS and _are_blocks(value.get("content")):
        said["status"] = "error" if value.get("isError") or value.get("is_error") else None
        return value["content"]
    return _block_text(value) if value.get("type") == "text" and _are_blocks([value]) else value


def _content_key(value: dict[str, Json]) -> str | None:
    if value.get("type") == "function_result" and "result" in value:  # Microsoft's Agent Framework
        return "result"
    if value.keys() == {"id", "name", "response"}:  # Gemini's FunctionResponse
        return "response"
    if "tool_name" in value and "raw_input" in value:  # LlamaIndex's ToolOutput
        return next((key for key in ("blocks", "content", "raw_output") if key in value), None)
    return None


def _are_blocks(value: Json) -> bool:
    return isinstance(value, list) and bool(value) and all(_is_block(as_dict(block)) for block in value)


def _is_block(block: dict[str, Json]) -> bool:
    if "type" not in block:
        return len(block.keys() - {"block_type"}) == 1 and ("text" in block or "json" in block)
    if block["type"] in ("text", "input_text", "output_text"):
        return "text" in block and block.keys() <= _BLOCK_KEYS
    return block["type"] in ("image", "input_image") and not block.keys().isdisjoint(("source", "data", "image_url"))


def _block_text(block: dict[str, Json]) -> str:
    return as_text(block.get("text", block.get("json", "[image]")))
