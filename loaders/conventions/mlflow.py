"""MLflow: `mlflow.spanType`, with inputs and outputs. Every value is JSON text, strings too."""

from ..payloads import parse_if_text
from ..spans import Span
from ..values import Json, as_dict, as_float, as_text, text_of
from . import langgraph
from .bodies import read_any_usage, read_bodies
from .call_details import read_sampling, read_tools
from .chat import ChatReader
from .genai import read_documents
from .readings import AgentCall, Convention, ModelCall, Retrieval, ToolCall, Verdict

_INPUTS, _OUTPUTS = "mlflow.spanInputs", "mlflow.spanOutputs"
_TYPES: dict[str, Verdict] = {
    **dict.fromkeys(("LLM", "CHAT_MODEL"), "model"),
    "TOOL": "tool",
    "AGENT": "agent",
    "RETRIEVER": "retrieval",
    "UNKNOWN": "untyped",
}


def _role(span: Span) -> Verdict | None:
    kind = span.attributes.get("mlflow.spanType")
    return None if kind is None else _TYPES.get(as_text(kind).strip('"'), "plumbing")


def _model(span: Span, chat: ChatReader) -> ModelCall:
    call = read_bodies(_value(span, _INPUTS), _value(span, _OUTPUTS), chat)
    parameters = chat.object(span.attributes.get("invocation_params"))
    call.model = call.model or text_of(parameters, "model", "model_name") or _text(span, "mlflow.llm.model")
    call.provider = _text(span, "mlflow.llm.provider")
    call.sampling = call.sampling or read_sampling(parameters)
    call.tools = read_tools(span.attributes.get("mlflow.chat.tools") or parameters.get("tools"), chat) or call.tools
    call.usage = call.usage or read_any_usage(span.attributes.get("mlflow.chat.tokenUsage"))
    call.cost = as_float(as_dict(_value(span, "mlflow.llm.cost")).get("total_cost"))
    call.agent = langgraph.agent_name(as_dict(_value(span, "metadata")))
    return call


def _tool(span: Span, _chat: ChatReader) -> ToolCall:
    result = span.attributes.get(_OUTPUTS)
    is_quoted = isinstance(result, str) and result.startswith('"')
    return ToolCall(
        call_id=_text(span, "tool_call_id"),
        arguments=_value(span, _INPUTS),
        result=parse_if_text(result) if is_quoted else result,
    )


def _retrieval(span: Span, _chat: ChatReader) -> Retrieval:
    asked = _value(span, _INPUTS)
    query = text_of(as_dict(asked), "query") or as_text(asked) or None
    return Retrieval(query=query, documents=read_documents(_value(span, _OUTPUTS)))


def _agent(span: Span, _chat: ChatReader) -> AgentCall:
    return AgentCall(name=span.name, output=_text(span, _OUTPUTS))


def _value(span: Span, key: str) -> Json:
    return parse_if_text(span.attributes.get(key))


def _text(span: Span, key: str) -> str | None:
    return as_text(_value(span, key)) or None


CONVENTION = Convention(("mlflow.",), _role, {"model": _model, "tool": _tool, "retrieval": _retrieval, "agent": _agent})
