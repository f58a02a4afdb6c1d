"""LangSmith: `langsmith.span.kind`, with a run's inputs in `gen_ai.prompt` and its outputs in `gen_ai.completion`."""

from ..payloads import parse_if_text
from ..spans import Span
from ..values import Json, as_dict, as_text, text_of
from . import langgraph
from .bodies import read_bodies
from .call_details import read_sampling, read_tools
from .chat import ChatReader
from .genai import read_documents
from .readings import Convention, ModelCall, Retrieval, ToolCall, Verdict

_INPUTS, _OUTPUTS = "gen_ai.prompt", "gen_ai.completion"
_METADATA = "langsmith.metadata."
_KINDS: dict[str, Verdict] = {"llm": "model", "tool": "tool", "retriever": "retrieval", "chain": "untyped"}


def _role(span: Span) -> Verdict | None:
    kind = span.attributes.get("langsmith.span.kind")
    return None if kind is None else _KINDS.get(as_text(kind).lower(), "bookkeeping")


def _model(span: Span, chat: ChatReader) -> ModelCall:
    attributes = span.attributes
    call = read_bodies(attributes.get(_INPUTS), attributes.get(_OUTPUTS), chat)
    metadata = {key.removeprefix(_METADATA): value for key, value in attributes.items() if key.startswith(_METADATA)}
    parameters = as_dict(parse_if_text(attributes.get("langsmith.invocation_params")))
    call.model = call.model or text_of(metadata, "ls_model_name") or text_of(parameters, "model", "model_name")
    call.provider = text_of(metadata, "ls_provider")
    call.sampling = call.sampling or read_sampling(parameters) or read_sampling(metadata, "ls_")
    call.tools = call.tools or read_tools(parameters.get("tools"), chat)
    call.agent = langgraph.agent_name(metadata)
    return call


def _tool(span: Span, _chat: ChatReader) -> ToolCall:
    attributes = span.attributes
    return ToolCall(
        call_id=text_of(attributes, "langsmith.tool_call_id", _METADATA + "lc_tool_call_id"),
        arguments=_outside(attributes.get(_INPUTS), "input"),
        result=_outside(attributes.get(_OUTPUTS), "output"),
    )


def _retrieval(span: Span, _chat: ChatReader) -> Retrieval:
    return Retrieval(
        query=as_text(_outside(span.attributes.get(_INPUTS), "query")) or None,
        documents=read_documents(span.attributes.get(_OUTPUTS)),
    )


def _outside(value: Json, key: str) -> Json:
    """Inputs and outputs are always objects, so any other value is put in one."""
    wrapper = as_dict(parse_if_text(value))
    if wrapper.keys() != {key}:
        return value
    return "null" if wrapper[key] is None else wrapper[key]


CONVENTION = Convention(("langsmith.",), _role, {"model": _model, "tool": _tool, "retrieval": _retrieval})
