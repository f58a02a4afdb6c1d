"""Langfuse: `langfuse.observation.*`, where input and output are whatever the integration chose to keep."""

from ..payloads import parse_if_text
from ..spans import Span
from ..steps import Usage
from ..values import Json, as_dict, as_float, as_int, as_text, first, text_of
from . import langgraph
from .bodies import read_any_usage, read_bodies
from .call_details import read_sampling, read_tools, read_usage
from .chat import ChatReader
from .genai import read_documents
from .parts import ROLES
from .readings import AgentCall, Convention, ModelCall, Retrieval, ToolCall, Verdict

type Fields = dict[str, Json]

_PREFIX = "langfuse.observation."
_INPUT, _OUTPUT = _PREFIX + "input", _PREFIX + "output"
_TYPES: dict[str, Verdict] = {
    "generation": "model",
    "tool": "tool",
    "agent": "agent",
    "retriever": "retrieval",
    "span": "untyped",  # as were tools, before they had a type
}
_CACHE_READ = ("input_cached_tokens", "input_cache_read", "cache_read_input_tokens", "input_cache_read_input_tokens")
_CACHE_WRITE = ("input_cache_creation", "cache_creation_input_tokens", "input_cache_write")


def _role(span: Span) -> Verdict | None:
    kind = span.attributes.get(_PREFIX + "type")
    return None if kind is None else _TYPES.get(as_text(kind).lower(), "plumbing")


def _model(span: Span, chat: ChatReader) -> ModelCall:
    attributes = span.attributes
    sent = parse_if_text(attributes.get(_INPUT))
    if isinstance(sent, list):
        sent = _as_request([as_dict(item) for item in sent]) or sent
    call = read_bodies(sent, attributes.get(_OUTPUT), chat)
    parameters, metadata = as_dict(parse_if_text(attributes.get(_PREFIX + "model.parameters"))), _metadata(span)
    call.model = call.model or text_of(attributes, _PREFIX + "model.name")
    call.provider = text_of(metadata, "ls_provider")
    call.sampling = read_sampling(parameters) or call.sampling
    call.tools = call.tools or read_tools(parameters.get("tools") or metadata.get("tools"), chat)
    # With no counts from the application, Langfuse estimates its own.
    call.usage = call.usage or _usage(as_dict(parse_if_text(attributes.get(_PREFIX + "usage_details"))))
    call.cost = as_float(as_dict(parse_if_text(attributes.get(_PREFIX + "cost_details"))).get("total"))
    call.agent = langgraph.agent_name(metadata)
    return call


def _as_request(items: list[Fields]) -> Fields | None:
    """Its LangChain handlers list the tools on offer as messages, and give a result the role of its tool's name."""
    messages: list[Json] = []
    tools: list[Json] = []
    for item in items:
        role, content = item.get("role"), as_dict(item.get("content"))
        if not item:
            return None
        if role == "tool" and "tool_call_id" not in item and _is_definition(content):
            tools.append(content)
        elif isinstance(role, str) and role.lower() not in ROLES:
            messages.append(item | {"role": "tool", "name": role})
        else:
            messages.append(item)
    return {"messages": messages, "tools": tools or None}


def _is_definition(content: Fields) -> bool:
    return "function" in content or (
        "name" in content and not content.keys().isdisjoint(("input_schema", "parameters"))
    )


def _usage(details: Fields) -> Usage | None:
    """The buckets are meant to be disjoint, but many producers overlap them. The total tells which."""
    given, written = as_int(details.get("input")), as_int(details.get("output"))
    if not given and not written:
        return read_any_usage(details)
    counts = {key: as_int(value) or 0 for key, value in details.items()}
    more_in = sum(count for key, count in counts.items() if key.startswith(("input_", "cache_")) and "cost" not in key)
    more_out = sum(count for key, count in counts.items() if key.startswith("output_") and "cost" not in key)
    if counts.get("total") != (given or 0) + (written or 0):
        given, written = (given or 0) + more_in, written if written is None else written + more_out
    return read_usage(
        given,
        written,
        first(details, *_CACHE_READ, "prompt_details.cache_read"),
        first(details, *_CACHE_WRITE, "prompt_details.cache_write"),
        first(details, "output_reasoning", "output_reasoning_tokens", "completion_details.reasoning"),
    )


def _tool(span: Span, _chat: ChatReader) -> ToolCall:
    return ToolCall(arguments=span.attributes.get(_INPUT), result=span.attributes.get(_OUTPUT))


def _retrieval(span: Span, _chat: ChatReader) -> Retrieval:
    asked = parse_if_text(span.attributes.get(_INPUT))
    query = text_of(as_dict(asked), "query") or as_text(asked) or None
    return Retrieval(query=query, documents=read_documents(span.attributes.get(_OUTPUT)))


def _agent(span: Span, _chat: ChatReader) -> AgentCall:
    is_node = _metadata(span).get("langgraph_node") == span.name  # which it types as an agent for its name alone
    name = None if is_node or "gen_ai.agent.name" in span.attributes else span.name.removeprefix("invoke_agent ")
    return AgentCall(name=name, output=as_text(span.attributes.get(_OUTPUT)) or None)


def _metadata(span: Span) -> Fields:
    if whole := as_dict(parse_if_text(span.attributes.get(_PREFIX + "metadata"))):
        return whole
    prefix = _PREFIX + "metadata."
    keys = [key for key in span.attributes if key.startswith(prefix)]
    return {key.removeprefix(prefix): parse_if_text(span.attributes[key]) for key in keys}


CONVENTION = Convention((_PREFIX,), _role, {"model": _model, "tool": _tool, "retrieval": _retrieval, "agent": _agent})
