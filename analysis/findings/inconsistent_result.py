"""Flags a read that gives another value than the same read did before, with no write between.

Spares polling, clocks, random ids and failed calls.
"""

import re
from collections.abc import Iterator
from itertools import accumulate

from msgspec import Struct

from ...loaders.payloads import leaves
from ...loaders.steps import UserStep
from ...loaders.values import Json, as_text
from ..calls import Call
from ..case import Case
from ..equality import are_equal
from ..finding import Finding, finding_at
from ..names import words_of
from ..volatile import is_volatile, names_the_request, steady
from ..wording import Phrases, show

_FRESH_NS = 300 * 10**9  # after longer, the world may simply have moved
_LONGEST_TEXT = 800
_MOVING_TOOLS = frozenset({"poll", "wait", "watch", "tail", "time", "clock", "now", "random", "roll", "next", "live",
                           "metrics", "logs", "output", "screenshot", "snapshot", "generate", "progress"})  # fmt: skip
_MOVING_FIELDS = frozenset({"progress", "percent", "pct", "eta", "remaining", "position", "score", "cursor", "token",
                            "at", "expires", "age", "ttl", "attempts", "进度"})  # fmt: skip
_UNDER_WAY = Phrases(r"""
    (?:pending|queued|running|processing|in[ _-]?(?:progress|transit)|waiting|start(?:ed|ing)|building|provisioning)\b
    (?:creating|deploying|submitted|initiali[sz]ing|not[ _]ready|preparing)\b|处理中|进行中|排队|等待|运行中
""")
_USER_CHANGED_IT = Phrases(r"""
    i(?:'ve| have)? (?:just |now )?(?:updated|changed|paid|added|fixed|edited|moved|removed|deleted|made)|我(?:刚|已)
""")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


class Change(Struct, frozen=True):
    before: Call
    after: Call
    path: str
    was: Json
    now: Json

    def describe(self) -> tuple[str, str]:
        return f"{self.path} {show(self.was)}".lstrip(), show(self.now)


def find(case: Case) -> Iterator[Finding]:
    for change in changes_in(case):
        before, after = change.before, change.after
        was, now = change.describe()
        is_stale = before.step.start_ns > 0 and after.step.start_ns - before.step.start_ns > _FRESH_NS
        is_stale = is_stale or any(_USER_CHANGED_IT.search(step.text) for step in _users_between(case, before, after))
        yield finding_at(
            after.step,
            "inconsistent_result",
            "note" if is_stale and not _was_disputed(case, before, after) else "warning",
            "tool",
            f"{after} gave {was}, and then {now} with no write between",
            related=[before.own_step, case.reply_after(before.step) if before.is_own else None],
            related_run=before.run_id,
            paths=[change.path] if change.path else [],
        )


def changes_in(case: Case) -> Iterator[Change]:
    """The first change in each repeated read."""
    if not case.repeats:
        return
    history = case.history
    writes = [0, *accumulate(not _only_reads(call) for call in history)]
    reported: set[tuple[str, str]] = set()
    for earlier, later in case.repeats:
        before, after = history[earlier], history[later]
        if writes[later + 1] > writes[earlier] or after.key in reported or not _are_comparable(before, after):
            continue
        found = list(_differences(before.value, after.value, ""))
        steady_fields = [each for each in found if _MOVING_FIELDS.isdisjoint(words_of(each[0])[-1:])]
        if not steady_fields:
            continue
        is_polling = len(steady_fields) < len(found) and any("progress" in path for path, _, _ in found)
        is_polling = is_polling or _is_under_way(before) or _was_waiting(history, earlier, later)
        if not is_polling or _was_disputed(case, before, after):
            reported.add(after.key)
            yield Change(before, after, *steady_fields[0])


def _only_reads(call: Call) -> bool:
    """A tool that is named by a noun, such as `weather`, counts as a read if it answers with a record."""
    if call.effect != "unknown":
        return call.effect == "read" or (not call.succeeded and call.error is not None and not call.is_shell)
    return not call.is_shell and isinstance(call.value, dict) and not call.value.keys() & {"ok", "success", "stdout"}


def _are_comparable(before: Call, after: Call) -> bool:
    if before.text is None or after.text is None or after.is_shell or before.text == after.text:
        return False
    if not _MOVING_TOOLS.isdisjoint(words_of(after.name)) or (after.effect == "unknown" and not after.arguments):
        return False
    return _asked(before) == _asked(after)


def _asked(call: Call) -> dict[str, Json]:
    """Here a time among the arguments counts, since it may say which moment is wanted."""
    return {path: value for path, value in leaves(call.arguments) if not names_the_request(path)}


def _differences(was: Json, now: Json, path: str) -> Iterator[tuple[str, Json, Json]]:
    """Values that both results have. Lists that gained or lost members, and reworded prose, prove nothing."""
    if was == now or is_volatile(path.rpartition(".")[2]):
        return
    if isinstance(was, str) and isinstance(now, str):
        was, now = steady(was[:_LONGEST_TEXT]), steady(now[:_LONGEST_TEXT])
    if isinstance(was, dict) and isinstance(now, dict):
        for key in filter(now.__contains__, was):
            yield from _differences(was[key], now[key], f"{path}.{key}" if path else key)
    elif isinstance(was, list) and isinstance(now, list):
        by_identity = {_identity(item): item for item in now}
        for index, item in enumerate(was if len(by_identity) == len(now) else ()):
            if (identity := _identity(item)) and identity in by_identity:
                yield from _differences(item, by_identity[identity], f"{path}[{index}]")
    elif isinstance(was, str) and isinstance(now, str) and (len(was) > 60 or not path):
        if len(was) < _LONGEST_TEXT // 2 and _NUMBER.sub("", was) == _NUMBER.sub("", now):
            numbers = zip(_NUMBER.findall(was), _NUMBER.findall(now), strict=False)
            yield from ((path, old, new) for old, new in numbers if old != new and "%" not in was)
    elif isinstance(was, (str, int, float)) and isinstance(now, (str, int, float)) and not are_equal(was, now):
        yield path, was, now


def _identity(item: Json) -> str:
    return as_text(next(iter(item.values()), None)) if isinstance(item, dict) else ""


def _is_under_way(call: Call) -> bool:
    states = (value for path, value in leaves(call.value) if path.count("[") == 0 and isinstance(value, str))
    return any(len(state) < 40 and _UNDER_WAY.search(state) for state in states)


def _was_waiting(history: list[Call], earlier: int, later: int) -> bool:
    """The same read three times on end, or with only a pause between."""
    key, between = history[later].key, history[earlier + 1 : min(later, earlier + 3)]
    if between:
        return all(not {"sleep", "wait"}.isdisjoint(words_of(call.name)) for call in between)
    neighbours = [*history[max(earlier - 1, 0) : earlier], *history[later + 1 : later + 2]]
    return any(call.key == key for call in neighbours)


def _users_between(case: Case, before: Call, after: Call) -> list[UserStep]:
    start = max(before.step.index if before.is_own else 0, after.step.index - 50)
    return [step for step in case.run.steps[start : after.step.index] if isinstance(step, UserStep)]


def _was_disputed(case: Case, before: Call, after: Call) -> bool:
    users = _users_between(case, before, after)
    return any(case.reaction_in(user) for user in users)
