"""One story in each format that is not OTLP's kin: a question, six look-ups and an answer.

`WRITERS[name](number)` gives the bytes of a run whose ids come from the number. Several can share a file, unless the
name is in `ONE_RUN_TO_A_FILE`.
"""

import base64
import json

from agent_logs import START, ClaudeLog, CodexLog, iso, json_lines

SYSTEM = "You quote prices from the catalog. Use the tools, and never guess. " * 8
QUESTION = "What do the parts P-1 to P-6 cost together?"
ANSWER = "Together they cost 210 euros."
TOOL = {"name": "get_part", "description": "Look a part up.", "parameters": {"type": "object"}}
CALLS = [
    (f"call_{n}", {"sku": f"P-{n}"}, json.dumps({"sku": f"P-{n}", "price": 10 * n, "notes": "Keep it dry. " * 30}))
    for n in range(1, 7)
]
INPUT_TOKENS, OUTPUT_TOKENS = 100 * (len(CALLS) + 1), 10 * (len(CALLS) + 1)


def _nanoseconds(seconds):
    return (int(START.timestamp()) + seconds) * 10**9


def _exchanges():
    """Each model call's OpenAI messages, its output, and the call that follows it."""
    history = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": QUESTION}]
    for call_id, arguments, result in CALLS:
        function = {"name": "get_part", "arguments": json.dumps(arguments)}
        output = {"role": "assistant", "content": None, "tool_calls": [{"id": call_id, "function": function}]}
        yield history, output, (call_id, arguments, result)
        history = [*history, output, {"role": "tool", "tool_call_id": call_id, "content": result}]
    yield history, {"role": "assistant", "content": ANSWER}, None


def _nodes():
    """The tree as (kind, name, input, output); the root first. The nth starts at second n and the root ends last."""
    yield "agent", "quote", {"question": QUESTION}, {"answer": ANSWER}
    for history, output, call in _exchanges():
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        request = {"model": "gpt-x", "temperature": 0.2, "messages": history, "tools": [{"function": TOOL}]}
        yield "model", "chat", request, {"choices": [{"message": output}], "usage": usage}
        if call:
            yield "tool", "get_part", call[1], call[2]


def langfuse_trace(number):
    observations = [
        {
            "id": f"{number:08x}{place:08x}",
            "traceId": f"{number:032x}",
            "parentObservationId": f"{number:08x}{0:08x}" if place else None,
            "type": {"model": "GENERATION"}.get(kind, kind.upper()),
            "name": name,
            "startTime": iso(place),
            "endTime": iso(place + 1 if place else 99),
            "input": json.dumps(given),
            "output": returned if isinstance(returned, str) else json.dumps(returned),
            "level": "DEFAULT",
            "metadata": "{}",
        }
        for place, (kind, name, given, returned) in enumerate(_nodes())
    ]
    return {"trace": {"id": f"{number:032x}", "name": "quote", "sessionId": f"s{number}"}, "observations": observations}


def mlflow_trace(number):
    def encoded(value, size):
        return base64.b64encode(value.to_bytes(size)).decode()

    spans = [
        {
            "trace_id": encoded(number, 16),
            "span_id": encoded(place + 1, 8),
            "parent_span_id": encoded(1, 8) if place else None,
            "name": name,
            "start_time_unix_nano": _nanoseconds(place),
            "end_time_unix_nano": _nanoseconds(place + 1 if place else 99),
            "status": {"code": "STATUS_CODE_OK"},
            "attributes": {
                "mlflow.traceRequestId": json.dumps(f"tr-{number:032x}"),
                "mlflow.spanType": json.dumps({"model": "CHAT_MODEL"}.get(kind, kind.upper())),
                "mlflow.spanInputs": json.dumps(given),
                "mlflow.spanOutputs": json.dumps(returned),
            },
        }
        for place, (kind, name, given, returned) in enumerate(_nodes())
    ]
    return {"info": {"trace_id": f"tr-{number:032x}", "state": "OK"}, "data": {"spans": spans}}


def langsmith_runs(number):
    def uuid(place):
        return f"{number:08x}-0000-4000-8000-{place:012x}"

    return [
        {
            "id": uuid(place),
            "trace_id": uuid(0),
            "parent_run_id": uuid(0) if place else None,
            "dotted_order": f"20270102T120000000000Z{uuid(0)}" + f".20270102T120001000000Z{uuid(place)}" * bool(place),
            "name": name,
            "run_type": {"model": "llm", "agent": "chain"}.get(kind, kind),
            "start_time": iso(place).removesuffix("Z"),
            "end_time": iso(place + 1 if place else 99).removesuffix("Z"),
            "inputs": given,
            "outputs": returned if isinstance(returned, dict) else {"output": returned},
            "prompt_tokens": {"agent": INPUT_TOKENS, "model": 100}.get(kind, 0),
        }
        for place, (kind, name, given, returned) in enumerate(_nodes())
    ]


def atif_trajectory(number):
    metrics = {"prompt_tokens": 100, "completion_tokens": 10}
    steps = [{"source": "system", "message": SYSTEM}, {"source": "user", "message": QUESTION}]
    for call_id, arguments, result in CALLS:
        call = {"tool_call_id": call_id, "function_name": "get_part", "arguments": arguments}
        seen = {"results": [{"source_call_id": call_id, "content": result}]}
        steps.append({"source": "agent", "message": "", "tool_calls": [call], "observation": seen, "metrics": metrics})
    steps.append({"source": "agent", "message": ANSWER, "metrics": metrics})
    return {
        "schema_version": "ATIF-v1.7",
        "trajectory_id": f"{number:032x}",
        "agent": {"name": "quote", "version": "1", "model_name": "gpt-x", "tool_definitions": [{"function": TOOL}]},
        "steps": [step | {"step_id": n, "timestamp": iso(n)} for n, step in enumerate(steps, 1)],
    }


def _with_parts(message):
    if message["role"] == "tool":
        parts = [{"type": "tool_call_response", "id": message["tool_call_id"], "response": message["content"]}]
    else:
        calls = [{"type": "tool_call", "id": call["id"], **call["function"]} for call in message.get("tool_calls", [])]
        parts = calls or [{"type": "text", "content": message["content"]}]
    return {"role": message["role"], "parts": parts}


def anolisa_events(number):
    return [
        {
            "LLMCall": {
                "call_id": f"{number}-{place}",
                "start_timestamp_ns": _nanoseconds(2 * place),
                "end_timestamp_ns": _nanoseconds(2 * place + 1),
                "provider": "openai",
                "model": "gpt-x",
                "request": {"messages": [*map(_with_parts, history)], "temperature": 0.2, "tools": [TOOL]},
                "response": {"messages": [_with_parts(output)], "streamed": False},
                "token_usage": {"input_tokens": 100, "output_tokens": 10, "cache_read_input_tokens": 40},
                "error": None,
                "pid": 41,
                "agent_name": "quote",
                "metadata": {"conversation_id": f"{number:032x}", "session_id": f"s{number}", "status_code": "200"},
            }
        }
        for place, (history, output, _) in enumerate(_exchanges())
    ]


def logtail_records(number):
    return [
        {
            "__topic__": "agentsight",
            "trace_id": call["call_id"],
            "gen_ai.operation.name": "chat",
            "gen_ai.request.model": "gpt-x",
            "gen_ai.conversation.id": call["metadata"]["conversation_id"],
            "gen_ai.session.id": call["metadata"]["session_id"],
            "gen_ai.system_instructions": json.dumps(call["request"]["messages"][:1]),
            "gen_ai.input.messages": json.dumps(call["request"]["messages"][1:]),
            "gen_ai.output.messages": json.dumps(call["response"]["messages"]),
            "gen_ai.usage.input_tokens": "100",
            "gen_ai.usage.output_tokens": "10",
            "agentsight.start_timestamp_ns": str(call["start_timestamp_ns"]),
            "agentsight.end_timestamp_ns": str(call["end_timestamp_ns"]),
        }
        for call in (event["LLMCall"] for event in anolisa_events(number))
    ]


def claude_log(number):
    log = ClaudeLog(f"{number:032x}").user(QUESTION)
    for _, arguments, result in CALLS:
        log.ask("get_part", arguments).result(result, result)
    return log.assistant(ANSWER)


def codex_log(number):
    log = CodexLog(f"{number:032x}").user(QUESTION)
    for done, (_, arguments, result) in enumerate(CALLS, 1):
        log.ask("get_part", arguments).result(result).total(100 * done, 10 * done)
    return log.assistant(ANSWER).total(INPUT_TOKENS, OUTPUT_TOKENS).event("task_complete")


WRITERS = {
    "Claude Code": lambda number: claude_log(number).bytes(),
    "Codex": lambda number: codex_log(number).bytes(),
    "ATIF": lambda number: json_lines([atif_trajectory(number)]),
    "AgentSight": lambda number: json_lines(anolisa_events(number)),
    "AgentSight Logtail": lambda number: json_lines(logtail_records(number)),
    "Langfuse": lambda number: json_lines([langfuse_trace(number)]),
    "MLflow": lambda number: json_lines([mlflow_trace(number)]),
    "LangSmith": lambda number: json_lines(langsmith_runs(number)),
}
ONE_RUN_TO_A_FILE = {"Claude Code", "Codex"}
