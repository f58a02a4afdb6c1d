"""Writers of Claude Code and Codex logs, after what the two programs write."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

START = datetime(2027, 1, 2, 12, tzinfo=UTC)
ABSENT = object()


def iso(seconds):
    return (START + timedelta(seconds=seconds)).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def json_lines(documents):
    return "".join(json.dumps(d, ensure_ascii=False, separators=(",", ":")) + "\n" for d in documents).encode()


class _Log:
    def __init__(self, seconds):
        self.lines, self.seconds = [], seconds

    def wait(self, seconds):
        self.seconds += seconds
        return self

    def bytes(self):
        return json_lines(self.lines)

    def write(self, path):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(self.bytes())
        return Path(path)


class ClaudeLog(_Log):
    """Each line comes a second after the last."""

    def __init__(self, session="session-1", *, agent=None, seconds=0):
        super().__init__(seconds)
        self.session, self.agent, self.parent, self.calls = session, agent, None, 0

    def line(self, kind, **fields):
        self.seconds += 1
        uuid = f"{self.agent or self.session}-{len(self.lines)}"
        line = {"parentUuid": self.parent, "isSidechain": self.agent is not None, "cwd": "/srv/shop", "type": kind}
        line |= {"sessionId": self.session, "version": "2.1.0", "uuid": uuid, "timestamp": iso(self.seconds)}
        self.lines.append(line | ({"agentId": self.agent} if self.agent else {}) | fields)
        self.parent = uuid
        return self

    def user(self, content, **fields):
        return self.line("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, *blocks, stop="end_turn", written=None, given=100, cached=0):
        """A line for each block. `written` has each line's count of output tokens."""
        self.calls += 1
        for block, count in zip(blocks, written or [10] * len(blocks), strict=True):
            usage = {"input_tokens": given, "cache_read_input_tokens": cached, "output_tokens": count}
            message = {"id": f"msg_{self.agent or self.session}_{self.calls}", "role": "assistant", "usage": usage}
            content = [{"type": "text", "text": block} if isinstance(block, str) else block]
            self.line("assistant", message=message | {"model": "claude-x", "content": content, "stop_reason": stop})
        return self

    def ask(self, name, arguments, call_id=None):
        self.call_id = call_id or f"toolu_{self.agent or ''}{self.calls + 1}"
        return self.assistant(tool_use(self.call_id, name, arguments), stop="tool_use")

    def result(self, injected, recorded=ABSENT, *, call_id=None, error=False):
        block = {"type": "tool_result", "tool_use_id": call_id or self.call_id, "content": injected, "is_error": error}
        return self.user([block], **({} if recorded is ABSENT else {"toolUseResult": recorded}))

    def bash(self, command, output):
        return self.ask("Bash", {"command": command}).result(output, {"stdout": output, "stderr": ""})


def tool_use(call_id, name, arguments):
    return {"type": "tool_use", "id": call_id, "name": name, "input": arguments}


class CodexLog(_Log):
    """Each line comes `pace` seconds after the last."""

    def __init__(self, thread="thread-1", *, seconds=0, pace=2, **meta):
        super().__init__(seconds)
        self.pace, self.calls = pace, 0
        self.line("session_meta", id=thread, cli_version="0.150.0", base_instructions={"text": "You code."}, **meta)
        self.line("turn_context", model="gpt-x", cwd="/srv/shop")

    def line(self, kind, /, **payload):
        self.lines.append({"timestamp": iso(self.seconds), "type": kind, "payload": payload})
        return self.wait(self.pace)

    def item(self, kind, **payload):
        return self.line("response_item", type=kind, **payload)

    def event(self, kind, **payload):
        return self.line("event_msg", type=kind, **payload)

    def user(self, text):
        self.item("message", role="user", content=[{"type": "input_text", "text": text}])
        return self.event("user_message", message=text)

    def assistant(self, text):
        self.event("agent_message", message=text)
        return self.item("message", role="assistant", content=[{"type": "output_text", "text": text}])

    def ask(self, name, arguments):
        self.calls += 1
        return self.item("function_call", name=name, arguments=json.dumps(arguments), call_id=f"call_{self.calls}")

    def result(self, output):
        return self.item("function_call_output", call_id=f"call_{self.calls}", output=output)

    def shell(self, command, output, *, exit_code=0, copy=None):
        self.ask("exec_command", {"cmd": command})
        if copy is not None:
            item = {"type": "CommandExecution", "id": f"call_{self.calls}", "aggregated_output": copy}
            self.event("item_completed", item=item)
        header = f"Chunk ID: c{self.calls}\nWall time: 0.{self.calls} seconds\nProcess exited with code {exit_code}\n"
        return self.result(f"{header}Output:\n{output}")

    def total(self, given, written=0, *, last=None):
        info = {"total_token_usage": {"input_tokens": given, "output_tokens": written, "total_tokens": given + written}}
        return self.event("token_count", info=info | ({"last_token_usage": {"input_tokens": last}} if last else {}))
