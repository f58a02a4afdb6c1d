"""Whether a decorated tool runs, or a replay answers for it.

A replay takes over the whole process, since a framework may run a tool on any thread.
"""

import inspect
import os
import threading
from annotationlib import Format
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from types import CodeType, FunctionType
from typing import Any, NoReturn, Protocol
from weakref import WeakKeyDictionary

from ..loaders.values import Json
from .tools import Tool

IN_CHILD_PROCESS = "AGENTSIGHT_REPLAYING"


class ReplayError(AssertionError):
    """A replay could not go on, or did not go as its playbook expects."""


class Player(Protocol):
    def answer(self, tool: Tool, arguments: Json) -> object: ...
    def stop(self, reason: str) -> NoReturn: ...
    def note_call(self, name: str, arguments: Json, result: str | None, error: str | None, start_ns: int) -> None: ...
    def note_agent(self, attributes: dict[str, Json]) -> None: ...


_is_child = IN_CHILD_PROCESS in os.environ
_lock = threading.RLock()
_names: WeakKeyDictionary[FunctionType, set[str]] = WeakKeyDictionary()
_disarmed: dict[FunctionType, CodeType] = {}
_player: Player | None = None
# Work that was started during a replay may go on after it: tasks keep this context, and bare threads are listed.
_begun_under: ContextVar[Player | None] = ContextVar("replay", default=None)
_stragglers: WeakKeyDictionary[threading.Thread, list[str]] = WeakKeyDictionary()


def register(tool: Tool) -> None:
    with _lock:
        _names.setdefault(tool.body, set()).add(tool.name)
        if _player:
            _disarm(tool.body, _player)


def is_under_replay(name: str) -> bool:
    with _lock:
        return any(name in names for names in _names.values())


def current() -> Player | None:
    return _player


def player_for(tool: Tool) -> Player | None:
    """None if the tool may really run."""
    player = _player
    if _is_child and player is None:
        raise ReplayError(f"{tool.name} was not run: this process was started by a replay, which cannot answer here")
    owed = _stragglers.get(threading.current_thread(), []) if _stragglers and player is None else []
    if tool.name in owed or _begun_under.get() not in (None, player):
        if tool.name in owed:
            owed.remove(tool.name)
        raise ReplayError(f"{tool.name} was not run: the replay that asked for it is over")
    return player


def connect(player: Player) -> None:
    global _player
    with _lock:
        if _player:
            raise ReplayError("another replay is going on in this process; run them one after the other")
        _player = player
        _begun_under.set(player)
        for body in list(_names):
            _disarm(body, player)


def disconnect(owed: list[str]) -> None:
    """`owed` names the calls that a served reply asked for, and that have not come yet."""
    global _player
    with _lock:
        _stragglers.clear()
        if owed:
            _stragglers.update({each: owed for each in threading.enumerate() if each is not threading.current_thread()})
        for body, code in _disarmed.items():
            body.__code__ = code
            vars(body).pop("__signature__", None)
        _disarmed.clear()
        _begun_under.set(None)
        _player = None


def _disarm(body: FunctionType, player: Player) -> None:
    """With its decorators in the wrong order, a framework holds the bare function. So its code is taken out too."""
    if body in _disarmed:
        return
    reason = f"{body.__name__} was called without its @tool, and not run; put @tool right above the def"
    stop: Callable[[], NoReturn] = partial(player.stop, reason)
    code = (_stopping_async if inspect.iscoroutinefunction(body) else _stopping).__code__
    vars(body)["__signature__"] = inspect.signature(body, annotation_format=Format.FORWARDREF)
    _disarmed[body] = body.__code__
    body.__code__ = code.replace(
        co_consts=tuple(stop if constant == "stop" else constant for constant in code.co_consts),
        co_freevars=body.__code__.co_freevars,
    )


def _stopping(*_args: object, **_kwargs: object) -> None:
    stop: Any = "stop"
    stop()


async def _stopping_async(*_args: object, **_kwargs: object) -> None:
    stop: Any = "stop"
    stop()
