"""Monocle: `span.type`, numbered entities, and content in the events `data.input` and `data.output`."""

from ..messages import Message
from ..payloads import parse_if_text
from ..spans import Span
from ..steps import Document
from ..values import Json, as_dict, as_list, as_text, first
from .bodies import read_any_usage
from .call_details import read_finish
from .chat import ChatReader, Request
from .genai import read_documents
from .parts import ROLES
from .readings import AgentCall, Convention, ModelCall, Retrieval, ToolCall, Verdict

type Fields = dict[str, Json]

_MCP = "agentic.mcp.invocation"
_TYPES: dict[str, Verdict] = {
    **dict.fromkeys(("inference", "inference.framework"), "model"),
    **dict.fromkeys(("agentic.invocation", "agentic.request", "agentic.turn"), "agent"),
    **dict.fromkeys(("agentic.tool.invocation", _MCP), "tool"),
    "retrieval": "retrieval",
}


def _role(span: Span) -> Verdict | None:
    kind = span.attributes.get("span.type")
    return _TYPES.get(kind) if isinstance(kind, str) else None


def _model(span: Span, chat: ChatReader) -> ModelCall:
    entries = [parse_if_text(entry) for entry in _listed(given(span))]
    about = _event(span, "data.output") | _event(span, "metadata")
    read = [_messages(entry, "user", chat) for entry in entries]
    messages = [message for some in read for message in some]
    return ModelCall(
        model=_entity(span, "model."),
        provider=as_text(span.attributes.get("entity.1.type")).removeprefix("inference.") or None,
        # It writes a message that it cannot read, such as Gemini's tool calls and results, with no content.
        request=Request(messages, whole=all(read)) if messages else None,
        # For a failed call, the response is the error's text.
        output=None if span.failed else chat.joined(_messages(parse_if_text(returned(span)), "assistant", chat)),
        finish=read_finish(about.get("finish_reason")),
        usage=read_any_usage(about),
    )


def _messages(entry: Json, role: str, chat: ChatReader) -> list[Message]:
    """A message is `{role: content}`, and a tool call stands in place of the content."""
    content: Json = entry
    if isinstance(entry, dict) and len(entry) == 1 and next(iter(entry)) in ROLES:
        [(role, content)] = entry.items()
    if not content and content != 0:
        return []
    calls = [_call(as_dict(parse_if_text(call))) for call in _listed(parse_if_text(content))]
    if ROLES[role] == "assistant" and calls and all(calls):
        return chat.messages({"role": role, "tool_calls": list[Json](calls)})
    parts = as_list(content)
    is_parts = parts and all("type" in as_dict(part) for part in parts)
    return chat.messages({"role": role, "content": content if is_parts else as_text(content)})


def _call(call: Fields) -> Fields:
    if "tool_function" in call:
        return {"name": call["tool_function"], "arguments": call.get("tool_arguments")}
    return call if "function" in call or ("name" in call and not call.keys().isdisjoint(("args", "arguments"))) else {}


def _tool(span: Span, _chat: ChatReader) -> ToolCall:
    arguments = parse_if_text(as_text(_sole(given(span))).removeprefix("input: "))
    if isinstance(arguments, dict):
        arguments.pop("security_context", None)  # CrewAI adds it, with fresh ids
    return ToolCall(
        name=_entity(span, "tool.") or _entity(span, "mcp."),
        arguments=arguments or None,
        result=_sole(returned(span)),
        relayed=span.attributes.get("span.type") == _MCP or None,
    )


def _retrieval(span: Span, _chat: ChatReader) -> Retrieval:
    found = parse_if_text(returned(span))
    documents = read_documents(found) or ((Document(text=as_text(found)),) if found else None)
    return Retrieval(query=as_text(parse_if_text(_sole(given(span)))) or None, documents=documents)


def _agent(span: Span, _chat: ChatReader) -> AgentCall:
    return AgentCall(name=_entity(span, "agent."), output=as_text(_sole(returned(span))) or None)


def given(span: Span) -> Json:
    return first(_event(span, "data.input"), "input", "query")


def returned(span: Span) -> Json:
    return first(_event(span, "data.output"), "response", "output")


def _event(span: Span, name: str) -> Fields:
    found = [event.attributes for event in span.events if event.name == name]
    return found[0] if found else {}


def _entity(span: Span, kind: str) -> str | None:
    for number in range(1, 5):
        if as_text(span.attributes.get(f"entity.{number}.type")).startswith(kind):
            return as_text(span.attributes.get(f"entity.{number}.name")) or None
    return None


def _listed(value: Json) -> list[Json]:
    return as_list(value) or ([value] if value else [])


def _sole(value: Json) -> Json:
    return value[0] if isinstance(value, list) and len(value) == 1 else value


CONVENTION = Convention(
    ("span.type",), _role, {"model": _model, "tool": _tool, "retrieval": _retrieval, "agent": _agent}
)
