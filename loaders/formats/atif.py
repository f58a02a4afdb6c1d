"""The Agent Trajectory Interchange Format: one document, with a step for each message or model call."""

from collections.abc import Iterator

from ..conventions import agentsight
from ..spans import Span
from ..values import Json, as_dict, as_list, as_text, encode, first, text_of
from .format import self_contained_format
from .iso_time import read_iso_time
from .session import Attributes, Session, digest

type Fields = dict[str, Json]

_METRICS = {
    "prompt_tokens": "gen_ai.usage.input_tokens",
    "completion_tokens": "gen_ai.usage.output_tokens",
    "cached_tokens": "gen_ai.usage.cache_read.input_tokens",
    "cost_usd": "gen_ai.usage.cost",
}


def _recognises(document: Fields) -> bool:
    if "schema_version" in document:
        return as_text(document["schema_version"]).startswith("ATIF")
    return "agent" in document and any("step_id" in as_dict(step) for step in as_list(document.get("steps"))[:1])


def _read(document: Fields) -> Iterator[Span]:
    if not as_list(document.get("steps")):
        raise ValueError("the trajectory has no steps")
    # Trajectories may share a session id, so their content tells them apart.
    run_id = text_of(document, "trajectory_id") or "-".join(
        filter(None, (text_of(document, "session_id"), digest(encode(document["steps"], sort_keys=True))))
    )
    waiting: list[tuple[Fields, str, int | None]] = [(document, run_id, None)]
    for trajectory, key, started in waiting:
        agent = as_dict(trajectory.get("agent"))
        resource: Attributes = {"service.name": agent.get("name"), "service.version": agent.get("version")}
        session = Session(run_id, key, as_text(agent.get("name")), resource)
        session.about_turns["gen_ai.tool.definitions"] = agent.get("tool_definitions")
        if trajectory is document:
            session.about_turns["gen_ai.conversation.id"] = document.get("session_id")
        else:
            session.about_turns[agentsight.DELEGATE] = [key]
            session.at(started)
        called_at: dict[str, int] = {}
        for step in map(as_dict, as_list(trajectory.get("steps"))):
            session.at(read_iso_time(step.get("timestamp")))
            called_at.update((as_text(mark), session.now) for result in _results(step) for mark in _subagents(result))
            _take(session, step, agent)
        session.at_rest = True  # a trajectory is written when it is over
        yield from session.flush()
        for place, subagent in enumerate(map(as_dict, as_list(trajectory.get("subagent_trajectories")))):
            its_key = text_of(subagent, "trajectory_id") or f"{key} {place}"
            has_times = any("timestamp" in as_dict(step) for step in as_list(subagent.get("steps")))
            waiting.append((subagent, its_key, None if has_times else called_at.get(its_key)))
    for step in (as_dict(step) for trajectory, _, _ in waiting for step in as_list(trajectory.get("steps"))):
        if step.get("source") not in ("system", "user", "agent"):
            raise ValueError(f"the source of step {as_text(step.get('step_id'))[:20]} is not system, user or agent")


def _take(session: Session, step: Fields, agent: Fields) -> None:
    step = _with_reply(step)
    source, message = step.get("source"), step.get("message")
    change = as_dict(as_dict(step.get("extra")).get("context_management"))
    if change.get("boundary") == "replace":
        session.compact([], "a summary replaced the history")
    elif change:
        session.harness_acted("compaction", as_text(message)[:200])
    if step.get("is_copied_context"):
        _inherit(session, step)
        return
    if source == "agent" and step.get("llm_call_count") != 0:
        _call(session, step, agent)
    elif source == "user" and message:
        session.user(message)
    elif message:
        session.note(message)
    elif source == "user":  # something was said, and not kept
        session.about_next_call[agentsight.PARTIAL] = True
    _run_tools(session, step, asked=source == "agent" and step.get("llm_call_count") != 0)


def _with_reply(step: Fields) -> Fields:
    """OpenHands gives its last word by calling `finish`."""
    calls = [as_dict(call) for call in as_list(step.get("tool_calls"))]
    if len(calls) != 1 or calls[0].get("function_name") != "finish" or _results(step):
        return step
    reply = as_dict(calls[0].get("arguments")).get("message")
    thought = step.get("reasoning_content") or step.get("message")
    return step | {"message": reply, "reasoning_content": thought, "tool_calls": []} if reply else step


def _call(session: Session, step: Fields, agent: Fields) -> None:
    metrics = as_dict(step.get("metrics"))
    attributes: Attributes = {name: metrics[key] for key, name in _METRICS.items() if key in metrics}
    attributes["gen_ai.request.model"] = step.get("model_name") or agent.get("model_name")
    attributes["gen_ai.request.reasoning.level"] = step.get("reasoning_effort")
    if step.get("llm_call_count") not in (None, 1) or (_results(step) and not step.get("tool_calls")):
        attributes[agentsight.PARTIAL] = True  # the step sums up several exchanges
    session.start_call("", attributes)
    if reasoning := step.get("reasoning_content"):
        session.write({"type": "reasoning", "content": reasoning})
    message = step.get("message")
    parts: list[Json] = message if isinstance(message, list) else [{"type": "text", "content": message}]
    for part in parts:
        session.write(part)


def _run_tools(session: Session, step: Fields, *, asked: bool) -> None:
    calls = [as_dict(call) for call in as_list(step.get("tool_calls"))]
    ids = [as_text(call.get("tool_call_id")) for call in calls]
    start = session.request if asked else session.start_tool
    for call_id, call in zip(ids, calls, strict=True):
        start(as_text(call.get("function_name")), call_id, call.get("arguments"))
    results = _results(step)
    named = {as_text(result.get("source_call_id")) for result in results}
    unanswered = [call_id for call_id in ids if call_id not in named]
    unnamed = sum(as_text(result.get("source_call_id")) not in ids for result in results)
    session.at(None)
    for result in results:
        call_id, content = as_text(result.get("source_call_id")), result.get("content") or ""
        if call_id not in ids and not unanswered:
            session.note(content)
            continue
        if call_id not in ids:  # by order; one result for several calls, such as a terminal's screen, is the last's
            call_id = unanswered.pop(0 if unnamed > 1 else -1)
        marks = _subagents(result)
        session.result(call_id, content, {agentsight.DELEGATES: marks} if marks else {})
    for call_id in unanswered:
        session.end_tool(call_id, {})
    session.at_rest = asked and not calls


def _inherit(session: Session, step: Fields) -> None:
    calls: list[Json] = [
        {"id": call.get("tool_call_id"), "name": call.get("function_name"), "arguments": call.get("arguments")}
        for call in map(as_dict, as_list(step.get("tool_calls")))
    ]
    session.inherit({"role": step.get("source"), "content": step.get("message"), "tool_calls": calls})
    for result in _results(step):
        session.inherit({"role": "tool", "id": result.get("source_call_id"), "content": result.get("content")})


def _results(step: Fields) -> list[Fields]:
    return [as_dict(result) for result in as_list(as_dict(step.get("observation")).get("results"))]


def _subagents(result: Fields) -> list[Json]:
    return [
        first(as_dict(ref), "trajectory_id", "session_id") for ref in as_list(result.get("subagent_trajectory_ref"))
    ]


FORMAT = self_contained_format("ATIF", _recognises, _read)
