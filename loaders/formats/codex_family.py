"""A Codex rollout's relatives: the thread that started it, and what a fork took over from its parent."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ..values import Json, as_dict, as_int, as_text, decode, text_of
from .format import Origin
from .side_files import within

_THREAD_ID = re.compile(r"[\w-]{1,100}")
_REPLAY_NS = 10**9  # a replay is written at once; no model answers this soon after a thread starts
_FOLDERS_UP = 4  # sessions/YYYY/MM/DD
_NEIGHBOURS_TRIED = 50


class Family:
    def __init__(self, origin: Origin, meta: dict[str, Json], time_ns: int | None) -> None:
        spawn = as_dict(as_dict(as_dict(meta.get("source")).get("subagent")).get("thread_spawn"))
        parent = text_of(spawn, "parent_thread_id") or text_of(meta, "parent_thread_id")
        root = parent and (text_of(meta, "session_id") or parent)
        root = parent if root == meta.get("id") else root
        self.is_subagent = parent is not None
        self.root = root if root and _find_rollout(origin, root) else None  # the run that it nests in
        self.forked_from = text_of(meta, "forked_from_id")
        self.lacks_history = "history_base" in meta  # it refers to its parent's, with no copy
        self._first_own = as_int(meta.get("subagent_history_start_ordinal"))
        self._replay_until = 0
        self._parent_totals: set[str] = set()
        if self.forked_from and self._first_own is None and not self.lacks_history:
            self._replay_until = time_ns + _REPLAY_NS if time_ns else 0
            if rollout := _find_rollout(origin, self.forked_from):
                self._parent_totals = set(_totals(rollout))

    def is_replayed(self, ordinal: int, time_ns: int | None) -> bool:
        if self._first_own is not None:
            return ordinal < self._first_own
        return time_ns is not None and time_ns < self._replay_until

    def is_parents_total(self, total: Json) -> bool:
        return bool(self._parent_totals) and as_text(total) in self._parent_totals


def _find_rollout(origin: Origin, thread_id: str) -> Path | None:
    if not _THREAD_ID.fullmatch(thread_id):
        return None
    path, top = origin.path.absolute(), origin.folder.absolute()
    with suppress(OSError):
        for depth, folder in enumerate(path.parents[:_FOLDERS_UP]):
            named = folder.glob(f"{'*/' * depth}*{thread_id}.jsonl*") if folder.is_relative_to(top) else ()
            if found := next(filter(None, (within(origin, other) for other in named if other != path)), None):
                return found
        for other in islice(path.parent.glob("*.jsonl"), _NEIGHBOURS_TRIED):  # it may have been renamed
            if other != path and (found := within(origin, other)) and _thread_of(found) == thread_id:
                return found
    return None


def _thread_of(rollout: Path) -> Json:
    with rollout.open("rb") as file, suppress(ValueError):
        return as_dict(as_dict(decode(file.readline(2**20))).get("payload")).get("id")
    return None


def _totals(rollout: Path) -> Iterator[str]:
    with suppress(OSError), rollout.open("rb") as file:
        while line := file.readline(2**20):
            if b'"total_token_usage"' in line:
                with suppress(ValueError):
                    info = as_dict(as_dict(as_dict(decode(line)).get("payload")).get("info"))
                    yield as_text(info.get("total_token_usage"))
