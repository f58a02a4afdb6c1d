"""An agent's log, event by event, as spans: one for each turn, with its model calls and tool calls beneath.

A span is handed out again whenever a later event adds to it, so a log can be read while it is written.
"""

from hashlib import blake2b

from msgspec.structs import replace

from ..conventions import agentsight
from ..spans import EARLIEST_REAL_TIME_NS, Span
from ..steps import HarnessAction
from ..values import Json, as_dict, as_list, as_text
from .transcript import Transcript

type Attributes = dict[str, Json]


def digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


class Session:
    """`key` tells the agent from others in the run. A `key` of an event is the log's id for it, if it has one."""

    def __init__(self, trace_id: str, key: str, agent: str, resource: Attributes) -> None:
        self.transcript = Transcript(trace_id, "", agent, resource=resource)
        self.about_turns: Attributes = {}
        self.about_next_call: Attributes = {}
        self.call: Span | None = None  # the latest model call
        self.parts: list[Json] = []  # what it has written
        self.at_rest = True  # the agent has said its last word for now
        self._key = key
        self._before = self.now = 0
        self._events = 0
        self._turn: Span | None = None
        self._turn_is_used = False
        self._worked_until = 0
        self._running: dict[str, list[Span]] = {}
        self._changed: dict[str, Span] = {}
        self._settled: list[Span] = []
        self._flushed_at = 0

    def at(self, time_ns: int | None) -> None:
        """The next event's time. The log's order outranks its clock, so no event is as early as the one before."""
        self._events += 1
        if time_ns and self.now < EARLIEST_REAL_TIME_NS and not self._turn_is_used:
            self._turn = self._turn and replace(self._turn, start_ns=time_ns)
            self.now = time_ns
        self._before, self.now = self.now + 1, max(time_ns or 0, self.now + 2)

    def user(self, content: Json, key: str = "") -> None:
        if self._turn is None or self._turn_is_used:
            self._open_turn(key, self.now)
        elif self.at_rest:
            self._turn = replace(self._turn, start_ns=self.now)
        self.transcript.hear({"role": "user", "content": content})
        self._work()

    def note(self, content: Json, key: str = "") -> None:
        """Something that the harness told the model, whichever role it used."""
        self.inherit({"role": "system", "content": content}, key)

    def inherit(self, message: Json, key: str = "") -> None:
        """History that this run did not make."""
        if self._turn is None:
            self._open_turn(key, self.now)
        self.transcript.hear(message)

    def start_call(self, key: str, attributes: Attributes) -> None:
        """A log has the time at which a call's output came. The call began right after the event before."""
        start = self._before if self.transcript.heard or not self.at_rest else self.now - 1
        if self._turn is None or (self.at_rest and self._turn_is_used and self.transcript.heard):
            self._open_turn(key, start)
        self._settle()
        about, self.about_next_call = self.about_next_call, {}
        self.parts = []
        self.call = self._keep(self.transcript.model(self._id("call", key), None, start, self.now, about | attributes))
        self._turn_is_used = True
        self._work()

    def describe_call(self, attributes: Attributes) -> None:
        if self.call:
            self.call = self._keep(self.call, attributes)

    def fail_call(self, message: str) -> None:
        if self.call:
            self.call = self._keep(replace(self.call, failed=True, status_message=message))

    def write(self, part: Json) -> None:
        """The latest model call wrote text, reasoning or a request."""
        assert self.call is not None
        self.parts = [*self.parts, part]
        output: Attributes = {"gen_ai.output.messages": [{"role": "assistant", "parts": self.parts}]}
        self.call = self._keep(replace(self.call, end_ns=self.now), output)
        self._work()

    def request(self, name: str, call_id: str, arguments: Json, attributes: Attributes | None = None) -> None:
        self.write({"type": "tool_call", "id": call_id or None, "name": name, "arguments": arguments})
        self.start_tool(name, call_id, arguments, attributes)

    def start_tool(self, name: str, call_id: str, arguments: Json, attributes: Attributes | None = None) -> None:
        if self._turn is None:
            self._open_turn("", self.now)
        said: Attributes = {"gen_ai.tool.call.id": call_id or None, "gen_ai.tool.call.arguments": arguments}
        span_id = self._id("tool", f"{call_id} {self.call.span_id if self.call else ''} {self.now}")
        span = self.transcript.tool(span_id, name, self.now, None, said | (attributes or {}))
        self._running.setdefault(call_id, []).append(self._keep(span))
        self._turn_is_used = True
        self.now += 1

    def hosted_tool(self, name: str, arguments: Json) -> None:
        """The provider ran it, and the model saw a result that is not in the log."""
        self.start_tool(name, "", arguments)
        self._keep(replace(self._running[""].pop(), end_ns=self.now))
        self.describe_call({agentsight.PARTIAL: True})

    def result(self, call_id: str, content: Json, attributes: Attributes, error: str | None = None) -> None:
        """`content` is what the model was given."""
        self.transcript.hear({"role": "tool", "tool_call_id": call_id or None, "content": content})
        self.end_tool(call_id, attributes, error)

    def end_tool(self, call_id: str, attributes: Attributes, error: str | None = None) -> None:
        if running := self._running.get(call_id):
            span = running.pop(0)
            marks = as_list(span.attributes.get(agentsight.DELEGATES)) + as_list(attributes.get(agentsight.DELEGATES))
            attributes = span.attributes | attributes
            if marks:
                attributes[agentsight.DELEGATES] = marks
            failure = (error or "").strip()[:300]
            self._keep(
                replace(span, end_ns=self.now, attributes=attributes, failed=error is not None, status_message=failure)
            )
        if not running:
            self._running.pop(call_id, None)
        self._work()

    def compact(self, history: list[Json], detail: str, key: str = "") -> None:
        self.transcript.compact(history)
        self.harness_acted("compaction", detail, key)

    def harness_acted(self, action: HarnessAction, detail: str, key: str = "") -> None:
        if self._turn is None:
            self._open_turn(key, self.now)
        self._keep(self.transcript.harness(self._id(action, key), action, detail, self.now, self.now))
        self._worked_until = self.now

    def settled(self) -> list[Span]:
        """The spans that are unlikely to change again."""
        spans, self._settled = self._settled, []
        return spans

    def flush(self) -> list[Span]:
        self._settle()
        if self._turn and self._flushed_at != self._events:
            self._flushed_at = self._events
            self._settled.append(self._turn_so_far(self._turn, last=True))
        return self.settled()

    def _work(self) -> None:
        self.at_rest, self._worked_until = False, self.now

    def _open_turn(self, key: str, start_ns: int) -> None:
        if self._turn:
            self._settled.append(self._turn_so_far(self._turn, last=False))
        self.transcript.root_id = self._id("turn", key)
        self._turn, self._turn_is_used = self.transcript.root(start_ns, None, {}), False

    def _turn_so_far(self, turn: Span, *, last: bool) -> Span:
        end = max(self._worked_until, turn.start_ns) if self.at_rest or not last else None
        span = self.transcript.root(turn.start_ns, end, self.about_turns | {agentsight.REVISION: self._events})
        if not (last and self._worked_until) or all(as_dict(m).get("role") == "system" for m in self.transcript.heard):
            span.attributes.pop(agentsight.UNANSWERED, None)
        return span

    def _keep(self, span: Span, more: Attributes | None = None) -> Span:
        span = replace(span, attributes={**span.attributes, **(more or {}), agentsight.REVISION: self._events})
        self._changed[span.span_id] = span
        return span

    def _settle(self) -> None:
        self._settled += self._changed.values()
        self._changed.clear()

    def _id(self, kind: str, key: str) -> str:
        return digest(f"{self._key} {kind} {key or self._events}")


def prompt_mark(prompt: Json) -> str:
    """A subagent can be known by its task before the log names it."""
    return digest(as_text(prompt).strip())
