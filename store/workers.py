"""Low-priority worker processes, started when first needed.

They are plain subprocesses, because those of `multiprocessing` import the caller's main module, need a tracker
process of their own, and outlive a parent that is killed.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from msgspec import Struct

_NICENESS = 10
_MOST_BY_DEFAULT = 4


class Task(Struct, frozen=True):
    """`call` may run in another process. Its result, or else its exception, goes to `done` on the store's thread."""

    call: Callable[[], Any]
    done: Callable[[Any], None]
    local: bool = False  # it uses this process's state


class WorkerError(Exception):
    """A call raised, or its process died."""


def default_worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_BY_DEFAULT)


class Workers:
    """`descriptors` are open in every worker. `on_result` is called on a thread of the pool."""

    def __init__(self, count: int, descriptors: Sequence[int], on_result: Callable[[Task, object], None]) -> None:
        self._count = count
        self._descriptors = descriptors
        self._on_result = on_result
        self._tasks: SimpleQueue[Task | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._processes: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()
        self._closed = False
        self._unfinished = 0

    def submit(self, task: Task) -> None:
        """Another process starts only if all the others are busy."""
        with self._lock:
            self._unfinished += 1
        self._tasks.put(task)
        if len(self._threads) < min(self._count, self._unfinished):
            self._threads.append(threading.Thread(target=self._serve, name="worker", daemon=True))
            self._threads[-1].start()

    def close(self) -> None:
        """Unfinished tasks are dropped."""
        with self._lock:
            self._closed = True
            for process in self._processes:
                process.kill()
        for _ in self._threads:
            self._tasks.put(None)
        for thread in self._threads:
            thread.join()

    def _serve(self) -> None:
        process: subprocess.Popen[bytes] | None = None
        while (task := self._tasks.get()) and not self._closed:
            try:
                process = process or self._spawn()
                result = _ask(process, task.call)
            except (OSError, EOFError, pickle.PickleError) as error:
                status = _end(process)
                process, result = None, WorkerError(f"a worker ended with status {status}" if status else str(error))
            except Exception as error:  # such as a call that cannot be pickled
                result = error
            with self._lock:
                self._unfinished -= 1
            if not self._closed:
                self._on_result(task, result)
        _end(process)

    def _spawn(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise EOFError
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pass_fds=self._descriptors,
                process_group=0,  # Ctrl-C is for us to handle
            )
            self._processes.append(process)
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + _NICENESS)
        return process


def _ask(process: subprocess.Popen[bytes], call: Callable[[], object]) -> object:
    assert process.stdin and process.stdout
    # Wrapped twice, so that the worker's listening thread has nothing to import.
    pickle.dump(pickle.dumps(call), process.stdin)
    process.stdin.flush()
    result, failure = pickle.load(process.stdout)
    return result if failure is None else WorkerError(failure)


def _end(process: subprocess.Popen[bytes] | None) -> int | None:
    if process is None:
        return None
    process.kill()
    with suppress(OSError), process:
        pass
    return process.wait()
