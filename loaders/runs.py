"""A run: one trace or one session file, as a tree of spans and as a timeline of steps."""

from functools import cached_property
from typing import Literal

from msgspec import Struct

from .spans import EARLIEST_REAL_TIME_NS, Span
from .steps import ModelStep, Step, ToolStep, UserStep
from .values import Json

type Status = Literal["complete", "running", "incomplete"]
type SpanRole = Literal["agent", "model", "tool", "retrieval", "harness", "plumbing", "placeholder"]
type GapKind = Literal[
    "no_content", "dropped_attributes", "cut_values", "no_tool_spans", "no_tool_results", "no_times", "derived_times"
]


class Node(Struct, frozen=True):
    """A row of the span tree. A placeholder stands for a parent that has not arrived."""

    span: Span
    depth: int
    parent: int | None  # its place in `Run.tree`
    role: SpanRole
    in_cycle: bool = False


class Gap(Struct, frozen=True):
    """Something that the recording lacks."""

    kind: GapKind
    span_id: str


class Evaluation(Struct, frozen=True):
    """A score that was recorded with the run."""

    span_id: str
    name: str
    score: float | None = None
    label: str | None = None
    explanation: str | None = None


class Run(Struct, frozen=True, kw_only=True, eq=False, dict=True):
    id: str
    source: str
    name: str
    status: Status
    start_ns: int
    end_ns: int  # the latest time in the run so far
    tree: tuple[Node, ...]  # depth first, with children in time order
    steps: tuple[Step, ...] = ()  # in time order
    earlier_calls: tuple[ToolStep, ...] = ()  # from history that an earlier run made: evidence, with index -1
    answer: str | None = None
    conversation_id: str | None = None
    user_id: str | None = None
    service: str | None = None
    version: str | None = None
    harness: dict[str, Json] = {}  # the recorded versions and configuration
    gaps: tuple[Gap, ...] = ()
    evaluations: tuple[Evaluation, ...] = ()

    @cached_property
    def spans(self) -> dict[str, Span]:
        return {node.span.span_id: node.span for node in self.tree if node.role != "placeholder"}

    @cached_property
    def model_steps(self) -> tuple[ModelStep, ...]:
        return tuple([step for step in self.steps if type(step) is ModelStep])

    @cached_property
    def tool_steps(self) -> tuple[ToolStep, ...]:
        return tuple([step for step in self.steps if type(step) is ToolStep])

    @cached_property
    def user_steps(self) -> tuple[UserStep, ...]:
        return tuple([step for step in self.steps if type(step) is UserStep])

    @property
    def has_activity(self) -> bool:
        """False for a Collector's other traffic and for warm-ups."""
        return bool(self.model_steps or self.tool_steps)

    @property
    def has_times(self) -> bool:
        return self.start_ns >= EARLIEST_REAL_TIME_NS

    @property
    def prompt(self) -> str | None:
        """The user's latest message, which a resumed run has only in its history."""
        if self.user_steps:
            return self.user_steps[-1].text
        history = self.model_steps[0].context if self.model_steps else ()
        return next((message.text for message in reversed(history) if message.role == "user"), None)

    @property
    def tool_calls(self) -> int:
        """Where tools have spans, a request with neither a span nor a result never ran."""
        spanless = [step.injected for step in self.tool_steps if not step.has_span]
        return len(self.tool_steps) - (spanless.count(None) if len(spanless) < len(self.tool_steps) else 0)

    @property
    def input_tokens(self) -> int | None:
        return _total([step.usage.input_tokens for step in self.model_steps])

    @property
    def output_tokens(self) -> int | None:
        return _total([step.usage.output_tokens for step in self.model_steps])

    def lacks(self, kind: GapKind) -> bool:
        return bool(self.gaps) and kind in [gap.kind for gap in self.gaps]


def _total(counts: list[int | None]) -> int | None:
    recorded = [count for count in counts if count is not None]
    return sum(recorded) if recorded else None
