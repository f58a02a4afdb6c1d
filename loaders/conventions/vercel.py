"""The Vercel AI SDK's own `ai.*` keys."""

from ..runs import SpanRole
from ..spans import Span
from ..values import Json, as_text, first, text_of
from .call_details import read_finish, read_sampling, read_tools, read_usage
from .chat import ChatReader
from .readings import AgentCall, Convention, ModelCall, ToolCall

_TOKENS = (
    ("ai.usage.inputTokens", "ai.usage.promptTokens"),
    ("ai.usage.outputTokens", "ai.usage.completionTokens"),
    ("ai.usage.inputTokenDetails.cacheReadTokens", "ai.usage.cachedInputTokens"),
    ("ai.usage.inputTokenDetails.cacheWriteTokens",),
    ("ai.usage.outputTokenDetails.reasoningTokens", "ai.usage.reasoningTokens"),
)


def _role(span: Span) -> SpanRole | None:
    if (operation := span.attributes.get("ai.operationId")) is None:
        return None
    name = as_text(operation)
    if name.endswith((".doGenerate", ".doStream")):
        return "model"
    if name == "ai.toolCall":
        return "tool"
    return "agent" if name.endswith(("Text", "Object")) else "plumbing"


def _model(span: Span, chat: ChatReader) -> ModelCall:
    attributes = span.attributes
    output: dict[str, Json] = {
        "content": first(attributes, "ai.response.text", "ai.response.object"),
        "tool_calls": attributes.get("ai.response.toolCalls"),
        "reasoning": attributes.get("ai.response.reasoning"),
    }
    return ModelCall(
        model=text_of(attributes, "ai.model.id"),
        snapshot=text_of(attributes, "ai.response.model"),
        provider=as_text(attributes.get("ai.model.provider")).partition(".")[0] or None,
        response_id=text_of(attributes, "ai.response.id"),
        sampling=read_sampling(attributes, "ai.settings."),
        tools=read_tools(attributes.get("ai.prompt.tools"), chat),
        request=chat.request(attributes.get("ai.prompt.messages")),
        output=chat.output(output) if any(output.values()) else None,
        finish=read_finish(attributes.get("ai.response.finishReason")),
        usage=read_usage(*[first(attributes, *keys) for keys in _TOKENS]),
    )


def _tool(span: Span, _chat: ChatReader) -> ToolCall:
    attributes = span.attributes
    return ToolCall(
        name=text_of(attributes, "ai.toolCall.name"),
        call_id=text_of(attributes, "ai.toolCall.id"),
        arguments=first(attributes, "ai.toolCall.args", "ai.toolCall.input"),
        result=first(attributes, "ai.toolCall.result", "ai.toolCall.output"),
    )


def _agent(span: Span, _chat: ChatReader) -> AgentCall:
    attributes = span.attributes
    return AgentCall(
        name=text_of(attributes, "ai.telemetry.functionId"), output=text_of(attributes, "ai.response.text")
    )


CONVENTION = Convention(("ai.",), _role, {"model": _model, "tool": _tool, "agent": _agent})
