"""ANOLISA AgentSight, which watches model traffic: its `genai_events.jsonl`, and its flat form for Logtail.

A run is one of its conversations: the calls that answer one message of the user's.
"""

from collections.abc import Iterator

from ..conventions import agentsight
from ..spans import Span
from ..values import Json, as_dict, as_int, as_text, encode, text_of
from .format import Format, Origin
from .otlp_json import read_time
from .session import Attributes, digest

type Fields = dict[str, Json]

_EVENTS = ("LLMCall", "ToolUse", "AgentInteraction", "StreamChunk")
_SAMPLING = ("temperature", "max_tokens", "top_p", "top_k", "seed", "stop_sequences", "frequency_penalty")
_OWN = ("start_timestamp_ns", "end_timestamp_ns", "pid", "process_name")
_CONTENT = ("gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.system_instructions")
_CACHED = ("gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_creation.input_tokens")


def _recognises(line: Fields) -> bool:
    return line.get("__topic__") == "agentsight" or (len(line) == 1 and next(iter(line)) in _EVENTS)


class _Decoder:
    def __init__(self, _origin: Origin) -> None:
        self._runs: dict[str, str] = {}  # by call id, and by process for its latest call

    def feed(self, document: Fields) -> Iterator[Span]:
        if call := as_dict(document.get("LLMCall")):
            span = _model_span(_flattened(call), as_text(call.get("call_id")), text_of(call, "error"))
            self._runs[as_text(call.get("call_id"))] = self._runs[f"pid {call.get('pid')}"] = span.trace_id
            yield span
        elif use := as_dict(document.get("ToolUse")):
            process = f"pid {use.get('pid')}"
            run = self._runs.get(as_text(use.get("parent_llm_call_id"))) or self._runs.get(process)
            yield _tool_span(use, run or digest(process) * 2)
        elif "gen_ai.request.model" in document:
            hidden = _CONTENT if document.get("agentsight.encrypted") == "true" else ()
            attributes = {key: value for key, value in document.items() if key not in hidden}
            attributes[agentsight.PARTIAL] = True  # this form starts each request at the user's last message
            yield _model_span(attributes, as_text(document.get("trace_id")), text_of(document, "error.type"))

    def flush(self) -> tuple[Span, ...]:
        return ()


def _flattened(call: Fields) -> Attributes:
    """The call under the keys of the Logtail form."""
    request, usage, metadata = (as_dict(call.get(key)) for key in ("request", "token_usage", "metadata"))
    attributes: Attributes = {
        "gen_ai.provider.name": call.get("provider"),
        "gen_ai.request.model": call.get("model"),
        **{f"gen_ai.request.{key}": request.get(key) for key in _SAMPLING},
        "gen_ai.tool.definitions": request.get("tools"),
        "gen_ai.input.messages": request.get("messages"),
        "gen_ai.output.messages": as_dict(call.get("response")).get("messages") or None,
        "gen_ai.response.id": metadata.get("response_id"),
        "gen_ai.usage.input_tokens": usage.get("input_tokens"),
        "gen_ai.usage.output_tokens": usage.get("output_tokens"),
        _CACHED[0]: usage.get("cache_read_input_tokens"),
        _CACHED[1]: usage.get("cache_creation_input_tokens"),
        "gen_ai.conversation.id": metadata.get("conversation_id"),
        "gen_ai.session.id": metadata.get("session_id"),
        "agentsight.http.status_code": metadata.get("status_code"),
        "agentsight.agent.name": call.get("agent_name"),
        **{
            f"agentsight.{key}": call.get(key)
            for key in ("start_timestamp_ns", "end_timestamp_ns", "pid", "process_name")
        },
    }
    return {key: value for key, value in attributes.items() if value is not None}


def _model_span(attributes: Attributes, call_id: str, error: str | None) -> Span:
    start, end = (read_time(attributes.get(f"agentsight.{edge}_timestamp_ns")) for edge in ("start", "end"))
    run = text_of(attributes, "gen_ai.conversation.id", "gen_ai.session.id")
    attributes.pop("gen_ai.conversation.id", None)  # what links the runs is the session
    attributes.setdefault("gen_ai.operation.name", "chat")
    attributes["gen_ai.agent.name"] = text_of(attributes, "agentsight.agent.name", "agentsight.process_name")
    given = as_int(attributes.get("gen_ai.usage.input_tokens"))
    if given is not None and attributes.get("gen_ai.provider.name") == "anthropic":  # which counts the cache apart
        attributes["gen_ai.usage.input_tokens"] = given + sum(as_int(attributes.get(key)) or 0 for key in _CACHED)
    status = as_int(attributes.get("agentsight.http.status_code")) or 0
    error = error or (f"HTTP {status}" if status >= 400 else None)
    return Span(
        trace_id=run or digest(f"pid {attributes.get('agentsight.pid')}") * 2,
        span_id=digest(f"{call_id} {start}"),
        parent_id=None,
        name=f"chat {as_text(attributes.get('gen_ai.request.model'))}",
        start_ns=start or end or 0,
        end_ns=end,
        attributes=attributes,
        failed=error is not None,
        status_message=error or "",
    )


def _tool_span(use: Fields, run: str) -> Span:
    name, start = as_text(use.get("tool_name")), read_time(use.get("timestamp_ns")) or 0
    attributes: Attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.id": use.get("tool_use_id"),
        "gen_ai.tool.call.arguments": use.get("arguments"),
        "gen_ai.tool.call.result": use.get("result"),
    }
    return Span(
        trace_id=run,
        span_id=digest(encode([use.get("tool_use_id"), start])),
        parent_id=None,
        name=f"execute_tool {name}",
        start_ns=start,
        end_ns=read_time(start + (as_int(use.get("duration_ns")) or 0)),
        attributes=attributes,
        failed=use.get("success") is False,
        status_message=as_text(use.get("error")),
    )


FORMAT = Format("ANOLISA AgentSight", _recognises, _Decoder)
