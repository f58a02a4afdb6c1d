"""Claude Code's session logs: a line for each message or part of one, and a file for each subagent."""

from collections.abc import Iterator
from contextlib import suppress

from ..conventions import agentsight
from ..spans import Span
from ..values import Json, as_dict, as_text, decode, text_of
from .claude_code_agent import Agent, Line
from .format import Format, Origin
from .iso_time import read_iso_time
from .session import Attributes, Session
from .side_files import read_side_file, within

_LINES_WITH_NO_MESSAGE = ("summary", "file-history-snapshot", "queue-operation")


def _recognises(line: Line) -> bool:
    if "sessionId" in line and ("parentUuid" in line or ("uuid" in line and "message" in line)):
        return True
    named = not line.keys().isdisjoint(("leafUuid", "snapshot", "sessionId"))
    return named and line.get("type") in _LINES_WITH_NO_MESSAGE


class _Decoder:
    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._agents: dict[tuple[str, str], Agent] = {}
        self._lines: dict[str, tuple[Agent, str]] = {}  # by uuid: whose it is, and the model call that came last
        self._first_session = ""
        self._opened_ns = 0  # when the file's first prompt was queued

    def feed(self, document: Line) -> Iterator[Span]:
        kind, key, time = document.get("type"), as_text(document.get("uuid")), read_iso_time(document.get("timestamp"))
        if kind == "queue-operation" and not self._lines and not self._opened_ns:
            self._opened_ns = time or 0
        elif kind == "api-request-shape":
            self._take_request_shape(document)
        if not key or key in self._lines:
            return
        before = self._lines.get(as_text(document.get("parentUuid")))
        agent = self._agent_of(document, before[0] if before else None)
        # A line that names no parent tells nothing of where the user went on from.
        follows = before[1] if before and before[0] is agent else None
        try:
            if self._is_copied(document, agent, time):
                agent.session.at(self._opened_ns or time)
                agent.inherit(document)
            else:
                self._take(agent, document, key, time, follows)
        finally:
            own_place = follows is None or kind == "assistant" or document.get("subtype") == "api_error"
            is_result = "toolUseResult" in document
            self._lines[key] = agent, agent.call_id if own_place or is_result else follows or ""
        yield from agent.session.settled()

    def flush(self) -> Iterator[Span]:
        for agent in self._agents.values():
            yield from agent.session.flush()

    def _is_copied(self, line: Line, agent: Agent, time: int | None) -> bool:
        return agent.session.call is None and ("forkedFrom" in line or (time or self._opened_ns) < self._opened_ns)

    def _take(self, agent: Agent, line: Line, key: str, time: int | None, follows: str | None) -> None:
        kind = as_dict(line.get("message")).get("role") or line.get("type")
        if kind in ("user", "assistant", "attachment") or (kind == "system" and "subtype" in line):
            agent.session.at(time)
        if kind == "user":
            agent.user(line, key, follows)
        elif kind == "assistant":
            agent.assistant(line, key)
        elif kind == "system":
            agent.system(line, key)
        elif kind == "attachment":
            agent.attachment(line, key)

    def _take_request_shape(self, line: Line) -> None:
        if agent := self._agents.get((as_text(line.get("sessionId")), as_text(line.get("agentId")))):
            shape = as_dict(line.get("shape"))
            agent.session.transcript.instructions = shape.get("system")
            agent.session.about_turns["gen_ai.tool.definitions"] = shape.get("tools")

    def _agent_of(self, line: Line, of_parent: Agent | None) -> Agent:
        session_id, agent_id = as_text(line.get("sessionId")) or self._first_session, ""
        if not session_id:
            raise ValueError("the line names no session")
        if line.get("isSidechain"):
            agent_id = as_text(line.get("agentId"))
            if not agent_id and of_parent and of_parent is not self._agents.get((session_id, "")):
                return of_parent
            agent_id = agent_id or as_text(line["uuid"])
        if (session_id, agent_id) not in self._agents:
            self._first_session = self._first_session or session_id
            self._agents[session_id, agent_id] = self._new_agent(line, session_id, agent_id)
        return self._agents[session_id, agent_id]

    def _new_agent(self, line: Line, session_id: str, agent_id: str) -> Agent:
        resource: Attributes = {"service.name": "claude-code", "service.version": line.get("version")}
        marks: list[Json] | None = None
        if not agent_id:
            session = Session(session_id, session_id, "Claude Code", resource)
            # A resumed session's file may open with the lines of the one before, under that one's id.
            session.about_turns["gen_ai.conversation.id"] = self._first_session
        else:
            about = self._about_subagent()
            nested = (session_id, "") in self._agents or self._has_parent_file(session_id)
            name = text_of(about, "agentType") or "subagent"
            session = Session(session_id if nested else agent_id, agent_id, name, resource)
            marks = [about.get("toolUseId") or agent_id, agent_id] if nested else None
            if marks:
                session.about_turns[agentsight.DELEGATE] = list(marks)
        for key, name in (("cwd", "folder"), ("gitBranch", "git_branch")):
            if line.get(key):
                session.about_turns[agentsight.CONFIG_PREFIX + name] = line[key]
        return Agent(self._origin, session_id, session, marks)

    def _about_subagent(self) -> Line:
        path = self._origin.path
        with suppress(ValueError):  # older versions write none
            return as_dict(decode(read_side_file(self._origin, path.parent / f"{path.name.split('.')[0]}.meta.json")))
        return {}

    def _has_parent_file(self, session_id: str) -> bool:
        path = self._origin.path
        folders = [path.parent, *(folder.parent for folder in path.parents if folder.name == session_id)]
        names = [f"{session_id}.jsonl{suffix}" for suffix in ("", ".gz", ".zst")]
        return any(within(self._origin, folder / name) for folder in folders for name in names)


FORMAT = Format("Claude Code", _recognises, _Decoder)
