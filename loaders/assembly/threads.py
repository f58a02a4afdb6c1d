"""Which model calls share a context, and what entered and left it from one call to the next."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from ..conventions.readings import ModelCall
from ..delivery import shared_start
from ..messages import History, Message
from .activity import Act

_THREADS_TRIED = 16  # of one agent, the latest first


class Exchange(Struct, eq=False):
    """A model call in its thread."""

    act: Act[ModelCall]
    thread: int
    previous: Exchange | None
    context: Sequence[Message]
    whole: bool
    added: tuple[Message, ...]
    removed: tuple[Message, ...]
    system: tuple[Message, ...]
    output: Message | None
    sent: bool = True  # False for the messages that a log ends on, which no call answered
    next: Exchange | None = None

    @property
    def is_nested(self) -> bool:
        return self.act.setting.tool_row is not None


class _Thread:
    def __init__(self, number: int) -> None:
        self.number = number
        self.last: Exchange | None = None
        self.by_span: dict[str, Exchange] = {}
        self.seen: set[Message] = set()
        self.history: list[Message] | None = None  # kept while calls only add to it

    def add(self, act: Act[ModelCall]) -> Exchange:
        call, last = act.reading, self.last
        request = call.request
        messages, whole = (request.messages, request.whole) if request else ([], False)
        if call.continues or (last and _only_answers(last, messages)):
            exchange = self._continue(act, messages, whole)
        else:
            self.history = None
            added, removed = self._changes(messages, whole)
            exchange = Exchange(act, self.number, last, messages, whole, added, removed, _system(messages), call.output)
        self.seen.update(exchange.added)
        if last:
            last.next = exchange
        self.last = self.by_span[act.span.span_id] = exchange
        return exchange

    def _continue(self, act: Act[ModelCall], messages: list[Message], whole: bool) -> Exchange:
        last = base = self.last
        system = last.system if last else _system(messages)
        added = [message for message in messages if message.role != "system" or message not in self.seen]
        if act.reading.resumes is not None:  # the user went back, and what came after is gone
            base = self.by_span.get(act.reading.resumes)
            self.history = None if base else list(system if last else ())
            added[:0] = [message for message in base.next.added if message.role == "tool"] if base and base.next else []
        if self.history is None:
            self.history = list(base.context) if base else []
        if base and base.output:
            added.insert(0, base.output)
        self.history += added
        # In a log, a call that follows another at once has nothing new.
        whole = (whole or bool(act.reading.logged and not act.reading.request and not act.reading.partial)) and bool(
            last and last.whole
        )
        return Exchange(
            act, self.number, last, History(self.history), whole, tuple(added), (), system, act.reading.output
        )

    def _changes(self, messages: list[Message], whole: bool) -> tuple[tuple[Message, ...], tuple[Message, ...]]:
        if self.last is None:
            return tuple(messages), ()
        if not (whole and self.last.whole):
            return tuple(message for message in messages if message not in self.seen), ()
        before = self.last.context
        if messages[: len(before)] == (before if isinstance(before, list) else list(before)):
            return tuple(messages[len(before) :]), ()
        return tuple(reversed(_without(messages[::-1], before))), tuple(_without(before, messages))


def _only_answers(last: Exchange, messages: list[Message]) -> bool:
    """No API takes a result without its request, so the provider holds the history."""
    for message in messages:
        if message.role == "tool" and message.call_id is not None and last.output:
            return any(request.call_id == message.call_id for request in last.output.requests)
        if message.role != "system":
            break
    return False


def _without(messages: Sequence[Message], others: Sequence[Message]) -> list[Message]:
    surplus = Counter(messages) - Counter(others)
    left: list[Message] = []
    for message in messages:
        if surplus[message] > 0:
            surplus[message] -= 1
            left.append(message)
    return left


def _system(messages: list[Message]) -> tuple[Message, ...]:
    for place, message in enumerate(messages):
        if message.role != "system":
            return tuple(messages[:place])
    return tuple(messages)


def thread_calls(calls: list[Act[ModelCall]]) -> list[Exchange]:
    threads: dict[tuple[int | None, str], list[_Thread]] = {}
    exchanges: list[Exchange] = []
    latest: dict[int | None, Exchange] = {}  # by the tool call that it ran in
    count = 0
    for act in calls:
        its_agents = threads.setdefault((act.setting.tool_row, _agent_of(act)), [])
        thread = _thread_of(act, its_agents[: -_THREADS_TRIED - 1 : -1], latest.get(act.setting.tool_row))
        if thread is None:
            thread = _Thread(count)
            count += 1
        elif its_agents[-1] is not thread:
            its_agents.remove(thread)
        if not its_agents or its_agents[-1] is not thread:
            its_agents.append(thread)
        exchanges.append(thread.add(act))
        latest[act.setting.tool_row] = exchanges[-1]
    return exchanges


def _thread_of(act: Act[ModelCall], candidates: list[_Thread], latest: Exchange | None) -> _Thread | None:
    request = act.reading.request
    if not candidates:
        return None
    if act.reading.continues or act.reading.logged or request is None:
        if len(candidates) == 1:
            return candidates[0]
        return next((t for t in candidates if t.last and t.last.act.setting == act.setting), candidates[0])
    for thread in candidates:
        if thread.last and _carries_on(thread.last, act, request.messages):
            return thread
    for thread in candidates:
        if (last := thread.last) and _starts_again(last, act, request.messages):
            # An agent that is called again after another has worked starts afresh, unless it has kept some history.
            interrupted = latest is not None and _agent_of(latest.act) != _agent_of(act)
            if not interrupted or any(m.role == "assistant" and m in thread.seen for m in request.messages):
                return thread
    return None if request.whole and candidates[0].last and candidates[0].last.whole else candidates[0]


def _agent_of(act: Act[ModelCall]) -> str:
    return act.reading.agent or act.setting.agent


def _carries_on(last: Exchange, act: Act[ModelCall], messages: list[Message]) -> bool:
    """The request holds the thread's last output or, after a failed call, its last input."""
    link = last.output or (last.context[-1] if last.context else None)
    if link is None or link not in reversed(messages):
        requested = {request.call_id for request in link.requests if request.call_id} if link else set[str]()
        if not any(message.call_id in requested for message in messages[-len(requested) :]):
            return False
    system = _system(messages)
    if system == last.system or not system or not last.system:
        return True
    # Another agent can take over the same history. A prompt that only moves a little is the same agent's.
    before, after = last.system[0].text, system[0].text
    same_tools = bool(act.reading.tools) and act.reading.tools == last.act.reading.tools
    return same_tools or shared_start(before, after) > 0.8 * min(len(before), len(after))


def _starts_again(last: Exchange, act: Act[ModelCall], messages: list[Message]) -> bool:
    """The same instructions after the last call ended, with the history rewritten or gone."""
    ended = last.act.span.end_ns
    if _system(messages) != last.system or ended is None or ended > act.span.start_ns + 1_000_000:
        return False
    if last.output is None or last.output.requests or not set(last.context).isdisjoint(messages[len(last.system) :]):
        return True
    if act.reading.tools or any(message.role == "tool" for message in last.context):
        return True
    # One agent's separate prompts with no tools, such as a summary for each document, share nothing.
    return act.setting.agent_row is None or act.setting.agent_row != last.act.setting.agent_row
