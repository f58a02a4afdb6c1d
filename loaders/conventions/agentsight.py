"""Our own keys, for what the GenAI conventions cannot say: written by the log formats and by a user's harness."""

from typing import get_args

from ..runs import SpanRole
from ..spans import Event, Span
from ..steps import HarnessAction
from ..values import Json, as_text, first, text_of
from .call_details import read_count
from .chat import ChatReader
from .readings import AgentCall, Convention, HarnessAct, ModelCall, ToolCall

CONTINUES = "agentsight.history.continues"  # the input messages are only those new since the agent's last call
UNANSWERED = "agentsight.history.unanswered"  # on an agent's span: the messages after its last model call
RESUMES = "agentsight.history.resumes"  # the call that it continues, if not the agent's last; "" for none
PARTIAL = "agentsight.history.partial"  # the model had more in front of it than was recorded
INTERNAL = "agentsight.internal"  # the model wrote for the harness, and not for the user
CUT = "agentsight.cut"  # on a tool's span: the harness says that it cut the result
DELEGATES = "agentsight.delegates"  # on a tool's span: marks by which to know the subagent that it started
DELEGATE = "agentsight.delegate"  # on a subagent's span: its marks, the surest first
REVISION = "agentsight.revision"  # of two copies of a span, that with the higher one is the later
CONTEXT_WINDOW = "agentsight.context_window"
OUTPUT = "agentsight.output"  # on an agent's span: what its caller was given
ACTION = "agentsight.harness.action"
DETAIL = "agentsight.harness.detail"
CONFIG_PREFIX = "agentsight.config."
STARTED_EVENT = "agentsight.span.started"  # a log record that stands for its span until that ends
STARTED_NAME = "agentsight.span.name"
STARTED_PARENT = "agentsight.span.parent_id"
RAW_EVENT = "tool.response.raw"
TRUNCATED_EVENT = "context.truncated.messages"


def _model(span: Span, _chat: ChatReader) -> ModelCall:
    attributes = span.attributes
    return ModelCall(
        continues=_flag(attributes, CONTINUES) or None,
        logged=CONTINUES in attributes or None,
        resumes=as_text(attributes[RESUMES]) if RESUMES in attributes else None,
        partial=_flag(attributes, PARTIAL) or None,
        internal=_flag(attributes, INTERNAL) or None,
        context_window=read_count(attributes.get(CONTEXT_WINDOW)),
    )


def _flag(attributes: dict[str, Json], key: str) -> bool:
    return attributes.get(key) in (True, "true")


def _tool(span: Span, _chat: ChatReader) -> ToolCall:
    payloads = {event.name: event_payload(event) for event in span.events if event.name in (RAW_EVENT, TRUNCATED_EVENT)}
    injected = payloads.get(TRUNCATED_EVENT)
    return ToolCall(
        result=payloads.get(RAW_EVENT),
        injected=injected if isinstance(injected, str) else None,
        cut=_flag(span.attributes, CUT) or None,
    )


def event_payload(event: Event) -> Json:
    """No specification names the attribute, so it is the usual one or else the longest."""
    named = event.body or first(event.attributes, "content", "raw", "value", "result", "messages", "payload")
    return named or max(event.attributes.values(), key=lambda value: len(as_text(value)), default=None)


def _agent(span: Span, chat: ChatReader) -> AgentCall:
    return AgentCall(
        output=text_of(span.attributes, OUTPUT),
        unanswered=chat.request(span.attributes.get(UNANSWERED)),
        delegated=DELEGATE in span.attributes or None,
    )


def _harness(span: Span, _chat: ChatReader) -> HarnessAct:
    action = next(
        (action for action in get_args(HarnessAction.__value__) if action == span.attributes.get(ACTION)), None
    )
    return HarnessAct(action=action, detail=text_of(span.attributes, DETAIL))


def _role(span: Span) -> SpanRole | None:
    if ACTION in span.attributes:
        return "harness"
    return "tool" if span.events and any(event.name == RAW_EVENT for event in span.events) else "plumbing"


CONVENTION = Convention(
    ("agentsight.", RAW_EVENT, TRUNCATED_EVENT),
    _role,
    {"model": _model, "tool": _tool, "agent": _agent, "harness": _harness},
)
