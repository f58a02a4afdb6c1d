"""OpenTelemetry's GenAI conventions. Most other vocabularies borrow from them, so they complete every reading."""

import re

from ..messages import ToolDefinition
from ..payloads import parse_if_text
from ..runs import SpanRole
from ..spans import Span
from ..steps import Document, Usage
from ..values import Json, as_dict, as_float, as_list, as_text, first, text_of
from . import genai_events
from .call_details import read_finish, read_sampling, read_tool, read_tools, read_usage
from .chat import ChatReader, Request
from .readings import AgentCall, Convention, HarnessAct, ModelCall, Retrieval, ToolCall

_OFFERED_TOOL = re.compile(r"(?:gen_ai\.tool|llm\.tools)\.\d")
_OPERATIONS: dict[str, SpanRole] = {
    **dict.fromkeys(("chat", "text_completion", "generate_content", "responses"), "model"),
    **dict.fromkeys(("invoke_agent", "invoke_workflow"), "agent"),
    **dict.fromkeys(("retrieval", "retrieve", "search_memory"), "retrieval"),
    **dict.fromkeys(("create_memory", "update_memory", "upsert_memory", "delete_memory"), "harness"),
    "execute_tool": "tool",
}


def _role(span: Span) -> SpanRole | None:
    attributes = span.attributes
    if (operation := attributes.get("gen_ai.operation.name")) is not None:
        return _OPERATIONS.get(as_text(operation), "plumbing")
    if "gen_ai.tool.name" in attributes:
        return "tool"
    # The attribute limit can push out the key that names the operation.
    if span.dropped_attributes and any(map(_OFFERED_TOOL.match, attributes)):
        return "model"
    answered = "gen_ai.input.messages" in attributes or "gen_ai.output.messages" in attributes
    asked = "gen_ai.request.model" in attributes and "embed" not in span.name.lower()
    return "model" if (answered or asked) and "gen_ai.agent.name" not in attributes else None


def _model(span: Span, chat: ChatReader) -> ModelCall:
    attributes = genai_events.with_details(span)
    request = chat.request(first(attributes, "gen_ai.input.messages", "gen_ai.prompt"))
    if request is None:
        request = genai_events.request(span, chat)
    if request and (instructions := attributes.get("gen_ai.system_instructions")) and not request.has_system:
        request = Request(chat.system(instructions) + request.messages, request.whole)
    outputs = parse_if_text(first(attributes, "gen_ai.output.messages", "gen_ai.completion"))
    choice = genai_events.choice(span) or as_dict((as_list(outputs) or [None])[-1])
    return ModelCall(
        model=text_of(attributes, "gen_ai.request.model"),
        snapshot=text_of(attributes, "gen_ai.response.model"),
        provider=text_of(attributes, "gen_ai.provider.name", "gen_ai.system"),
        response_id=text_of(attributes, "gen_ai.response.id"),
        sampling=read_sampling(attributes, "gen_ai.request."),
        tools=read_tools(attributes.get("gen_ai.tool.definitions"), chat),
        request=request,
        continues="gen_ai.request.previous_response.id" in attributes or None,
        compacted=attributes.get("gen_ai.conversation.compacted") in (True, "true") or None,
        output=None if "langsmith.span.kind" in attributes else chat.output(outputs or choice or None),
        finish=read_finish(attributes.get("gen_ai.response.finish_reasons") or choice.get("finish_reason")),
        usage=_usage(attributes),
        cost=as_float(first(attributes, "gen_ai.usage.cost", "operation.cost")),
        agent=text_of(attributes, "gen_ai.agent.name"),
    )


def _usage_keys(*names: str) -> tuple[str, ...]:
    return tuple(f"gen_ai.usage.{name}" for name in names)


_USAGE = (
    _usage_keys("input_tokens", "prompt_tokens"),
    _usage_keys("output_tokens", "completion_tokens"),
    _usage_keys("cache_read.input_tokens", "cache_read_input_tokens", "cache_read_tokens", "details.cache_read_tokens"),
    _usage_keys(
        "cache_creation.input_tokens",
        "cache_write.input_tokens",
        "cache_creation_input_tokens",
        "cache_write_input_tokens",
        "cache_write_tokens",
        "details.cache_write_tokens",
    ),
    _usage_keys("reasoning.output_tokens", "reasoning_tokens", "details.reasoning_tokens"),
)
_USAGE_PLACES = {key: place for place, keys in enumerate(_USAGE) for key in keys}


def _usage(attributes: dict[str, Json]) -> Usage | None:
    counts: list[Json] = [None] * len(_USAGE)
    for key in filter(attributes.__contains__, _USAGE_PLACES):
        if counts[place := _USAGE_PLACES[key]] is None:
            counts[place] = attributes[key]
    return read_usage(*counts)


def _tool(span: Span, chat: ChatReader) -> ToolCall:
    attributes = span.attributes
    arguments, result = genai_events.tool_exchange(span, chat)
    return ToolCall(
        name=text_of(attributes, "gen_ai.tool.name"),
        call_id=text_of(attributes, "gen_ai.tool.call.id"),
        # The unprefixed keys are Pydantic AI's older ones.
        arguments=first(attributes, "gen_ai.tool.call.arguments", "tool_arguments") or arguments,
        result=attributes.get("gen_ai.tool.call.result", attributes.get("tool_response", result)),
        error="" if attributes.get("gen_ai.tool.status") == "error" else None,
        definition=own_definition(span, "gen_ai.tool.name", "gen_ai.tool.description", "gen_ai.tool.json_schema"),
    )


def own_definition(span: Span, *keys: str) -> ToolDefinition | None:
    """What a tool's span says of the tool, under the keys for its name, its description and its parameters."""
    name, description, parameters = map(span.attributes.get, keys)
    return read_tool({"name": name, "description": description, "parameters": parameters}) if parameters else None


def _retrieval(span: Span, _chat: ChatReader) -> Retrieval:
    return Retrieval(
        query=text_of(span.attributes, "gen_ai.retrieval.query.text"),
        documents=read_documents(span.attributes.get("gen_ai.retrieval.documents")),
    )


def read_documents(found: Json) -> tuple[Document, ...] | None:
    """A list of documents, which may be the only list in an object."""
    found = parse_if_text(found)
    if len(lists := [value for value in as_dict(found).values() if isinstance(value, list)]) == 1:
        found = lists[0]
    return tuple(map(read_document, found)) if isinstance(found, list) else None


def read_document(document: Json) -> Document:
    if not isinstance(document, dict):
        return Document(text=as_text(document))
    document = as_dict(document.get("kwargs") if "lc" in document else document.get("node")) | document
    metadata = as_dict(parse_if_text(document.get("metadata")))
    return Document(
        (None if "lc" in document else text_of(document, "id")) or text_of(metadata, "id", "source"),
        text_of(document, "content", "text", "page_content", "pageContent"),
        as_float(document.get("score", metadata.get("score"))),
    )


def _agent(span: Span, chat: ChatReader) -> AgentCall:
    attributes = genai_events.with_details(span)
    return AgentCall(
        name=text_of(attributes, "gen_ai.agent.name", "gen_ai.workflow.name"),
        output=text_of(attributes, "final_result")
        or text_of(genai_events.choice(span), "content")
        or _last_word(chat.request(attributes.get("gen_ai.output.messages"))),
        tools=read_tools(first(attributes, "gen_ai.tool.definitions", "gen_ai.agent.tools"), chat),
    )


def _last_word(outputs: Request | None) -> str | None:
    last = outputs.messages[-1] if outputs and outputs.whole and outputs.messages else None
    return last.text or None if last and last.role == "assistant" and not last.requests else None


def _memory(span: Span, _chat: ChatReader) -> HarnessAct:
    return HarnessAct(action="memory", detail=span.name)


CONVENTION = Convention(
    ("gen_ai.", "tool_arguments", "tool_response", "final_result"),
    _role,
    {"model": _model, "tool": _tool, "retrieval": _retrieval, "agent": _agent, "harness": _memory},
)
