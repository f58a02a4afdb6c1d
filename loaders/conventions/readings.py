"""What a convention can say about one span. None always means "not recorded"."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct
from msgspec.structs import astuple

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
    logged: bool | None = None  # from a log of messages, which says itself who spoke and what the harness did
    resumes: str | None = None  # the span of the call that it continues, if not the agent's last; "" for none
    partial: bool | None = None  # the model had more in front of it than was recorded
    internal: bool | None = None  # it wrote for the harness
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
    cut: bool | None = None  # likewise
    relayed: bool | None = None  # a protocol's record of a call that a framework may have recorded too
    error: str | None = None
    definition: ToolDefinition | None = None


class Retrieval(Struct, kw_only=True):
    query: str | None = None
    documents: tuple[Document, ...] | None = None


class AgentCall(Struct, kw_only=True):
    name: str | None = None
    output: str | None = None  # what its caller was given
    tools: tuple[ToolDefinition, ...] | None = None
    unanswered: Request | None = None  # messages that came after its last model call
    delegated: bool | None = None  # it works for another agent, wherever it stands in the tree


class HarnessAct(Struct, kw_only=True):
    action: HarnessAction | None = None
    detail: str | None = None


type Reading = ModelCall | ToolCall | Retrieval | AgentCall | HarnessAct
# An "untyped" span may still be a tool's. One that is "bookkeeping" is nothing, whatever other vocabularies say.
type Verdict = SpanRole | Literal["untyped", "bookkeeping"]
type Reader = Callable[[Span, ChatReader], Reading]


class Convention(Struct, frozen=True):
    """`role` is None for a span that does not use this vocabulary."""

    prefixes: tuple[str, ...]  # a span that uses it has a name, a key or an event that starts so
    role: Callable[[Span], Verdict | None]
    readers: dict[SpanRole, Reader]


def fill(reading: Reading, other: Reading) -> Reading:
    """Complete a reading from another of the same span, or of the same call."""
    for field, value in zip(other.__struct_fields__, astuple(other), strict=True):
        if value is not None and getattr(reading, field) is None:
            setattr(reading, field, value)
    return reading
