"""What each span of the tree did, and for which agent. A call that was recorded twice counts once."""

from typing import Generic, TypeVar

from msgspec import Struct

from .. import conventions
from ..conventions.chat import REPLY_TOOLS, ChatReader
from ..conventions.readings import AgentCall, HarnessAct, ModelCall, Reading, Retrieval, ToolCall, fill
from ..runs import SpanRole
from ..spans import Span
from .tree import Row

R = TypeVar("R", bound=Reading)


class Setting(Struct, frozen=True):
    """What a span inherits from those above it. Numbers are places in the tree."""

    agent: str = ""
    agent_row: int | None = None
    tool_row: int | None = None  # an agent that runs inside a tool call works for another agent
    model_row: int | None = None
    tools_from: AgentCall | None = None


class Act(Struct, Generic[R], eq=False):
    row: int
    span: Span
    reading: R
    setting: Setting


class Activity:
    def __init__(self, rows: list[Row]) -> None:
        self.roles: list[SpanRole] = []
        self.settings: list[Setting] = []  # what each row hands down
        self.models: list[Act[ModelCall]] = []
        self.tools: list[Act[ToolCall]] = []
        self.retrievals: list[Act[Retrieval]] = []
        self.agents: list[Act[AgentCall]] = []
        self.harness: list[Act[HarnessAct]] = []
        chat, outermost = ChatReader(), Setting()
        for span, _, parent in rows:
            role, reading = conventions.read(span, chat)
            setting = outermost if parent is None else self.settings[parent]
            self.roles.append(role)
            self.settings.append(setting if reading is None else self._add(span, reading, setting))
        self._merge_nested_tools()
        self._merge_nested_models()
        self.models.sort(key=lambda act: (act.span.start_ns, act.row))
        self.tools.sort(key=lambda act: (act.span.start_ns, act.row))
        self._merge_twin_models()

    def _add(self, span: Span, reading: Reading, above: Setting) -> Setting:
        row = len(self.settings)
        if isinstance(reading, ModelCall):
            self.models.append(Act(row, span, reading, above))
            return Setting(above.agent, above.agent_row, above.tool_row, row, above.tools_from)
        if isinstance(reading, ToolCall):
            reading.name = reading.name or span.name.removeprefix("execute_tool ")
            if reading.name in REPLY_TOOLS:
                self.roles[row] = "plumbing"
                return above
            self.tools.append(Act(row, span, reading, above))
            return Setting(above.agent, above.agent_row, row)
        if isinstance(reading, AgentCall):
            setting = Setting(reading.name or above.agent, row, above.tool_row, None, reading)
            self.agents.append(Act(row, span, reading, setting))
            return setting
        if isinstance(reading, Retrieval):
            self.retrievals.append(Act(row, span, reading, above))
        else:
            self.harness.append(Act(row, span, reading, above))
        return above

    def _merge_nested_tools(self) -> None:
        """A framework, a protocol client and its server may each record the one call."""
        by_row = {act.row: act for act in self.tools}
        for inner in reversed(self.tools):
            outer = by_row.get(-1 if inner.setting.tool_row is None else inner.setting.tool_row)
            if (
                outer
                and outer.reading.name == inner.reading.name
                and outer.setting.agent_row == inner.setting.agent_row
            ):
                fill(inner.reading, outer.reading)  # the inner result is the closer to the tool
                inner.reading.call_id = outer.reading.call_id or inner.reading.call_id
                outer.reading = inner.reading
                self.roles[inner.row] = "plumbing"
        self.tools = [act for act in self.tools if self.roles[act.row] == "tool"]

    def _merge_nested_models(self) -> None:
        """The innermost span is the closest to what was sent. One around several only repeats their sum."""
        inside: dict[int, list[Act[ModelCall]]] = {}
        for act in reversed(self.models):
            inner = inside.get(act.row, [])
            if len(inner) == 1:
                _complete(inner[0].reading, act.reading)
            if inner:
                self.roles[act.row] = "plumbing"
            if act.setting.model_row is not None:
                inside.setdefault(act.setting.model_row, []).extend(inner[:2] or [act])
        self.models = [act for act in self.models if self.roles[act.row] == "model"]

    def _merge_twin_models(self) -> None:
        """Two instrumentations may record a call side by side."""
        kept: list[Act[ModelCall]] = []
        for act in self.models:
            if twin := next((earlier for earlier in kept[-4:] if _are_twins(earlier, act)), None):
                _complete(twin.reading, act.reading)
                self.roles[act.row] = "plumbing"
            else:
                kept.append(act)
        self.models = kept


def _complete(call: ModelCall, other: ModelCall) -> None:
    if call.request and other.request and other.request.whole and not call.request.whole:
        call.request = other.request
    fill(call, other)


def _are_twins(outer: Act[ModelCall], inner: Act[ModelCall]) -> bool:
    if outer.span.end_ns is None or inner.span.start_ns >= outer.span.end_ns:
        return False
    one, other = outer.reading, inner.reading
    if one.response_id and other.response_id:
        return one.response_id == other.response_id
    # One instrumentation never records a call twice, so spans of one make are parallel calls.
    if (outer.span.scope, outer.span.name) == (inner.span.scope, inner.span.name):
        return False
    if one.output and other.output:
        return one.output is other.output
    if one.usage and other.usage:
        return one.usage.input_tokens == other.usage.input_tokens
    return inner.span.end_ns is not None and inner.span.end_ns <= outer.span.end_ns
