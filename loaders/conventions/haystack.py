"""Haystack's own tracing: a span for each component of a pipeline, and for an agent's model and tool calls."""

from ..payloads import parse_if_text
from ..spans import Span
from ..values import Json, as_dict, as_list, as_text, first, text_of
from .bodies import read_any_usage, read_bodies
from .call_details import read_finish, read_sampling, read_tools
from .chat import ChatReader
from .genai import read_documents
from .readings import AgentCall, Convention, ModelCall, Retrieval, ToolCall, Verdict

_COMPONENTS: dict[str, Verdict] = {"Generator": "model", "Retriever": "retrieval", "Agent": "agent"}


def _role(span: Span) -> Verdict | None:
    if span.name == "haystack.agent.step.llm":
        return "model"
    if "haystack.tool.name" in span.attributes:
        return "tool"
    component = as_text(span.attributes.get("haystack.component.type"))
    return next((role for ending, role in _COMPONENTS.items() if component.endswith(ending)), None)


def _model(span: Span, chat: ChatReader) -> ModelCall:
    given, returned = _side(span, "input"), _side(span, "output")
    reply = next(iter(as_list(returned.get("replies"))), None)
    about = as_dict(as_dict(reply).get("meta") or next(iter(as_list(returned.get("meta"))), None))
    tools = [as_dict(tool).get("data") for tool in as_list(given.get("tools"))]
    return ModelCall(
        snapshot=text_of(about, "model"),
        sampling=read_sampling(as_dict(given.get("generation_kwargs"))),
        tools=read_tools(tools or None, chat),
        request=read_bodies(given, None, chat).request,
        output=chat.output(reply),
        finish=read_finish(about.get("finish_reason")),
        usage=read_any_usage(about.get("usage")),
    )


def _tool(span: Span, _chat: ChatReader) -> ToolCall:
    return ToolCall(
        name=text_of(span.attributes, "haystack.tool.name"),
        arguments=span.attributes.get("haystack.agent.step.tool.input"),
        result=span.attributes.get("haystack.agent.step.tool.output"),
    )


def _retrieval(span: Span, _chat: ChatReader) -> Retrieval:
    return Retrieval(query=text_of(_side(span, "input"), "query"), documents=read_documents(_side(span, "output")))


def _agent(span: Span, _chat: ChatReader) -> AgentCall:
    return AgentCall(name=text_of(span.attributes, "haystack.component.name"))


def _side(span: Span, side: str) -> dict[str, Json]:
    recorded = first(span.attributes, f"haystack.agent.step.llm.{side}", f"haystack.component.{side}")
    return as_dict(parse_if_text(recorded))


CONVENTION = Convention(
    ("haystack.",), _role, {"model": _model, "tool": _tool, "retrieval": _retrieval, "agent": _agent}
)
