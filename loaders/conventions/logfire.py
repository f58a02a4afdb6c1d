"""Logfire's instrumentation of the OpenAI and Anthropic clients, and Pydantic AI's spans before it took up GenAI's."""

from ..payloads import parse_if_text
from ..spans import Span
from ..values import as_dict, as_list, text_of
from .bodies import read_bodies
from .chat import ChatReader
from .readings import AgentCall, Convention, ModelCall, Verdict


def _role(span: Span) -> Verdict | None:
    attributes = span.attributes
    if "request_data" in attributes and "embed" not in span.name.lower():
        return "model"
    if "events" in attributes and "gen_ai.request.model" in attributes:
        return "model"
    return "agent" if "agent_name" in attributes and "logfire.msg" in attributes else None


def _model(span: Span, chat: ChatReader) -> ModelCall:
    attributes = span.attributes
    if events := as_list(parse_if_text(attributes.get("events"))):
        choice = next((event for event in events if as_dict(event).get("event.name") == "gen_ai.choice"), None)
        return read_bodies([event for event in events if event is not choice], choice, chat)
    return read_bodies(attributes.get("request_data"), attributes.get("response_data"), chat)


def _agent(span: Span, _chat: ChatReader) -> AgentCall:
    return AgentCall(name=text_of(span.attributes, "gen_ai.agent.name", "agent_name"))


CONVENTION = Convention(("request_data", "events", "logfire.msg"), _role, {"model": _model, "agent": _agent})
