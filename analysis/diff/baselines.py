"""Which other runs are worth holding a run against."""

from collections.abc import Iterable
from functools import lru_cache
from heapq import nsmallest
from typing import Protocol

from rapidfuzz.fuzz import ratio

from ..entities import entities_in

_SAME_TASK = 80  # how alike two prompts must be, out of 100
_values = lru_cache(maxsize=1024)(entities_in)


class Listed(Protocol):
    """A row of the run list."""

    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def service(self) -> str | None: ...
    @property
    def prompt(self) -> str | None: ...
    @property
    def answer(self) -> str | None: ...
    @property
    def start_ns(self) -> int: ...
    @property
    def analysed(self) -> bool: ...
    @property
    def is_flagged(self) -> bool: ...
    @property
    def status(self) -> str: ...


def likeness(one: Listed, other: Listed) -> float:
    """Of their inputs, out of 100."""
    return ratio((one.prompt or "").casefold(), (other.prompt or "").casefold())


def is_clean(run: Listed) -> bool:
    return run.analysed and not run.is_flagged and run.status == "complete"


def same_answer(one: Listed, other: Listed) -> bool:
    """To the same input, both gave the same values."""
    if one.prompt != other.prompt or not one.answer or not other.answer:
        return False
    return one.answer == other.answer or frozenset() != _values(one.answer) == _values(other.answer)


def nearest_baselines[AnyListed: Listed](run: Listed, others: Iterable[AnyListed], most: int) -> list[AnyListed]:
    """The best first: the same agent, clean, earlier, the most similar input, and then the nearest in time.

    A wrong record tends to stay wrong for several quiet runs, so those that gave a quiet run's own answer come later.
    """

    def rank(other: Listed) -> tuple[bool, bool, bool, bool, bool, float, int]:
        alike = likeness(run, other)
        is_echo = not run.is_flagged and same_answer(run, other)
        is_later = other.start_ns > run.start_ns
        distance = abs(other.start_ns - run.start_ns)
        return not _same_agent(run, other), not is_clean(other), alike < _SAME_TASK, is_echo, is_later, -alike, distance

    return nsmallest(most, (other for other in others if other.id != run.id), key=rank)


def same_task[AnyListed: Listed](run: Listed, others: Iterable[AnyListed], most: int) -> list[AnyListed]:
    """The runs nearest in time in which the same agent had much the same input, the run itself among them."""
    alike = (other for other in others if _same_agent(run, other) and likeness(run, other) >= _SAME_TASK)
    return nsmallest(most, alike, key=lambda other: (other.id != run.id, abs(other.start_ns - run.start_ns)))


def _same_agent(one: Listed, other: Listed) -> bool:
    return (one.name, one.service) == (other.name, other.service)
