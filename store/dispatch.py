"""Decides where work is done: a little of it right here, and a lot of it in the workers."""

import math
import time
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from ..loaders.listing.fetching import Scratch
from .judging import Judging
from .pipeline import Pipeline
from .settings import StoreSettings
from .workers import Task, Workers, default_worker_count

_WORKER_TASK_BYTES = 4 << 20
_LOCAL_TASK_BYTES = 1 << 19  # some 10 ms of analysis, after which the store's thread can answer questions
_LIVE_BYTES = 2 << 20  # with a screen to keep responsive, or workers at hand, no more than this is done here
_IDLE_SECONDS = 10
# The first analyses load the whole price list, which doubles a worker's size, and note the prices that they need.
# So with a long backlog one fresh worker does these alone, which spares the others that, and is then replaced.
_LONG_BACKLOG_BYTES = 256 << 20
_WARMING_BYTES = 32 << 20


class Dispatcher:
    """`post` brings a worker's result back to the store's thread."""

    def __init__(self, settings: StoreSettings, scratch: Scratch, post: Callable[[Callable[[], None]], None]) -> None:
        self._count = default_worker_count() if settings.workers is None else settings.workers
        self._descriptors = (scratch.spool.descriptor, scratch.ring.descriptor)
        self._post = post
        self._workers: Workers | None = None
        self._under_way = 0
        self._idle_since = 0.0
        self._warming = False

    def can_dispatch(self, pipeline: Pipeline) -> bool:
        return self._has_room(pipeline.judging) and pipeline.next_stage() is not None

    def dispatch(self, pipeline: Pipeline, *, small: int, live: bool) -> bool:
        """Hand out one task, if there is one. Returns whether there was."""
        if (found := pipeline.next_stage()) is None:
            return False
        stage, weight = found
        alone = not self._count or (stage is pipeline.judging and pipeline.judging.is_for_one_run)
        if alone or weight <= (min(small, _LIVE_BYTES) if live or self._workers else small):
            self.run_here(stage.take(_LOCAL_TASK_BYTES, here=True))
        elif not self._has_room(pipeline.judging):
            return False
        elif task := stage.take(_task_bytes(weight), here=False):
            warming = stage is pipeline.judging and _is_warming(pipeline.judging)
            (self._submit if warming == self._warming else self.run_alone)(task)
            self._warming = warming
        return True

    def run_here(self, task: Task | None) -> None:
        if task is None:
            return
        try:
            result = task.call()
        except Exception as error:  # the task's owner decides what it costs
            result = error
        task.done(result)

    def run_alone(self, task: Task | None) -> None:
        """For a task that needs much memory: the idle workers give theirs back first."""
        if not self._under_way:
            self.close()
        if task is not None and self._count:
            self._submit(task)
        else:
            self.run_here(task)

    def run_last(self, task: Task | None) -> None:
        """The same, and its worker ends with it, since that keeps much of the memory."""
        self.run_alone(task and replace(task, done=partial(self._finish_last, task)))

    def rest(self) -> None:
        """Workers that have had nothing to do for a while end."""
        if self._workers and not self._under_way and time.monotonic() - self._idle_since > _IDLE_SECONDS:
            self.close()

    def close(self) -> None:
        if self._workers:
            self._workers.close()
            self._workers = None

    def _has_room(self, judging: Judging) -> bool:
        if self._warming and judging.in_flight:
            return False
        return self._under_way < 2 * max(1, self._count)

    def _submit(self, task: Task) -> None:
        if task.local:
            self.run_here(task)
            return
        if self._workers is None:
            self._workers = Workers(self._count, self._descriptors, self._on_result)
        self._under_way += 1
        self._workers.submit(task)

    def _on_result(self, task: Task, result: object) -> None:
        self._post(partial(self._finish, task, result))

    def _finish(self, task: Task, result: object) -> None:
        self._under_way -= 1
        self._idle_since = time.monotonic()
        task.done(result)

    def _finish_last(self, task: Task, result: object) -> None:
        self._idle_since = -math.inf  # so `rest` ends the workers at its next call
        task.done(result)


def _task_bytes(backlog: int) -> int:
    """Longer tasks split fewer runs, and shorter ones let the workers finish together."""
    return _WORKER_TASK_BYTES * (2 if backlog > _LONG_BACKLOG_BYTES else 1)


def _is_warming(judging: Judging) -> bool:
    return judging.done < _WARMING_BYTES and judging.pending > _LONG_BACKLOG_BYTES
