"""Joining a tool's span to the request that asked for it, and to the message that carried its result back."""

from collections import deque
from itertools import islice, pairwise

from msgspec import Struct

from ..conventions.readings import ToolCall
from ..conventions.run_details import span_error
from ..conventions.wrappers import unwrap_arguments, unwrap_result
from ..delivery import is_inside
from ..messages import Message, ToolRequest
from ..values import Json, as_dict, as_text
from .activity import Act
from .threads import Exchange

_REQUESTS_TRIED = 64  # of one tool, when a span has no call id
_MESSAGES_SEARCHED = 16  # for a result that was pasted in
_TELLING_LENGTH = 8  # a shorter result could be in any text by chance


class ToolUse(Struct, eq=False):
    name: str
    arguments: Json
    call_id: str | None
    requested_by: Exchange | None = None
    act: Act[ToolCall] | None = None
    raw: str | None = None
    error: str | None = None
    message: Message | None = None
    injected_in: Exchange | None = None


class ToolUses:
    def __init__(self, exchanges: list[Exchange], spans: list[Act[ToolCall]]) -> None:
        self.uses: list[ToolUse] = []
        self.earlier: list[ToolUse] = []  # in history that this run did not make
        self._by_id: dict[str, list[ToolUse]] = {}
        self._unrun: dict[str, list[ToolUse]] = {}
        self._waiting: dict[int, list[ToolUse]] = {}  # for a result, by thread
        self._unrequested: dict[int | None, list[ToolUse]] = {}  # by the tool call that they ran in
        self._known: set[Message] = set()
        self._asked_in: dict[Message, list[ToolUse]] = {}
        pending = deque(spans)
        for exchange in exchanges:
            self._recover_requests(exchange)
            start = exchange.act.span.start_ns
            while pending and (pending[0].span.start_ns < start or self._is_due(pending[0], start)):
                self._add_span(pending.popleft())
            self._take_results(exchange)
            if exchange.output:
                self._add_requests(exchange.output, exchange)
        for act in pending:
            self._add_span(act)
        self._hand_on(exchanges)

    def _is_due(self, act: Act[ToolCall], start_ns: int) -> bool:
        """With a coarse clock, a quick tool and the next model call start at the same time."""
        return act.span.start_ns == start_ns and bool(self._unrun.get(act.reading.name or ""))

    def _add_requests(self, message: Message, exchange: Exchange, skipped: int = 0) -> None:
        self._known.add(message)
        self._asked_in[message] = []
        for request in message.requests[skipped:]:
            use = ToolUse(request.name, request.arguments, request.call_id, exchange)
            self._asked_in[message].append(use)
            self._unrun.setdefault(use.name, []).append(use)
            self._waiting.setdefault(exchange.thread, []).append(use)
            self._add(use)

    def _add(self, use: ToolUse) -> None:
        self.uses.append(use)
        if use.call_id:
            self._by_id.setdefault(use.call_id, []).append(use)

    def _recover_requests(self, exchange: Exchange) -> None:
        """A call whose output was not recorded still shows in the next request's history."""
        previous = exchange.previous
        if previous is None:
            self._read_history(exchange.added)
        elif previous.output is None:
            for message in exchange.added:
                new = [r for r in message.requests if r.call_id not in self._by_id]
                if new and message not in self._known:
                    self._add_requests(message, previous)
        else:
            self._add_missed_requests(exchange.added, previous)

    def _add_missed_requests(self, added: tuple[Message, ...], previous: Exchange) -> None:
        """Some recorders keep only the first of an output's parallel requests."""
        recorded = previous.output.requests if previous.output else ()
        if not recorded or previous.output in added:
            return
        fuller = next((message for message in added if message.requests[:1] == recorded[:1]), None)
        if fuller and previous.output and len(fuller.requests) > len(recorded):
            kept = self._asked_in[previous.output]
            self._add_requests(fuller, previous, len(recorded))
            self._asked_in[fuller][:0] = kept

    def _read_history(self, messages: tuple[Message, ...]) -> None:
        asked: dict[str | None, ToolRequest] = {}
        for message in messages:
            if message.requests and message in self._known:  # another agent of this run asked
                asked.clear()
            else:
                asked.update((request.call_id, request) for request in message.requests)
            request = asked.get(message.call_id) if message.role == "tool" else None
            if request and request.call_id not in self._by_id and message not in self._known:
                self._known.add(message)
                self.earlier.append(ToolUse(request.name, request.arguments, request.call_id, message=message))

    def _add_span(self, act: Act[ToolCall]) -> None:
        call = act.reading
        raw, said = (None, {}) if call.result is None else unwrap_result(call.result)
        name, arguments = call.name or "", unwrap_arguments(call.arguments)
        call_id = call.call_id or as_text(said.get("tool_call_id")) or None
        use = self._request_for(name, arguments, call_id)
        if use is None:
            use = ToolUse(name, arguments, call_id)
            self._unrequested.setdefault(act.setting.tool_row, []).append(use)
            self._add(use)
        else:
            self._unrun[use.name].remove(use)
            if isinstance(arguments, dict) and arguments:
                use.arguments = arguments
        error = span_error(act.span)
        use.act, use.raw = act, raw
        use.error = error if error is not None else "" if said.get("status") == "error" else call.error

    def _request_for(self, name: str, arguments: Json, call_id: str | None) -> ToolUse | None:
        if same_id := [use for use in self._by_id.get(call_id or "", [])[-8:] if use.act is None]:
            return _oldest_of_latest([use for use in same_id if use.name == name] or same_id)
        unrun = self._unrun.get(name, [])
        if len(unrun) > 2 * _REQUESTS_TRIED:  # parallel calls start from the front; stale requests pile up there too
            unrun = unrun[:_REQUESTS_TRIED] + unrun[-_REQUESTS_TRIED:]
        unrun = [use for use in unrun if not (call_id and use.call_id)]
        alike = [use for use in unrun if _same_arguments(use.arguments, arguments)]
        candidates = alike or [use for use in unrun if use.injected_in is None]
        return _oldest_of_latest(candidates) if candidates else None

    def _take_results(self, exchange: Exchange) -> None:
        waiting = self._waiting.pop(exchange.thread, [])
        unnamed = self._deliver_by_request(exchange)
        unrequested = self._unrequested.pop(exchange.act.setting.tool_row, [])
        if not waiting and exchange.previous and len(unnamed) == len(unrequested):
            waiting, unrequested = unrequested, []
        if not (waiting := [use for use in waiting if use.message is None]) and not unrequested:
            return
        _deliver_by_order(waiting, unnamed, exchange)
        for use in waiting:
            if use.message is None and use.call_id and exchange.removed:  # an equal message may have just left
                found = next((m for m in reversed(exchange.context) if m.call_id == use.call_id), None)
                if found:
                    _deliver(use, found, exchange)
        for use in [*waiting, *unrequested]:
            _deliver_by_content(use, exchange)

    def _deliver_by_request(self, exchange: Exchange) -> list[Message]:
        """Returns the results that do not say which request they answer."""
        unnamed: list[Message] = []
        elsewhere: list[ToolUse] = []  # what another agent asked for, in a history that this one has taken over
        for message in exchange.added:
            if message.requests:
                uses = self._asked_in.get(message, [])
                elsewhere = [use for use in uses if use.requested_by and use.requested_by.thread != exchange.thread]
            if message.role != "tool":
                continue
            if same_id := [use for use in self._by_id.get(message.call_id or "", [])[-8:] if use.message is None]:
                _deliver(_oldest_of_latest(same_id), message, exchange)
            elif elsewhere and message.call_id is None:
                if (use := elsewhere.pop(0)).message is None:
                    _deliver(use, message, exchange)
            elif message.call_id not in self._by_id and message not in self._known:
                unnamed.append(message)
        return unnamed

    def _hand_on(self, exchanges: list[Exchange]) -> None:
        """The result of an agent's last call may be pasted into the next agent's prompt."""
        following = dict(pairwise(exchanges)) if self._waiting else {}
        for use in (use for uses in self._waiting.values() for use in uses):
            if use.requested_by in following and len(use.raw or "") >= _TELLING_LENGTH:
                _deliver_by_content(use, following[use.requested_by])


def _oldest_of_latest(uses: list[ToolUse]) -> ToolUse:
    """Ids and arguments get reused, so the nearest model call wins; within it, the first request."""
    return uses[0] if len(uses) == 1 else next(use for use in uses if use.requested_by is uses[-1].requested_by)


def _same_arguments(requested: Json, recorded: Json) -> bool:
    if requested == recorded:
        return True
    values = list(as_dict(requested).values())
    if isinstance(recorded, dict):  # the tool's defaults may have been filled in
        return bool(values) and all(recorded.get(key) == value for key, value in as_dict(requested).items())
    return values == recorded or (len(values) == 1 and as_text(values[0]) == as_text(recorded))


def _deliver(use: ToolUse, message: Message, exchange: Exchange) -> None:
    use.message, use.injected_in = message, exchange


def _deliver_by_order(waiting: list[ToolUse], messages: list[Message], exchange: Exchange) -> None:
    if len(messages) == 1 and messages[0].tool_name is None and messages[0].call_id is None:
        for use in waiting:  # one message holds them all
            _deliver(use, messages[0], exchange)
        return
    left = dict.fromkeys(waiting)
    for message in messages:
        named = [use for use in islice(left, _REQUESTS_TRIED) if message.tool_name in (None, use.name)]
        if named:
            use = next((use for use in named if use.raw == message.text), named[0])
            _deliver(use, message, exchange)
            del left[use]


def _deliver_by_content(use: ToolUse, exchange: Exchange) -> None:
    """Agents that call tools in prose paste the result into an ordinary message."""
    if use.message is not None or use.raw is None or len(use.raw) < 2:
        return
    own = exchange.previous.output if exchange.previous else None
    for message in reversed(exchange.added[-_MESSAGES_SEARCHED:]):
        if message is not own and (message.call_id is None or use.call_id is None) and is_inside(use.raw, message.text):
            _deliver(use, message, exchange)
            return
