"""What each span of the tree did, and for which agent. A call that was recorded twice counts once."""

from operator import attrgetter

from msgspec import Struct

from ..conventions.chat import ChatReader, Request
from ..conventions.known import read
from ..conventions.readings import AgentCall, HarnessAct, ModelCall, Reading, Retrieval, ToolCall, fill
from ..conventions.run_details import span_error
from ..messages import Message
from ..runs import SpanRole
from ..spans import Span
from ..values import Json
from .tree import Row

_START = attrgetter("span.start_ns")


class Setting(Struct, frozen=True):
    """What a span inherits from those above it. Numbers are places in the tree."""

    agent: str = ""
    agent_row: int | None = None
    tool_row: int | None = None  # an agent that runs inside a tool call works for another agent
    model_row: int | None = None
    tools_from: AgentCall | None = None


class Act[R: Reading](Struct, eq=False):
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
        self.chat, outermost = ChatReader(), Setting()
        for span, _, parent in rows:
            setting = outermost if parent is None else self.settings[parent]
            inside = None if setting.tool_row is None else rows[setting.tool_row][0].name
            role, reading = read(span, self.chat, inside)
            self.roles.append(role)
            self.settings.append(setting if reading is None else self._add(span, reading, setting))
        if len(self.agents) > 1:
            self._fold_idle_agents(rows)
        self._merge_nested_tools()
        self._fold_empty_models()
        self._merge_nested_models()
        self.models.sort(key=_START)  # ties stay in the tree's order
        self.tools.sort(key=_START)
        self._merge_twin_models()

    def _add(self, span: Span, reading: Reading, above: Setting) -> Setting:
        row = len(self.settings)
        if isinstance(reading, ModelCall):
            if reading.request and (reading.partial or reading.output in self.chat.informed):
                reading.request = Request(reading.request.messages, whole=False)
            self.models.append(Act(row, span, reading, above))
            return Setting(above.agent, above.agent_row, above.tool_row, row, above.tools_from)
        if isinstance(reading, ToolCall):
            reading.name = reading.name or span.name.removeprefix("execute_tool ").removesuffix(".__call__")
            if reading.name in self.chat.reply_tools:
                self.roles[row] = "plumbing"
                return above
            self.tools.append(Act(row, span, reading, above))
            return Setting(above.agent, above.agent_row, row)
        if isinstance(reading, AgentCall):
            tool_row = row if reading.delegated and above.tool_row is None else above.tool_row
            setting = Setting(reading.name or above.agent, row, tool_row, None, reading)
            self.agents.append(Act(row, span, reading, setting))
            return setting
        if isinstance(reading, Retrieval):
            self.retrievals.append(Act(row, span, reading, above))
        else:
            self.harness.append(Act(row, span, reading, above))
        return above

    def _fold_idle_agents(self, rows: list[Row]) -> None:
        """Some instrumentations call any span an agent that has the word in its name."""
        busy = {act.setting.agent_row for act in (*self.models, *self.tools, *self.retrievals)}
        for act in reversed(self.agents if busy else []):
            parent = rows[act.row][2]
            above = None if parent is None else self.settings[parent].agent_row
            if act.row in busy or above is None or act.reading.unanswered or act.span.end_ns is None:
                busy.add(above)
            else:
                self.roles[act.row] = "plumbing"
        self.agents = [act for act in self.agents if self.roles[act.row] == "agent"]

    def _merge_nested_tools(self) -> None:
        """A framework, a protocol client and its server may each record the one call."""
        by_row = {act.row: act for act in self.tools}
        thinking = {act.setting.tool_row for act in self.models}  # a model in there made a call of its own
        for inner in reversed(self.tools):
            outer = by_row.get(-1 if inner.setting.tool_row is None else inner.setting.tool_row)
            if outer and outer.row not in thinking and _is_same_call(outer, inner):
                if inner.reading.error is None:
                    inner.reading.error = span_error(inner.span)
                fill(inner.reading, outer.reading)  # the inner result is the closer to the tool
                inner.reading.name = outer.reading.name
                inner.reading.call_id = outer.reading.call_id or inner.reading.call_id
                outer.reading = inner.reading
                self.roles[inner.row] = "plumbing"
        self.tools = [act for act in self.tools if self.roles[act.row] == "tool"]

    def _fold_empty_models(self) -> None:
        """Some instrumentations call each of a model class's methods a model call, even one that prepares a request."""
        if not any(act.reading.request and act.reading.output for act in self.models):
            return
        inside = {act.setting.model_row for act in self.models}
        for act in self.models:
            call, span = act.reading, act.span
            said = call.request or call.output or call.usage or call.response_id or call.finish or call.logged
            excused = span.end_ns is None or span.dropped_attributes or span_error(span) is not None
            if not (said or excused or act.row in inside):
                self.roles[act.row] = "plumbing"
        self.models = [act for act in self.models if self.roles[act.row] == "model"]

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
            if twin := _twin_of(act, kept[-4:]):
                _complete(twin.reading, act.reading)
                self.roles[act.row] = "plumbing"
            else:
                kept.append(act)
        self.models = kept


def _is_same_call(outer: Act[ToolCall], inner: Act[ToolCall]) -> bool:
    """A framework may put its MCP server's name before the tool's."""
    name, inner_name = outer.reading.name or "", inner.reading.name or ""
    alike = name == inner_name or bool(inner.reading.relayed and name.endswith(inner_name))
    return alike and outer.setting.agent_row == inner.setting.agent_row


def _complete(call: ModelCall, other: ModelCall) -> None:
    """One record of a call may have lost part of it or its call ids, or flattened its messages into one text."""
    if call.request and other.request and other.request.whole:
        flattened = len(call.request.messages) == 1 < len(other.request.messages)
        fuller = sum(map(_detail, other.request.messages)) > sum(map(_detail, call.request.messages))
        if (
            flattened
            or not call.request.whole
            or (fuller and len(other.request.messages) == len(call.request.messages))
        ):
            call.request = other.request
    if call.output and other.output and _detail(other.output) > _detail(call.output):
        call.output = other.output
    fill(call, other)


def _detail(output: Message) -> int:
    return sum(1 + (request.call_id is not None) for request in output.requests)


def _gist(output: Message) -> tuple[str, list[tuple[str, Json]]]:
    return output.text, [(request.name, request.arguments) for request in output.requests]


def _twin_of(act: Act[ModelCall], earlier: list[Act[ModelCall]]) -> Act[ModelCall] | None:
    for other in earlier:
        if act.span.start_ns < (other.span.end_ns or 0) and _are_twins(other, act):
            return other
    return None


def _are_twins(outer: Act[ModelCall], inner: Act[ModelCall]) -> bool:
    one, other = outer.reading, inner.reading
    if one.response_id and other.response_id:
        return one.response_id == other.response_id
    # One instrumentation never records a call twice, so spans of one make are parallel calls.
    if (outer.span.scope, outer.span.name) == (inner.span.scope, inner.span.name):
        return False
    if one.output and other.output:
        return _gist(one.output) == _gist(other.output)
    if one.usage and other.usage:
        return one.usage.input_tokens == other.usage.input_tokens
    return inner.span.end_ns is not None and inner.span.end_ns <= (outer.span.end_ns or 0)
