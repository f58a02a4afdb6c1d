"""Which file to copy next: the newest, but for the files that it cannot be understood without."""

import itertools
import posixpath
import re
from collections.abc import Sequence

from .copies import Copy

_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_OPENING_BYTES = 64 << 10
_turns = itertools.count(1)


def by_urgency(copies: Sequence[Copy]) -> list[Copy]:
    """The most urgent last. `session.jsonl` comes after the side files in `session/`, and before the logs there."""
    times = {_stem(copy.name): copy.file.modified for copy in copies if _is_log(copy)}

    def urgency(copy: Copy) -> tuple[int, int, bool, int, int]:
        owners = (*itertools.accumulate(copy.name.split("/")[:-1], posixpath.join), _stem(copy.name))
        time = next((times[owner] for owner in owners if owner in times), copy.file.modified)
        return copy.priority, time, not _is_log(copy), -copy.name.count("/"), copy.file.modified

    return sorted(copies, key=urgency)


def give_way(copy: Copy, opening: bytes, others: Sequence[Copy]) -> bool:
    """Whether a file must wait, once, for others: a subagent's or fork's log opens with its parent file's id."""
    if copy.waits_for:
        return False
    first_line = opening[:_OPENING_BYTES].partition(b"\n")[0].decode(errors="replace")
    for named in set(_ID.findall(first_line)) - set(_ID.findall(posixpath.basename(copy.name))):
        family = [other for other in others if named in other.name and other is not copy and other.missing_bytes]
        if any(named in posixpath.basename(other.name) for other in family):
            copy.waits_for += family
    _put_first(copy.waits_for, {copy})
    return bool(copy.waits_for)


def _put_first(copies: Sequence[Copy], placed: set[Copy]) -> None:
    while fresh := set(copies) - placed:
        turn = next(_turns)
        for copy in fresh:
            copy.priority = turn
        placed |= fresh
        copies = [needed for copy in fresh for needed in copy.waits_for]


def _stem(name: str) -> str:
    folder, last = posixpath.split(name)
    return posixpath.join(folder, last.partition(".")[0])


def _is_log(copy: Copy) -> bool:
    return ".jsonl" in posixpath.basename(copy.name)
