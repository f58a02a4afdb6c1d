"""OpenInference: `openinference.span.kind`, with messages flattened into indexed keys."""

import re

from ..messages import Message
from ..payloads import parse_if_text
from ..runs import SpanRole
from ..spans import Span
from ..values import Json, as_dict, as_float, as_text, text_of
from . import langgraph, smolagents
from .bodies import read_bodies
from .call_details import read_finish, read_sampling, read_tools, read_usage
from .chat import ChatReader, Request
from .genai import read_document
from .indexed import Item, indexed, indexed_messages, indexed_request
from .readings import AgentCall, Convention, ModelCall, Retrieval, ToolCall

_KINDS: dict[str, SpanRole] = {"LLM": "model", "TOOL": "tool", "AGENT": "agent", "RETRIEVER": "retrieval"}
_TOKENS = (
    "llm.token_count.prompt",
    "llm.token_count.completion",
    "llm.token_count.prompt_details.cache_read",
    "llm.token_count.prompt_details.cache_write",
    "llm.token_count.completion_details.reasoning",
)
_RESPONSE_ID = re.compile(r'"id": ?"((?:chatcmpl-|resp_|msg_)[^"]+)"')
_MARKED_FAILED = re.compile(r'"is_error": ?true')
_HAND_OFF = "handoff to "  # in the OpenAI Agents SDK
_INPUT = "llm.input_messages."
_HIDDEN = "__REDACTED__"


def _role(span: Span) -> SpanRole | None:
    kind = span.attributes.get("openinference.span.kind")
    if kind is None:
        # The attribute limit can push out the key that names the kind.
        lost = span.dropped_attributes and any(key.startswith(_INPUT) for key in span.attributes)
        return "model" if lost else None
    return _KINDS.get(as_text(kind).upper(), "plumbing")


def _model(span: Span, chat: ChatReader) -> ModelCall:
    attributes = span.attributes
    parameters = chat.object(attributes.get("llm.invocation_parameters"))
    schemas = [item.get("tool.json_schema") for item in indexed(attributes, "llm.tools.")]
    response_id = _RESPONSE_ID.search(as_text(attributes.get("output.value")))
    outputs = indexed_messages(attributes, "llm.output_messages.", chat, _message)
    call = ModelCall(
        model=text_of(attributes, "llm.request.model_name") or text_of(parameters, "model", "model_name"),
        snapshot=text_of(attributes, "llm.model_name"),
        provider=text_of(attributes, "llm.provider", "llm.system"),
        response_id=response_id[1] if response_id else None,
        sampling=read_sampling(parameters),
        tools=read_tools(schemas if schemas and not span.dropped_attributes else parameters.get("tools"), chat),
        request=_request(span, chat),
        continues=bool(parameters.get("previous_response_id")) or None,
        output=chat.joined(outputs) or _output_as_sent(attributes, chat),
        finish=read_finish(attributes.get("llm.finish_reason")),
        usage=read_usage(*map(attributes.get, _TOKENS)),
        cost=as_float(attributes.get("llm.cost.total")),
        agent=text_of(attributes, "agent.name") or langgraph.agent_name(_metadata(span)),
    )
    if call.usage is None and not outputs:
        answered = read_bodies(None, _shown(attributes.get("output.value")), chat)
        call.output, call.usage, call.finish = answered.output, answered.usage, call.finish or answered.finish
    if call.output and smolagents.wrote(span):
        smolagents.take_answer_from_code(call, call.output, chat)
    return call


def _request(span: Span, chat: ChatReader) -> Request | None:
    attributes, cut = span.attributes, bool(span.dropped_attributes)
    if _HIDDEN in (attributes.get(f"{_INPUT}0.message.content"), attributes.get(f"{_INPUT}1.message.content")):
        return None
    if _MARKED_FAILED.search(as_text(attributes.get("input.value"))):
        _request_as_sent(span, [], chat)  # the indexed keys lose the mark, and a message's first reading stands
    if smolagents.wrote(span):
        items = indexed(attributes, _INPUT)[: -1 if cut else None]
        messages = smolagents.messages([_message(item) for item in items], chat)
    else:
        messages = indexed_messages(attributes, _INPUT, chat, _message, cut=cut)
    if messages and not cut:
        return Request(messages)
    return _request_as_sent(span, messages, chat) or indexed_request(span, messages)


def _request_as_sent(span: Span, flattened: list[Message], chat: ChatReader) -> Request | None:
    """`input.value` holds the request again, and may survive where the indexed keys did not."""
    request = read_bodies(_shown(span.attributes.get("input.value")), None, chat).request
    if request is None or (flattened and len(request.messages) < len(flattened) - 1):
        return None
    system = [message for message in flattened if message.role == "system" and message not in request.messages]
    return Request(request.messages if request.has_system else system + request.messages, request.whole)


def _output_as_sent(attributes: dict[str, Json], chat: ChatReader) -> Message | None:
    return read_bodies(None, _shown(attributes.get("output.value")), chat).output


def _message(item: Item) -> dict[str, Json]:
    contents: list[Json] = [
        {"type": part.get("message_content.type", "text"), "text": part.get("message_content.text")}
        for part in indexed(item, "message.contents.")
        if "tool_call.function.name" not in part
        and part.get("message_content.type") != "tool_use"  # listed again below
    ]
    calls: list[Json] = [
        {
            "id": call.get("tool_call.id"),
            "name": call.get("tool_call.function.name"),
            "arguments": call.get("tool_call.function.arguments"),
        }
        for call in indexed(item, "message.tool_calls.")
    ]
    return {
        "role": "tool" if "message.tool_call_id" in item else item.get("message.role"),
        "content": _shown(item.get("message.content")) or contents or None,
        "name": item.get("message.name"),
        "tool_call_id": item.get("message.tool_call_id"),
        "tool_calls": calls,
    }


def _tool(span: Span, _chat: ChatReader) -> ToolCall:
    attributes = span.attributes
    if span.name.startswith(_HAND_OFF) and "tool.name" not in attributes:  # its input and output name the two agents
        return ToolCall(name="transfer_to_" + re.sub(r"\W", "_", span.name.removeprefix(_HAND_OFF)).lower())
    return ToolCall(
        name=text_of(attributes, "tool.name"),
        call_id=text_of(attributes, "tool.id", "tool_call.id") or text_of(_metadata(span), "lc_tool_call_id"),
        arguments=_shown(attributes.get("input.value")),
        result=_shown(attributes.get("output.value")),
    )


def _retrieval(span: Span, _chat: ChatReader) -> Retrieval:
    documents = [
        read_document({key.removeprefix("document."): _shown(value) for key, value in item.items()})
        for item in indexed(span.attributes, "retrieval.documents.")
    ]
    return Retrieval(query=as_text(_shown(span.attributes.get("input.value"))) or None, documents=tuple(documents))


def _agent(span: Span, _chat: ChatReader) -> AgentCall:
    name = text_of(span.attributes, "agent.name", "graph.node.id") or span.name.removesuffix(".run")
    return AgentCall(name=name, output=as_text(_shown(span.attributes.get("output.value"))) or None)


def _metadata(span: Span) -> dict[str, Json]:
    return as_dict(parse_if_text(span.attributes.get("metadata")))


def _shown(value: Json) -> Json:
    return None if value == _HIDDEN else value


CONVENTION = Convention(
    ("openinference.", "llm."), _role, {"model": _model, "tool": _tool, "retrieval": _retrieval, "agent": _agent}
)
