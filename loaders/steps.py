"""The events on a run's timeline."""

from collections.abc import Sequence
from typing import ClassVar, Literal

from msgspec import Struct

from .messages import Message, ToolDefinition
from .values import Json

type Delivery = Literal["same", "reformatted", "cut", "changed", "never", "unknown"]
type Finish = Literal["stop", "tool_call", "length", "content_filter", "stop_sequence", "error", "unknown"]
type HarnessAction = Literal["cut", "compaction", "retry", "override", "memory"]


class Usage(Struct, frozen=True):
    """Input includes the cached tokens, and output the reasoning tokens. None is "not recorded"."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    reasoning_tokens: int = 0


class Document(Struct, frozen=True):
    id: str | None = None
    text: str | None = None
    score: float | None = None


class BaseStep(Struct, frozen=True, kw_only=True, eq=False):
    """Steps name each other by `index`, their place in `Run.steps`."""

    index: int
    span_id: str
    start_ns: int
    end_ns: int | None  # None while the step is still going on
    agent: str  # the agent's name, or ""
    thread: int  # steps of one thread share a context; it lasts across the user's turns
    invocation: int  # one agent's work on one request; unique within the run


class UserStep(BaseStep, frozen=True, kw_only=True, eq=False):
    """The user spoke. The span is that of the first model call that had the message."""

    kind: ClassVar[str] = "user"
    name: ClassVar[str] = "user"

    text: str


class ModelStep(BaseStep, frozen=True, kw_only=True, eq=False):
    kind: ClassVar[str] = "model"

    name: str  # the model that was asked for
    snapshot: str | None = None  # the model that answered
    provider: str | None = None
    sampling: dict[str, Json] | None = None  # under the GenAI names: temperature, top_p, max_tokens…
    tools: tuple[ToolDefinition, ...] | None = None  # None if not recorded
    system_prompt: str | None = None
    context: Sequence[Message] = ()  # all that the model had in front of it, the system prompt too
    context_is_whole: bool = True  # False if the recording has none, or only a part, of the request
    added: tuple[Message, ...] = ()  # since the thread's last call
    removed: tuple[Message, ...] = ()  # since the thread's last call; empty if the recording cannot tell
    output: Message | None = None
    reply: str | None = None  # what the model said to the user; never reasoning, or text beside a tool call
    handoff: str | None = None  # what the model said to another agent, or to the harness
    finish: Finish = "unknown"
    usage: Usage = Usage()
    recorded_cost: float | None = None
    context_window: int | None = None  # if the recording states it
    error: str | None = None


class ToolStep(BaseStep, frozen=True, kw_only=True, eq=False):
    """A call rebuilt from the messages has no span of its own, and carries that of the model call that asked."""

    kind: ClassVar[str] = "tool"

    name: str
    arguments: Json = None
    call_id: str | None = None
    raw: str | None = None  # the tool's output, without the framework's wrapper
    injected: str | None = None  # what the model was given
    delivery: Delivery = "unknown"
    error: str | None = None  # set, though maybe empty, if the call raised or was marked as failed
    has_span: bool = True
    requested_at: int | None = None  # the model step that asked for it
    injected_at: int | None = None  # the first model step that had the result

    @property
    def result(self) -> str | None:
        """The best record that there is of what the tool returned."""
        return self.injected if self.raw is None else self.raw


class RetrievalStep(BaseStep, frozen=True, kw_only=True, eq=False):
    kind: ClassVar[str] = "retrieval"

    name: str
    query: str | None = None
    documents: tuple[Document, ...] = ()
    error: str | None = None


class HarnessStep(BaseStep, frozen=True, kw_only=True, eq=False):
    """The code around the model did something. An override holds the text before and after it."""

    kind: ClassVar[str] = "harness"

    name: HarnessAction
    detail: str = ""
    before: str | None = None
    after: str | None = None


type Step = UserStep | ModelStep | ToolStep | RetrievalStep | HarnessStep
