"""Spans to a run: the tree, then who said what to whom, then the timeline."""

from collections.abc import Iterable
from functools import cache

from msgspec.structs import replace

from ..conventions import ends, run_details
from ..conventions.agentsight import DELEGATE
from ..conventions.hints import CONVERSATION_KEYS
from ..conventions.readings import ModelCall
from ..payloads import opens_a_container
from ..runs import Node, Run, Status
from ..spans import Record, Span
from ..steps import ModelStep, Step
from ..values import text_of
from .activity import Act, Activity
from .gaps import find_gaps, value_limit
from .threads import Exchange, thread_calls
from .timeline import Timeline, earlier_call
from .tool_uses import ToolUses
from .tree import Row, arrange, distinct_spans
from .turns import Turns, find_turns

_ENTRY_KINDS = (2, 5)  # server and consumer
_WRAPPERS = 3
_PLAIN_QUESTION = 120  # characters; a template adds more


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
    turns = find_turns(exchanges, tools.uses, cache(lambda: _returned(rows, activity)))
    _find_own_words(turns, rows)
    steps = Timeline(activity, exchanges, tools.uses, turns, limit).steps()
    resource = spans[0].resource if spans else {}
    service = text_of(resource, "service.name")
    return Run(
        id=run_id,
        source=source,
        name=_name(steps, spans, service, activity),
        status=_status(by_id, following),
        start_ns=min([span.start_ns for span in spans if span.start_ns], default=0),
        end_ns=end_ns,
        tree=tuple(
            Node(span, depth, parent, "placeholder" if span is placeholder else role, span.span_id in in_cycles)
            for (span, depth, parent), role in zip(rows, activity.roles, strict=True)
        ),
        steps=steps,
        earlier_calls=tuple(earlier_call(use, exchanges[0].act.span.span_id) for use in tools.earlier),
        answer=_answer(steps, rows, activity),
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


def _name(steps: tuple[Step, ...], spans: list[Span], service: str | None, activity: Activity) -> str:
    """The agent's name or, where several work side by side, that of what they are part of."""
    outer = [act for act in activity.models if act.setting.tool_row is None]
    if len({act.reading.agent or act.setting.agent for act in outer}) > 1:
        whole = activity.agents[0].reading.name if activity.agents else None
        agent = whole or (spans[0].name if outer[0].reading.agent and spans[0] is not outer[0].span else None)
    else:
        agent = next((act.reading.agent or act.setting.agent for act in outer), None)
    agent = agent or next((step.agent for step in steps if step.agent), None)
    known_service = None if service is None or service.startswith("unknown_service") else service
    idle = next((act.reading.name for act in activity.agents), None)
    return agent or (known_service if steps else None) or idle or (spans[0].name if spans else "")


def _outermost(rows: list[Row]) -> list[Span]:
    """The root, and what it does nothing but wrap."""
    return [span for place, (span, depth, _) in enumerate(rows[:_WRAPPERS]) if depth == place]


def _find_own_words(turns: Turns, rows: list[Row]) -> None:
    """The first prompt may be a template around the question that the application was given."""
    prompt = next(iter(turns.said.values()))[-1] if turns.said else None
    if prompt and len(prompt.text) > _PLAIN_QUESTION:
        question = next(filter(None, map(ends.question, _outermost(rows))), None)
        if question and question.strip() in prompt.text:
            turns.own_words = {prompt: question.strip()}


def _returned(rows: list[Row], activity: Activity) -> str | None:
    outputs = [act.reading.output for act in activity.agents if act.setting.tool_row is None]
    if outputs and outputs[0] and not opens_a_container(outputs[0]):
        return outputs[0]
    outermost = [span for span, role in zip(_outermost(rows), activity.roles, strict=False) if role != "model"]
    return next(filter(None, (ends.answer(span, activity.chat) for span in outermost)), None)


def _answer(steps: tuple[Step, ...], rows: list[Row], activity: Activity) -> str | None:
    calls = [step for step in steps if isinstance(step, ModelStep)]
    if not calls or calls[-1].output is None:  # the last reply may survive on an outer span
        outputs = [act.reading.output for act in activity.agents if act.setting.tool_row is None]
        if plain := [output for output in outputs if output and not opens_a_container(output)]:
            return plain[-1]
        if calls and calls[-1].error is None and (given := _last_returned(rows, activity)):
            return given
    return next((step.reply for step in reversed(calls) if step.reply is not None), None)


def _last_returned(rows: list[Row], activity: Activity) -> str | None:
    """What the outermost span around the last model call handed back."""
    around: list[Span] = []
    parent = rows[activity.models[-1].row][2]
    while parent is not None:
        around.append(rows[parent][0])
        parent = rows[parent][2]
    return next(filter(None, (ends.answer(span, activity.chat) for span in around[::-1][:_WRAPPERS])), None)
