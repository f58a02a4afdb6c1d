"""Google's Agent Development Kit: Gemini's request and response bodies under `gcp.vertex.agent.*`."""

from ..spans import Span
from ..values import Json, as_text
from .bodies import read_bodies
from .chat import ChatReader
from .readings import AgentCall, Convention, ModelCall, ToolCall, Verdict

_PREFIX = "gcp.vertex.agent."
_REQUEST, _ARGUMENTS, _RESULT = (_PREFIX + key for key in ("llm_request", "tool_call_args", "tool_response"))
_AGENT_SPAN = "agent_run ["  # before it took up `invoke_agent`
_NOT_RECORDED = ("{}", "N/A", "<not serializable>", "<not specified>")


def _role(span: Span) -> Verdict | None:
    attributes = span.attributes
    if _ARGUMENTS in attributes or _RESULT in attributes or _PREFIX + "event_id" in attributes:
        if attributes.get("gen_ai.tool.name") == "(merged tools)":  # repeats the results of parallel calls
            return "bookkeeping"
        if _ARGUMENTS in attributes or _RESULT in attributes:
            return "tool"
    if _REQUEST in attributes:
        return "model"
    return "agent" if span.name.startswith(_AGENT_SPAN) else None


def _model(span: Span, chat: ChatReader) -> ModelCall:
    return read_bodies(_recorded(span, _REQUEST), _recorded(span, _PREFIX + "llm_response"), chat)


def _tool(span: Span, _chat: ChatReader) -> ToolCall:
    call_id = as_text(span.attributes.get("gen_ai.tool.call.id"))
    return ToolCall(
        arguments=_recorded(span, _ARGUMENTS),
        result=_recorded(span, _RESULT),
        call_id="" if call_id.startswith("adk-") else None,  # its own ids, which it takes out of what it sends
    )


def _agent(span: Span, _chat: ChatReader) -> AgentCall:
    return AgentCall(name=span.name.removeprefix(_AGENT_SPAN).removesuffix("]"))


def _recorded(span: Span, key: str) -> Json:
    value = span.attributes.get(key)
    return None if value in _NOT_RECORDED else value


CONVENTION = Convention((_PREFIX, _AGENT_SPAN), _role, {"model": _model, "tool": _tool, "agent": _agent})
