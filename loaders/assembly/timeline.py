"""Putting a run's model calls, tool uses, retrievals and harness acts in order, as steps."""

from collections.abc import Iterator
from operator import attrgetter
from typing import TypedDict

from msgspec import Struct

from ..conventions.readings import HarnessAct, Retrieval
from ..conventions.run_details import span_error
from ..delivery import compare
from ..messages import Message
from ..spans import Span
from ..steps import Delivery, HarnessStep, ModelStep, RetrievalStep, Step, ToolStep, Usage, UserStep
from .activity import Act, Activity
from .catalog import Catalog
from .harness_acts import Intervention, before_call, override
from .threads import Exchange
from .tool_uses import ToolUse
from .turns import Turns

_BEFORE, _CALL, _AFTER = range(3)

# A start time, then what breaks ties: the model call that an entry goes with, and its side of that call.
type _Order = tuple[int, float, int]


class _Place(TypedDict):
    index: int
    span_id: str
    start_ns: int
    end_ns: int | None
    agent: str
    thread: int
    invocation: int


class _Entry(Struct):
    order: _Order
    subject: Exchange | ToolUse | Message | Intervention | Act[Retrieval] | Act[HarnessAct]
    span: Span
    exchange: Exchange | None  # the model call whose thread it belongs to


class Timeline:
    def __init__(
        self, activity: Activity, exchanges: list[Exchange], uses: list[ToolUse], turns: Turns, limit: int | None
    ) -> None:
        self._catalog = Catalog(activity.tools)
        self._activity, self._exchanges, self._uses, self._turns, self._limit = activity, exchanges, uses, turns, limit
        self._rank = {exchange: rank for rank, exchange in enumerate(exchanges)}
        self._invocation: dict[Exchange | None, int] = {None: 0}
        count = 0
        for exchange in exchanges:
            previous = exchange.previous
            if previous and exchange not in turns.said and _same_agent_span(previous, exchange):
                self._invocation[exchange] = self._invocation[previous]
            else:
                self._invocation[exchange], count = count, count + 1

    def steps(self) -> tuple[Step, ...]:
        entries = sorted(self._entries(), key=attrgetter("order"))
        indexes = {entry.subject: index for index, entry in enumerate(entries) if isinstance(entry.subject, Exchange)}
        steps: list[Step] = []
        latest = self._exchanges[0] if self._exchanges else None
        for entry in entries:
            latest = entry.exchange or latest
            steps.append(self._step(entry, self._place(len(steps), entry.span, latest), indexes))
        return tuple(steps)

    def _entries(self) -> Iterator[_Entry]:
        for exchange in self._exchanges:
            span = exchange.act.span
            for subject in (*before_call(exchange), *self._turns.said.get(exchange, ())):
                yield _Entry(self._beside(exchange, _BEFORE), subject, span, exchange)
            if exchange.sent:
                yield _Entry(self._beside(exchange, _CALL), exchange, span, exchange)
        for use in self._uses:
            yield self._tool_entry(use)
        for act in (*self._activity.retrievals, *self._activity.harness):
            yield _Entry((act.span.start_ns, -1, _CALL), act, act.span, None)
        last = next((exchange for exchange in reversed(self._exchanges) if exchange in self._turns.replies), None)
        if last and (changed := override(last, self._activity.agents)):
            span, intervention = changed
            yield _Entry(
                (max(span.end_ns or 0, last.act.span.start_ns), len(self._rank), _AFTER), intervention, span, last
            )

    def _beside(self, exchange: Exchange, side: int) -> _Order:
        return exchange.act.span.start_ns, self._rank[exchange], side

    def _tool_entry(self, use: ToolUse) -> _Entry:
        """Clocks are coarse and can disagree, so a call is kept between its request and its result."""
        asker = use.requested_by
        if use.act is None:
            assert asker is not None
            return _Entry(self._beside(asker, _AFTER), use, asker.act.span, asker)
        order: _Order = (use.act.span.start_ns, -1, _CALL)
        if use.injected_in:
            order = min(order, (use.injected_in.act.span.start_ns, self._rank[use.injected_in] - 0.5, _CALL))
        if asker:
            order = max(order, self._beside(asker, _AFTER))
        return _Entry(order, use, use.act.span, asker or use.injected_in)

    def _place(self, index: int, span: Span, exchange: Exchange | None) -> _Place:
        return {
            "index": index,
            "span_id": span.span_id,
            "start_ns": span.start_ns,
            "end_ns": span.end_ns,
            "agent": (exchange.act.reading.agent or exchange.act.setting.agent) if exchange else "",
            "thread": exchange.thread if exchange else 0,
            "invocation": self._invocation[exchange],
        }

    def _step(self, entry: _Entry, place: _Place, indexes: dict[Exchange, int]) -> Step:
        subject = entry.subject
        if isinstance(subject, Exchange):
            return _model_step(subject, place, subject in self._turns.replies, self._catalog)
        if isinstance(subject, ToolUse):
            return _tool_step(subject, place, indexes, self._limit)
        if isinstance(subject, Message):
            place["end_ns"] = place["start_ns"]
            return UserStep(**place, text=self._turns.own_words.get(subject, subject.text))
        if isinstance(subject, Intervention):
            place["start_ns"] = place["end_ns"] = entry.order[0]
            return HarnessStep(
                **place, name=subject.action, detail=subject.detail, before=subject.before, after=subject.after
            )
        reading = subject.reading
        if isinstance(reading, HarnessAct):
            return HarnessStep(**place, name=reading.action or "override", detail=reading.detail or "")
        documents, error = reading.documents or (), span_error(entry.span)
        return RetrievalStep(**place, name=entry.span.name, query=reading.query, documents=documents, error=error)


def _same_agent_span(one: Exchange, other: Exchange) -> bool:
    return one.act.setting.agent_row == other.act.setting.agent_row


def _model_step(exchange: Exchange, place: _Place, is_reply: bool, catalog: Catalog) -> ModelStep:
    call, output, agent = exchange.act.reading, exchange.output, exchange.act.setting.tools_from
    text = output.text if output and output.text.strip() and not output.requests else None
    asks = output is not None and bool(output.requests)
    return ModelStep(
        **place,
        name=call.model or call.snapshot or "",
        snapshot=call.snapshot,
        provider=call.provider,
        sampling=call.sampling,
        tools=catalog.complete(agent.tools if call.tools is None and agent else call.tools),
        system_prompt="\n".join([message.text for message in exchange.system]) or None,
        context=exchange.context,
        context_is_whole=exchange.whole,
        added=exchange.added,
        removed=exchange.removed,
        output=output,
        reply=text if is_reply else None,
        handoff=None if is_reply else text,
        finish="tool_call" if asks and call.finish in (None, "stop") else call.finish or "unknown",
        usage=call.usage or Usage(),
        recorded_cost=call.cost,
        context_window=call.context_window,
        error=span_error(exchange.act.span),
    )


def _tool_step(use: ToolUse, place: _Place, indexes: dict[Exchange, int], limit: int | None) -> ToolStep:
    if use.act is None:  # it ran, if at all, between the two model calls
        place["start_ns"] = place["end_ns"] or place["start_ns"]
        place["end_ns"] = max(use.injected_in.act.span.start_ns, place["start_ns"]) if use.injected_in else None
    injected = use.message.text if use.message else use.act.reading.injected if use.act else None
    return ToolStep(
        **place,
        name=use.name,
        arguments=use.arguments,
        call_id=use.call_id,
        raw=use.raw,
        injected=injected,
        delivery=_delivery(use, injected, limit),
        error=_error(use),
        has_span=use.act is not None,
        requested_at=indexes.get(use.requested_by) if use.requested_by else None,
        injected_at=indexes.get(use.injected_in) if use.injected_in else None,
    )


def earlier_call(use: ToolUse, span_id: str) -> ToolStep:
    place = _Place(index=-1, span_id=span_id, start_ns=0, end_ns=0, agent="", thread=0, invocation=-1)
    return _tool_step(use, place, {}, None)


def _error(use: ToolUse) -> str | None:
    return use.message.text[:300] if use.error is None and use.message and use.message.failed else use.error


def _delivery(use: ToolUse, injected: str | None, limit: int | None) -> Delivery:
    if injected is None:
        following = use.requested_by.next if use.requested_by else None
        ended = use.act.span.end_ns if use.act else None
        while following and ended is not None and following.whole and following.act.span.start_ns < ended - 1_000_000:
            following = following.next
        if use.raw is None and use.requested_by and use.requested_by.act.reading.logged:
            return "unknown"
        return "never" if ended is not None and following and following.whole and following.sent else "unknown"
    if use.act and use.act.reading.cut:
        return "cut"
    if use.raw is None:
        return "unknown"
    delivery = compare(use.raw, injected)
    if delivery in ("cut", "changed") and limit and (len(injected) == limit or _hit_limit(use, limit)):
        return "unknown"
    return delivery


def _hit_limit(use: ToolUse, limit: int) -> bool:
    return use.act is not None and isinstance(use.act.reading.result, str) and len(use.act.reading.result) == limit
