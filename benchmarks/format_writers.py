"""Writes recorded runs as the platforms and the agent logs would have, with the fields that those really carry."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from agentsight_tui.loaders.runs import Run
from agentsight_tui.loaders.steps import ModelStep, ToolStep, UserStep

Fields = dict[str, Any]


def _iso(time_ns: int | None) -> str:
    return datetime.fromtimestamp((time_ns or 0) / 1e9, UTC).isoformat()


def _story(runs: Sequence[Run]) -> Iterator[tuple[str, UserStep | ModelStep, list[ToolStep]]]:
    """Each user message, and each model call with the tools that it ran, under a key of its own."""
    for run in runs:
        steps = [step for step in run.steps if isinstance(step, (UserStep, ModelStep))]
        for step, end in zip(steps, [*(step.index for step in steps[1:]), len(run.steps)], strict=True):
            yield f"{run.id}-{step.index}", step, [tool for tool in run.tool_steps if step.index < tool.index < end]


def _chat(key: str, step: UserStep | ModelStep, tools: list[ToolStep]) -> list[Fields]:
    if isinstance(step, UserStep):
        return [{"role": "user", "content": step.text}]
    calls = [
        {
            "id": f"{key}-{place}",
            "type": "function",
            "function": {"name": tool.name, "arguments": json.dumps(tool.arguments)},
        }
        for place, tool in enumerate(tools)
    ]
    results = [
        {"role": "tool", "tool_call_id": call["id"], "content": tool.injected}
        for call, tool in zip(calls, tools, strict=True)
    ]
    return [{"role": "assistant", "content": step.reply, "tool_calls": calls}, *results]


def _exchanges(run: Run) -> Iterator[tuple[str, ModelStep, list[Fields], list[Fields], list[ToolStep]]]:
    """Each model call with its request, its response and the results that follow, and its tools."""
    history: list[Fields] = [{"role": "system", "content": run.model_steps[0].system_prompt}]
    for key, step, tools in _story([run]):
        said = _chat(key, step, tools)
        if isinstance(step, ModelStep):
            yield key, step, history, said, tools
        history = history + said


def message_lists(runs: Sequence[Run]) -> list[Fields]:
    return [{"id": run.id, "messages": [each for part in _story([run]) for each in _chat(*part)]} for run in runs]


def claude_code(runs: Sequence[Run]) -> list[Fields]:
    lines: list[Fields] = []

    def write(role: str, time_ns: int | None, message: Fields, **more: Any) -> None:
        chain = {"parentUuid": lines[-1]["uuid"] if lines else None, "uuid": f"{runs[0].id}-{len(lines)}"}
        about = {
            "isSidechain": False,
            "userType": "external",
            "cwd": "/srv/shop",
            "version": "2.1.2",
            "gitBranch": "main",
        }
        what = {"type": role, "timestamp": _iso(time_ns), "message": {"role": role, **message}}
        lines.append({**chain, **about, "sessionId": runs[0].id, **what, **more})

    for key, step, tools in _story(runs):
        if isinstance(step, UserStep):
            write("user", step.start_ns, {"content": step.text})
            continue
        usage = {"input_tokens": step.usage.input_tokens, "output_tokens": step.usage.output_tokens}
        usage |= {"cache_creation_input_tokens": 0, "cache_read_input_tokens": 0, "service_tier": "standard"}
        uses = [
            {"type": "tool_use", "id": f"{key}-{n}", "name": t.name, "input": t.arguments} for n, t in enumerate(tools)
        ]
        for block in uses or [{"type": "text", "text": step.reply or ""}]:
            response = {"id": key, "type": "message", "model": step.name, "content": [block], "usage": usage}
            write(
                "assistant", step.end_ns, response | {"stop_reason": "tool_use" if uses else "end_turn"}, requestId=key
            )
        for use, tool in zip(uses, tools, strict=False):
            result = {"type": "tool_result", "tool_use_id": use["id"], "content": tool.injected}
            write("user", tool.end_ns, {"content": [result]}, toolUseResult=tool.raw)
    return lines


def codex(runs: Sequence[Run]) -> list[Fields]:
    lines: list[Fields] = []
    total = {"input_tokens": 0, "output_tokens": 0}

    def write(kind: str, time_ns: int | None, **payload: Any) -> None:
        lines.append({"timestamp": _iso(time_ns), "type": kind, "payload": payload})

    write("session_meta", runs[0].start_ns, id=runs[0].id, cwd="/srv/shop", cli_version="0.141.0")
    for key, step, tools in _story(runs):
        if isinstance(step, UserStep):
            write("turn_context", step.start_ns, cwd="/srv/shop", model="gpt-5-codex", approval_policy="on-request")
            write(
                "response_item",
                step.start_ns,
                type="message",
                role="user",
                content=[{"type": "input_text", "text": step.text}],
            )
            write("event_msg", step.start_ns, type="user_message", message=step.text)
            continue
        if step.reply:
            write("event_msg", step.end_ns, type="agent_message", message=step.reply)
            write(
                "response_item",
                step.end_ns,
                type="message",
                role="assistant",
                content=[{"type": "output_text", "text": step.reply}],
            )
        for place, tool in enumerate(tools):
            call = {"name": tool.name, "arguments": json.dumps(tool.arguments), "call_id": f"{key}-{place}"}
            write("response_item", step.end_ns, type="function_call", **call)
        last = {"input_tokens": step.usage.input_tokens or 0, "output_tokens": step.usage.output_tokens or 0}
        total = {name: total[name] + last[name] for name in total}
        write("event_msg", step.end_ns, type="token_count", info={"total_token_usage": total, "last_token_usage": last})
        for place, tool in enumerate(tools):
            write(
                "response_item",
                tool.end_ns,
                type="function_call_output",
                call_id=f"{key}-{place}",
                output=tool.injected,
            )
    return lines


def atif(runs: Sequence[Run]) -> list[Fields]:
    steps: list[Fields] = []
    for number, (key, step, tools) in enumerate(_story(runs), 1):
        entry: Fields = {"step_id": number, "timestamp": _iso(step.start_ns)}
        if isinstance(step, UserStep):
            steps.append(entry | {"source": "user", "message": step.text})
            continue
        calls = [
            {"tool_call_id": f"{key}-{n}", "function_name": t.name, "arguments": t.arguments}
            for n, t in enumerate(tools)
        ]
        results = [{"source_call_id": f"{key}-{n}", "content": tool.injected} for n, tool in enumerate(tools)]
        metrics = {"prompt_tokens": step.usage.input_tokens, "completion_tokens": step.usage.output_tokens}
        entry |= {"source": "agent", "model_name": step.name, "message": step.reply or "", "metrics": metrics}
        steps.append(entry | {"tool_calls": calls, "observation": {"results": results}})
    agent = {"name": "desk", "version": "1"}
    return [{"schema_version": "ATIF-v1.7", "trajectory_id": runs[0].id, "agent": agent, "steps": steps}]


def _parts(message: Fields) -> Fields:
    if message["role"] == "tool":
        parts = [{"type": "tool_call_response", "id": message["tool_call_id"], "response": message["content"]}]
    else:
        calls = [{"type": "tool_call", "id": call["id"], **call["function"]} for call in message.get("tool_calls", [])]
        parts = calls or [{"type": "text", "content": message["content"]}]
    return {"role": message["role"], "parts": parts}


def agentsight(runs: Sequence[Run]) -> list[Fields]:
    return [
        {
            "LLMCall": {
                "call_id": key,
                "start_timestamp_ns": step.start_ns,
                "end_timestamp_ns": step.end_ns,
                "provider": "openai",
                "model": step.name,
                "request": {"messages": list(map(_parts, asked)), "raw_body": json.dumps({"messages": asked})},
                "response": {
                    "messages": [_parts(said[0])],
                    "raw_body": json.dumps({"choices": [{"message": said[0]}]}),
                },
                "token_usage": {"input_tokens": step.usage.input_tokens, "output_tokens": step.usage.output_tokens},
                "pid": 4242,
                "process_name": "python",
                "metadata": {"conversation_id": run.id, "status_code": "200"},
            }
        }
        for run in runs
        for key, step, asked, said, _ in _exchanges(run)
    ]


def _nodes(run: Run) -> Iterator[tuple[str, str | None, str, Any, Any, Any]]:
    """The id, parent, kind, step, input and output of each node in a platform's tree."""
    yield run.id, None, "agent", run, run.prompt, run.answer
    for key, step, asked, said, tools in _exchanges(run):
        yield key, run.id, "model", step, {"messages": asked}, said[0]
        for place, tool in enumerate(tools):
            yield f"{key}-{place}", run.id, "tool", tool, tool.arguments, tool.raw


def langfuse(runs: Sequence[Run]) -> list[Fields]:
    types = {"agent": "AGENT", "model": "GENERATION", "tool": "TOOL"}
    return [
        {
            "trace": {"id": run.id, "name": run.name, "timestamp": _iso(run.start_ns)},
            "observations": [
                {"id": key, "traceId": run.id, "parentObservationId": parent, "type": types[kind], "name": step.name}
                | {"startTime": _iso(step.start_ns), "endTime": _iso(step.end_ns), "level": "DEFAULT"}
                | {"input": json.dumps(given), "output": json.dumps(made)}
                for key, parent, kind, step, given, made in _nodes(run)
            ],
        }
        for run in runs
    ]


def mlflow(runs: Sequence[Run]) -> list[Fields]:
    types = {"agent": "AGENT", "model": "CHAT_MODEL", "tool": "TOOL"}

    def span(run: Run, key: str, parent: str | None, kind: str, step: Any, given: Any, made: Any) -> Fields:
        values = {"traceRequestId": f"tr-{run.id}", "spanType": types[kind], "spanInputs": given, "spanOutputs": made}
        return (
            {"trace_id": run.id, "span_id": key, "parent_span_id": parent, "name": step.name}
            | {"start_time_unix_nano": step.start_ns, "end_time_unix_nano": step.end_ns}
            | {"attributes": {f"mlflow.{name}": json.dumps(value) for name, value in values.items()}}
        )

    return [
        {"info": {"trace_id": f"tr-{run.id}"}, "data": {"spans": [span(run, *node) for node in _nodes(run)]}}
        for run in runs
    ]
