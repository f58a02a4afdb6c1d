"""Loops in a plain sequence of calls. The `loop` finding and the live guard share this rule."""

from collections import deque
from collections.abc import Iterable

from msgspec import Struct

from ..loaders.values import Json, encode
from .effects import effect_of
from .volatile import steady, steady_arguments


class Loop(Struct, frozen=True):
    """Calls are named by their places in the sequence."""

    repeats: tuple[int, ...]  # each time that the first call of the cycle came
    calls: tuple[int, ...]  # those, and the other calls of the cycle
    moved_on: bool = False  # the same call later gave another result, so it was polling after all


class _Call:
    """Results can be large, so one is looked at only once its call has come twice."""

    __slots__ = ("_result", "_steady", "arguments", "key", "name", "place")

    def __init__(self, place: int, name: str, arguments: Json, result: Json) -> None:
        self.place, self.name, self.arguments = place, name, arguments
        self.key = (name, encode(steady_arguments(arguments), sort_keys=True))
        self._result, self._steady = result, False

    def has_result_of(self, other: _Call) -> bool:
        return self._result == other._result or self._steady_result() == other._steady_result()

    def _steady_result(self) -> Json:
        if not self._steady:
            self._result, self._steady = steady(self._result), True
        return self._result


class LoopWatch:
    """Takes calls one at a time, and says when one has come `repeats` times within `window` calls."""

    def __init__(self, repeats: int = 3, window: int = 10) -> None:
        self._repeats = max(repeats, 2)
        self._recent: deque[_Call] = deque(maxlen=max(window - 1, 1))
        self._count = 0
        self._moved: dict[int, int] = {}  # a call whose result differs from that of its last twin, and that twin
        self._new: set[int] = set()  # calls that are like no other in the window

    def add(self, name: str, arguments: Json, result: Json) -> tuple[int, ...]:
        """The places of this call and its earlier twins if they make a loop, and otherwise nothing."""
        call = _Call(self._count, name, arguments, result)
        self._count += 1
        twins = [earlier for earlier in self._recent if earlier.key == call.key]
        places: tuple[int, ...] = ()
        if not twins:
            self._new.add(call.place)
        elif not call.has_result_of(twins[-1]):
            self._moved[call.place] = twins[-1].place
        else:
            self._new.discard(twins[-1].place)  # it has turned out to be part of the round
            places = self._without_progress(call)
        self._recent.append(call)
        return places if len(places) >= self._repeats else ()

    def moved_on_from(self) -> set[int]:
        """The calls whose next twin gave another result."""
        return set(self._moved.values())

    def _without_progress(self, call: _Call) -> tuple[int, ...]:
        places = [call.place]
        for earlier in reversed(self._recent):
            if earlier.key == call.key:
                places.append(earlier.place)
            if earlier.place in self._moved or (earlier.key != call.key and self._is_new_work(earlier)):
                break
        return tuple(reversed(places))

    def _is_new_work(self, call: _Call) -> bool:
        return call.place in self._new and effect_of(call.name, call.arguments) != "read"


def find_loops(calls: Iterable[tuple[str, Json, Json]], repeats: int = 3, window: int = 10) -> list[Loop]:
    """The loops among calls given as (name, arguments, result). Calls that go round together are one loop."""
    watch = LoopWatch(repeats, window)
    streaks: list[list[int]] = []
    by_last_place: dict[int, list[int]] = {}
    for name, arguments, result in calls:
        if places := watch.add(name, arguments, result):
            if (streak := by_last_place.pop(places[-2], None)) is None:
                streaks.append(streak := list(places[:-1]))
            streak.append(places[-1])
            by_last_place[places[-1]] = streak
    cycles: list[list[list[int]]] = []
    for streak in sorted(streaks):
        if cycles and streak[0] < cycles[-1][0][-1]:
            cycles[-1].append(streak)
        else:
            cycles.append([streak])
    moved = watch.moved_on_from()
    return [
        Loop(
            repeats=tuple(cycle[0]),
            calls=tuple(sorted(place for streak in cycle for place in streak)),
            moved_on=any(streak[-1] in moved for streak in cycle),
        )
        for cycle in cycles
    ]
