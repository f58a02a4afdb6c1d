"""Work that is done off the UI thread, where only the latest request counts."""

import time
from collections.abc import Callable
from functools import partial
from threading import Thread

type Call = Callable[[], object]

# A second thread lets a quick job overtake a slow one that is no longer wanted.
_MOST_THREADS = 2
# Requests that come faster than this are from a held key.
_KEY_REPEAT_SECONDS = 0.06
SLOW_SECONDS = 0.25


class Background:
    """Call it from the UI thread. Its threads are daemons, so a slow job never holds up the exit."""

    def __init__(self, deliver: Callable[[Call], object], failed: Callable[[Exception], object]) -> None:
        self._deliver, self._failed = deliver, failed
        self._waiting: Call | None = None
        self._afterwards: Call | None = None
        self._latest = self._finished = self._threads = 0
        self._last_key = self._submitted = 0.0

    @property
    def is_busy(self) -> bool:
        return self._finished < self._latest

    @property
    def is_slow(self) -> bool:
        """Whether the user has waited long enough to wonder."""
        return self.is_busy and time.monotonic() - self._submitted > SLOW_SECONDS

    def submit[Result](
        self, job: Callable[[], Result], then: Callable[[Result], object], *, for_key: bool = False
    ) -> None:
        """`then` is given the job's result on the UI thread, unless another job has been submitted meanwhile.

        While a key is held, a job `for_key` waits a moment, so that only the last is done and drawn.
        """
        self._latest += 1
        self._submitted = time.monotonic()
        is_held = for_key and self._submitted - self._last_key < _KEY_REPEAT_SECONDS
        self._last_key = self._submitted if for_key else self._last_key
        self._waiting = partial(self._work, self._latest, job, then, _KEY_REPEAT_SECONDS * is_held)
        self._start()

    def when_idle(self, call: Call) -> None:
        """For a refresh: if each one replaced the last, none would ever finish while the data keeps changing."""
        if self.is_busy:
            self._afterwards = call
        else:
            call()

    def cancel(self) -> None:
        self._waiting = self._afterwards = None
        self._finished = self._latest = self._latest + 1

    def _start(self) -> None:
        if self._waiting and self._threads < _MOST_THREADS:
            self._threads += 1
            Thread(target=self._waiting, daemon=True).start()
            self._waiting = None

    def _work[Result](
        self, number: int, job: Callable[[], Result], then: Callable[[Result], object], delay: float
    ) -> None:
        if delay:
            time.sleep(delay)
        try:
            outcome = partial(then, job()) if number == self._latest else None
        except Exception as error:
            outcome = partial(self._failed, error)
        self._deliver(partial(self._finish, number, outcome))

    def _finish(self, number: int, outcome: Call | None) -> None:
        self._threads -= 1
        self._start()
        if outcome and number == self._latest:
            self._finished = number
            outcome()
            afterwards, self._afterwards = self._afterwards, None
            if afterwards:
                self.when_idle(afterwards)
