"""The parts of a model call besides its messages, which every vendor spells a little differently."""

from functools import cache, lru_cache

from ..messages import ToolDefinition
from ..payloads import parse, parse_if_text
from ..steps import Finish, Usage
from ..values import Json, as_dict, as_float, as_int, as_list, as_text, first
from .chat import REPLY_TOOLS, ChatReader

_SAMPLING = {
    "temperature": ("temperature",),
    "top_p": ("top_p", "topP"),
    "top_k": ("top_k", "topK"),
    "max_tokens": ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens", "maxTokens"),
    "seed": ("seed",),
    "frequency_penalty": ("frequency_penalty", "frequencyPenalty"),
    "presence_penalty": ("presence_penalty", "presencePenalty"),
    "stop_sequences": ("stop_sequences", "stopSequences", "stop"),
    "reasoning_effort": ("reasoning_effort", "reasoning.level", "reasoningEffort"),
}
_MOST_TOKENS = 10**12
_UNSET: tuple[Json, ...] = (None, [], "[]", "")
_FINISHES: dict[str, Finish] = {
    **dict.fromkeys(("stop", "end_turn", "completed", "complete"), "stop"),
    **dict.fromkeys(("tool_call", "tool_calls", "tool_use", "function_call"), "tool_call"),
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"), "length"),
    **dict.fromkeys(("content_filter", "content_filtered", "safety", "guardrail_intervened"), "content_filter"),
    "stop_sequence": "stop_sequence",
    "error": "error",
}


@cache
def _sampling_names(prefix: str) -> dict[str, str]:
    return {prefix + spelling: name for name, spellings in _SAMPLING.items() for spelling in spellings}


def read_sampling(values: dict[str, Json], prefix: str = "") -> dict[str, Json] | None:
    sampling: dict[str, Json] = {}
    names = _sampling_names(prefix)
    for key in sorted(names.keys() & values.keys()):
        if (value := values[key]) not in _UNSET:
            name = names[key]
            number = None if name == "stop_sequences" else as_float(value)
            sampling[name] = parse_if_text(value) if number is None else int(number) if number % 1 == 0 else number
    return sampling or None


def read_finish(reasons: Json) -> Finish | None:
    if isinstance(reasons, str) and reasons not in _FINISHES:
        reasons = parse(reasons)
    reason = reasons[-1] if isinstance(reasons, list) and reasons else reasons
    return _FINISHES.get(reason.lower().replace("-", "_")) if isinstance(reason, str) else None


def read_count(tokens: Json) -> int | None:
    """None for a count that no call could have."""
    count = tokens if tokens is None or type(tokens) is int else as_int(tokens)
    return count if count is not None and 0 <= count < _MOST_TOKENS else None


def read_usage(
    input_tokens: Json, output_tokens: Json, cache_read: Json = None, cache_write: Json = None, reasoning: Json = None
) -> Usage | None:
    given, written = read_count(input_tokens), read_count(output_tokens)
    if given is None and written is None:
        return None
    read, stored = read_count(cache_read) or 0, read_count(cache_write) or 0
    if given is not None and read + stored > given:  # which proves that the input count left the cache out
        given += read + stored
    return Usage(given, written, read, stored, read_count(reasoning) or 0)


def read_tools(definitions: Json, chat: ChatReader) -> tuple[ToolDefinition, ...] | None:
    if definitions is None:
        return None
    text = as_text(definitions)
    return chat.once(("tools", text), _read_tools, text)


@lru_cache(maxsize=16)  # a service's runs share a catalog
def _read_tools(text: str) -> tuple[ToolDefinition, ...] | None:
    definitions = parse(text)
    if not isinstance(definitions, list):
        return None
    tools: list[ToolDefinition] = []
    for item in map(parse_if_text, definitions):
        entry: dict[str, Json] = {"name": item} if isinstance(item, str) else as_dict(item)
        declared = as_list(first(entry, "function_declarations", "functionDeclarations"))
        tools += map(read_tool, map(as_dict, declared) if declared else [entry])
    return tuple(tool for tool in tools if tool.name and tool.name not in REPLY_TOOLS)


def read_tool(entry: dict[str, Json]) -> ToolDefinition:
    tool = as_dict(first(entry, "function", "toolSpec")) or entry
    return ToolDefinition(
        as_text(tool.get("name") or tool.get("type")),
        as_text(tool.get("description")),
        _schema(first(tool, "parameters", "inputSchema", "input_schema", "parameters_json_schema")),
        _schema(first(tool, "outputSchema", "output_schema", "return_schema")),
    )


def _schema(schema: Json) -> Json:
    schema = parse_if_text(schema)
    return schema["json"] if isinstance(schema, dict) and schema.keys() == {"json"} else schema
