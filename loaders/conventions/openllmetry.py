"""OpenLLMetry: `traceloop.*`, and the indexed messages that it wrote before it took up the GenAI ones."""

from ..runs import SpanRole
from ..spans import Span
from ..values import Json, as_text, text_of
from . import langgraph
from .call_details import read_finish, read_tools
from .chat import ChatReader
from .hints import TRACELOOP_PROPERTY
from .indexed import Item, indexed, indexed_messages, indexed_request
from .readings import AgentCall, Convention, ModelCall, ToolCall

_KINDS: dict[str, SpanRole] = {"tool": "tool", "agent": "agent"}


def _role(span: Span) -> SpanRole | None:
    attributes = span.attributes
    if attributes.get("llm.request.type") in ("chat", "completion"):
        return "model"
    if "gen_ai.completion.0.role" in attributes or "gen_ai.prompt.0.content" in attributes:
        return "model"
    if span.dropped_attributes and any(key.startswith(("gen_ai.prompt.", "llm.request.f")) for key in attributes):
        return "model"  # the attribute limit pushed out the keys above
    if (kind := attributes.get("traceloop.span.kind")) is not None:
        return _KINDS.get(as_text(kind), "plumbing")
    return None


def _model(span: Span, chat: ChatReader) -> ModelCall:
    attributes = span.attributes
    prompts = indexed_messages(attributes, "gen_ai.prompt.", chat, _message, cut=bool(span.dropped_attributes))
    outputs = indexed_messages(attributes, "gen_ai.completion.", chat, _completion)
    functions: list[Json] = [*indexed(attributes, "llm.request.functions.")]
    return ModelCall(
        tools=read_tools(functions or None, chat),
        request=indexed_request(span, prompts),
        output=chat.joined(outputs if all(output.requests for output in outputs) else outputs[:1]),
        finish=read_finish(attributes.get("gen_ai.completion.0.finish_reason")),
        agent=langgraph.agent_name({key: attributes.get(TRACELOOP_PROPERTY + key) for key in langgraph.KEYS}),
    )


def _message(item: Item) -> Json:
    return {**item, "tool_calls": [*indexed(item, "tool_calls.")]}


def _completion(item: Item) -> Json:
    return _message({"role": "assistant"} | item)


def _tool(span: Span, _chat: ChatReader) -> ToolCall:
    attributes = span.attributes
    return ToolCall(
        name=text_of(attributes, "gen_ai.tool.name", "traceloop.entity.name"),
        call_id=text_of(attributes, "gen_ai.tool.call.id", f"{TRACELOOP_PROPERTY}lc_tool_call_id"),
        arguments=attributes.get("traceloop.entity.input"),
        result=attributes.get("traceloop.entity.output"),
    )


def _agent(span: Span, _chat: ChatReader) -> AgentCall:
    return AgentCall(name=text_of(span.attributes, "gen_ai.agent.name", "traceloop.entity.name"))


CONVENTION = Convention(
    ("traceloop.", "llm.request.", "gen_ai.prompt.", "gen_ai.completion."),
    _role,
    {"model": _model, "tool": _tool, "agent": _agent},
)
