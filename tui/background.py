"""Work that is done off the UI thread, where only the latest request counts."""

from collections.abc import Callable
from functools import partial
from threading import Thread
from typing import TypeVar

Result = TypeVar("Result")

# A second thread lets a quick job overtake a slow one that is no longer wanted.
_MOST_THREADS = 2


class Background:
    """Call it from the UI thread. Its threads are daemons, so a slow job never holds up the exit."""

    def __init__(
        self, deliver: Callable[[Callable[[], object]], object], failed: Callable[[Exception], object]
    ) -> None:
        self._deliver, self._failed = deliver, failed
        self._waiting: Callable[[], None] | None = None
        self._latest = 0
        self._finished = 0
        self._threads = 0

    @property
    def is_busy(self) -> bool:
        return self._finished < self._latest

    def submit(self, job: Callable[[], Result], then: Callable[[Result], object]) -> None:
        """`then` is given the job's result on the UI thread, unless another job has been submitted meanwhile."""
        self._latest += 1
        self._waiting = partial(self._work, self._latest, job, then)
        self._start()

    def cancel(self) -> None:
        self._waiting = None
        self._finished = self._latest = self._latest + 1

    def _start(self) -> None:
        if self._waiting and self._threads < _MOST_THREADS:
            self._threads += 1
            Thread(target=self._waiting, daemon=True).start()
            self._waiting = None

    def _work(self, number: int, job: Callable[[], Result], then: Callable[[Result], object]) -> None:
        try:
            outcome = partial(then, job())
        except Exception as error:
            outcome = partial(self._failed, error)
        self._deliver(partial(self._finish, number, outcome))

    def _finish(self, number: int, outcome: Callable[[], object]) -> None:
        self._threads -= 1
        self._start()
        if number == self._latest:
            self._finished = number
            outcome()
