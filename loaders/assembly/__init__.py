"""Spans to a run: the tree, then who said what to whom, then the timeline."""

from collections.abc import Iterable

from msgspec.structs import replace

from ..conventions import run_details
from ..conventions.agentsight import DELEGATE
from ..conventions.hints import CONVERSATION_KEYS
from ..conventions.readings import ModelCall
from ..runs import Node, Run, Status
from ..spans import Record, Span
from ..values import text_of
from .activity import Act, Activity
from .gaps import find_gaps, value_limit
from .outline import Outline
from .threads import Exchange, thread_calls
from .timeline import Timeline, earlier_call
from .tool_uses import ToolUses
from .tree import arrange, distinct_spans
from .turns import find_turns

_ENTRY_KINDS = (2, 5)  # server and consumer


def assemble(run_id: str, records: Iterable[Record], *, source: str, following: bool = False) -> Run:
    """Records may come in any order, and may repeat."""
    by_id = distinct_spans(records)
    rows, placeholder, in_cycles = arrange(by_id)
    spans = [span for span, _, _ in rows if span is not placeholder]
    end_ns = max([max(span.start_ns, span.end_ns or 0) for span in spans], default=0)
    activity = Activity(rows)
    limit, cut_spans = value_limit([act.span for act in (*activity.models, *activity.tools)]) or (None, set[str]())
    exchanges = _exchanges(activity, limit, end_ns)
    tools = ToolUses(exchanges, activity.tools)
    outline = Outline(rows, activity)
    turns = find_turns(exchanges, tools.uses, outline.returned)
    turns.own_words = outline.own_words(turns)
    steps = Timeline(activity, exchanges, tools.uses, turns, limit).steps()
    for exchange in exchanges:
        exchange.next = None  # with no cycle left, a run's spans are freed at once and not by the collector
    resource = spans[0].resource if spans else {}
    service = text_of(resource, "service.name")
    return Run(
        id=run_id,
        source=source,
        name=outline.name(steps, service),
        status=_status(by_id, following),
        start_ns=min([span.start_ns for span in spans if span.start_ns], default=0),
        end_ns=end_ns,
        tree=tuple(
            Node(span, depth, parent, "placeholder" if span is placeholder else role, span.span_id in in_cycles)
            for (span, depth, parent), role in zip(rows, activity.roles, strict=True)
        ),
        steps=steps,
        earlier_calls=tuple(earlier_call(use, exchanges[0].act.span.span_id) for use in tools.earlier),
        answer=outline.answer(steps),
        conversation_id=run_details.first_recorded(spans, CONVERSATION_KEYS),
        user_id=run_details.first_recorded(spans, run_details.USER_KEYS),
        service=service,
        version=text_of(resource, "service.version"),
        harness=run_details.harness_configuration(spans),
        gaps=tuple(find_gaps(exchanges, tools.uses, cut_spans)),
        evaluations=tuple(run_details.evaluations(spans)),
    )


def _exchanges(activity: Activity, limit: int | None, end_ns: int) -> list[Exchange]:
    for act in activity.models if limit else ():
        request = act.reading.request
        if request and any(len(message.text) == limit for message in request.messages):
            act.reading.request = replace(request, whole=False)
    unsent = {
        Act(
            agent.row,
            replace(agent.span, start_ns=agent.span.end_ns or end_ns, failed=False),
            ModelCall(request=agent.reading.unanswered, continues=True, logged=True),
            agent.setting,
        )
        for agent in activity.agents
        if agent.reading.unanswered
    }
    if not unsent:
        return thread_calls(activity.models)
    calls = sorted([*activity.models, *unsent], key=lambda act: (act.span.start_ns, act in unsent, act.row))
    exchanges = thread_calls(calls)
    for exchange in exchanges:
        exchange.sent = exchange.act not in unsent
    return exchanges


def _status(spans: dict[str, Span], following: bool) -> Status:
    """A request that came from another service is over when its entry span is, though the root is elsewhere."""
    tops = [span for span in spans.values() if span.parent_id not in spans]
    tops = [span for span in tops if DELEGATE not in span.attributes] or tops
    roots = [span for span in tops if span.parent_id is None] or [span for span in tops if span.kind in _ENTRY_KINDS]
    if roots and all(span.end_ns is not None for span in roots):
        return "complete"
    return "running" if following else "incomplete"
