"""Mock replay: the user's own agent code, between recorded model replies and recorded tool results."""

import os
import threading
from contextlib import ExitStack
from pathlib import Path
from time import time_ns
from typing import NoReturn, Self
from unittest.mock import patch

from msgspec.structs import replace

from ..loaders.conventions.call_details import read_tool
from ..loaders.conventions.chat import REPLY_TOOLS, ChatReader
from ..loaders.payloads import parse
from ..loaders.playbooks import Call, Dialogue, Playbook, Reply
from ..loaders.values import Json, as_dict
from . import switchboard
from .endpoint import Endpoint
from .journal import Journal
from .masked_values import fitted
from .outcome import Outcome, judge, open_playbook
from .results import Results, returned
from .switchboard import ReplayError
from .tools import Tool
from .wire import Request


class Replay:
    """Within the `with` block, OpenAI clients that are made there reach the playbook, and no decorated tool runs.

    At its end, ReplayError is raised if an expectation failed, unless `check` is off. It always is if the replay had
    to stop, whatever the framework made of that.
    """

    base_url: str
    outcome: Outcome  # once the block has ended

    def __init__(self, playbook: str | os.PathLike[str] | Playbook, *, check: bool = True) -> None:
        self.playbook = playbook if isinstance(playbook, Playbook) else open_playbook(Path(playbook))
        self._check = check

    @property
    def input(self) -> str:
        """The user's first message."""
        return next(iter(self.playbook.input), "")

    def __enter__(self) -> Self:
        self._player = player = _Player(self.playbook)
        with ExitStack() as stack:
            switchboard.connect(player)
            stack.callback(lambda: switchboard.disconnect(player.owed))
            self.base_url = stack.enter_context(Endpoint(player.reply)).base_url
            direct = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"]))
            variables = {"OPENAI_BASE_URL": self.base_url, "OPENAI_API_BASE": self.base_url, "OPENAI_API_KEY": "replay"}
            variables |= {"no_proxy": direct, "NO_PROXY": direct, switchboard.IN_CHILD_PROCESS: "1"}
            stack.enter_context(patch.dict(os.environ, variables))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        __tracebackhide__ = True  # pytest then shows the test's line
        self._stack.close()
        stopped = self._player.stopped or (None if error else self._player.left_over())
        run = self._player.journal.run(stopped)
        self.outcome = judge(self.playbook, self.playbook.expect.mock, run, stopped)
        if error is not None and not isinstance(error, Exception):
            return
        if stopped or (self._check and error is None and not self.outcome.passed):
            raise ReplayError(str(self.outcome)) from None


class _Player:
    """Once it has stopped, it serves nothing more: the framework may have told the model and carried on."""

    def __init__(self, playbook: Playbook) -> None:
        self.journal = Journal(playbook.envelope.name)
        self.stopped: str | None = None
        self.owed: list[str] = []
        self._playbook, self._results = playbook, Results(playbook.results)
        self._lock = threading.RLock()
        self._unserved: list[tuple[Reply, str]] = []  # each with its system prompt
        dialogue = Dialogue(playbook)
        for reply in playbook.replies:
            self._unserved.append((reply, "\n".join(s.text for s in dialogue.before(reply) if s.role == "system")))
            dialogue.after(reply)

    def stop(self, reason: str) -> NoReturn:
        self.stopped = self.stopped or reason
        raise ReplayError(self.stopped)

    def left_over(self) -> str | None:
        total, left = len(self._playbook.replies), len(self._unserved)
        if left == total:
            return "no request reached the replay; make the agent's client inside the block, or give it `base_url`"
        if left:
            return (
                f"the agent asked for {total - left} of {total} replies; if that is right, take the rest from `replies`"
            )
        return None

    def reply(self, request: Request) -> Reply:
        start_ns = time_ns()
        with self._lock:
            if self.stopped or not self._unserved:
                self.stop(f"the agent asked the model again, after all {len(self._playbook.replies)} recorded replies")
            # Agents that work side by side ask in any order, and are told apart by their instructions.
            prompt = "\n".join(m.text for m in ChatReader().messages(request.messages) if m.role == "system")
            place = next((at for at, (_, recorded) in enumerate(self._unserved) if recorded == prompt), 0)
            reply, _ = self._unserved.pop(place)
            names = self._leads_to(reply)
            if real := [name for name in names if not switchboard.is_under_replay(name)]:
                self.stop(
                    f"the next reply calls {real[0]}, which is not under replay and would really run. "
                    f"The reply was not served. Decorate the tool with @tool, or @tool(name={real[0]!r})."
                )
            self.owed += names
            served = _for_request(reply, request)
            self.journal.model(request, served, start_ns)
            return served

    def _leads_to(self, reply: Reply) -> list[str]:
        """The tools that it calls, and those that ran after it: some agents call tools in prose or in code."""
        names = [call.name for call in reply.calls]
        following = min((each.step for each in self._playbook.replies if each.step > reply.step), default=None)
        ran = [r.name for r in self._playbook.results if reply.step < r.step < (following or r.step + 1)]
        return names + [name for name in ran if name not in names]

    def answer(self, tool: Tool, arguments: Json) -> object:
        with self._lock:
            if tool.name in self.owed:
                self.owed.remove(tool.name)
            if self.stopped:
                self.stop(self.stopped)
            try:
                result = self._results.take(tool.name, arguments, tool.defaults())
            except ReplayError as error:
                self.stop(str(error))
        return returned(result, tool)

    def note_call(self, name: str, arguments: Json, result: str | None, error: str | None, start_ns: int) -> None:
        self.journal.tool(name, arguments, result, error, start_ns)

    def note_agent(self, attributes: dict[str, Json]) -> None:
        self.journal.root |= attributes


def _for_request(reply: Reply, request: Request) -> Reply:
    """With arguments that the tools accept, and the answer as a call where the framework takes it that way."""
    schemas = {tool.name: tool.parameters for tool in map(read_tool, map(as_dict, request.tools))}
    calls, answer = reply.calls, parse(reply.text)
    name = next((name for name in schemas if name in REPLY_TOOLS), None)
    if name and not calls and (isinstance(answer, dict) or request.body.get("tool_choice") == "required"):
        fields = list(as_dict(as_dict(schemas[name]).get("properties")))
        is_bare = len(fields) == 1 and fields[0] not in as_dict(answer)
        reply, calls = replace(reply, text=""), [Call(name=name, arguments={fields[0]: answer} if is_bare else answer)]
    return replace(
        reply,
        calls=tuple(
            replace(
                call, id=call.id or f"call_{reply.step}_{at}", arguments=fitted(call.arguments, schemas.get(call.name))
            )
            for at, call in enumerate(calls)
        ),
    )
