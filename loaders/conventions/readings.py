"""What a convention can say about one span. None always means "not recorded"."""

from collections.abc import Callable

from msgspec import Struct

from ..messages import Message, ToolDefinition
from ..runs import SpanRole
from ..spans import Span
from ..steps import Document, Finish, HarnessAction, Usage
from ..values import Json
from .chat import ChatReader, Request


class ModelCall(Struct, kw_only=True):
    model: str | None = None
    snapshot: str | None = None
    provider: str | None = None
    response_id: str | None = None
    sampling: dict[str, Json] | None = None
    tools: tuple[ToolDefinition, ...] | None = None
    request: Request | None = None
    continues: bool | None = None  # the request holds only what is new since the agent's last call
    compacted: bool | None = None  # earlier messages were replaced by a summary
    output: Message | None = None
    finish: Finish | None = None
    usage: Usage | None = None
    cost: float | None = None
    context_window: int | None = None
    agent: str | None = None


class ToolCall(Struct, kw_only=True):
    """Arguments and result may still be in a framework's wrapper."""

    name: str | None = None
    call_id: str | None = None
    arguments: Json = None
    result: Json = None
    injected: str | None = None  # where the harness says so itself
    error: str | None = None


class Retrieval(Struct, kw_only=True):
    query: str | None = None
    documents: tuple[Document, ...] | None = None


class AgentCall(Struct, kw_only=True):
    name: str | None = None
    output: str | None = None  # what its caller was given
    tools: tuple[ToolDefinition, ...] | None = None
    unanswered: Request | None = None  # messages that came after its last model call


class HarnessAct(Struct, kw_only=True):
    action: HarnessAction | None = None
    detail: str | None = None


Reading = ModelCall | ToolCall | Retrieval | AgentCall | HarnessAct
Reader = Callable[[Span, ChatReader], Reading]


class Convention(Struct, frozen=True):
    """`role` is None for a span that does not use this vocabulary."""

    role: Callable[[Span], SpanRole | None]
    readers: dict[SpanRole, Reader]


def fill(reading: Reading, other: Reading) -> None:
    """Complete a reading from another of the same span, or of the same call."""
    for field in reading.__struct_fields__:
        if getattr(reading, field) is None:
            setattr(reading, field, getattr(other, field))
