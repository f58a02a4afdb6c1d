"""What every feed shares: a private folder, a thread that fills it, and the state that the store polls."""

import shutil
import subprocess
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from ..problems import Problem
from .feed import FeedState

_MOST_PROBLEMS = 1000
_RETRIES = 4
_FIRST_RETRY_SECONDS = 0.25
_SLOWEST_RETRY_SECONDS = 15
# Waits for our end of the pipe to close, which happens however this process dies.
_REMOVE_WHEN_ORPHANED = 'read -r _; rm -rf -- "$1"'


class BackgroundFeed(ABC):
    """`name` is the source as messages may show it. Only `_connect` and then the copying thread change the state."""

    def __init__(self, name: str, *, follow: bool) -> None:
        self.name = name
        self._follow = follow
        self._state = FeedState()
        self._failures = 0
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"copy {name}", daemon=True)
        self._private = Path(tempfile.mkdtemp(prefix="agentsight-")).resolve()
        self.folder.mkdir(mode=0o700)
        self._janitor = subprocess.Popen(
            ["/bin/sh", "-c", _REMOVE_WHEN_ORPHANED, "sh", self._private],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    @property
    def folder(self) -> Path:
        return self._private / "traces"

    def start(self) -> None:
        try:
            self._connect()
        except BaseException:
            self.close()
            raise
        self._thread.start()

    def state(self) -> FeedState:
        return self._state

    def label(self, file: Path) -> str:
        return self.name

    def first_line(self, file: Path) -> int | None:
        return None

    def close(self) -> None:
        self._closing.set()
        self._interrupt()
        if self._thread.is_alive():
            self._thread.join(timeout=1)
        shutil.rmtree(self._private, ignore_errors=True)
        if self._janitor.returncode is None:
            self._janitor.communicate()

    @abstractmethod
    def _connect(self) -> None:
        """Raises InputError. The terminal is still free for prompts."""

    @abstractmethod
    def _copy(self) -> None:
        """Fill the folder until the source ends or `_closing` is set."""

    def _interrupt(self) -> None:  # noqa: B027
        """Wake `_copy` from whatever it waits on."""

    def _keep_trying(self, attempt: Callable[[], None], failure: type[Exception], server: str) -> None:
        """Repeat `attempt` until it returns. Only a feed that follows its source never gives up."""
        while not self._closing.is_set():
            try:
                return attempt()
            except failure as error:
                self._failures += 1
                if self._failures > _RETRIES and not self._follow:
                    raise
                self._update(notice=f"{server}: reconnecting ({error})")
                self._closing.wait(min(_FIRST_RETRY_SECONDS * 2 ** min(self._failures - 1, 10), _SLOWEST_RETRY_SECONDS))
        return None

    def _recovered(self) -> None:
        if self._failures:
            self._failures = 0
            self._update(notice=None)

    def _update(self, **changes: object) -> None:
        self._state = replace(self._state, **changes)

    def _report(self, cause: str, source: str | None = None) -> None:
        problem = Problem(source or self.name, None, cause)
        known = self._state.problems
        if problem not in known and len(known) < _MOST_PROBLEMS:
            self._update(problems=(*known, problem))

    def _run(self) -> None:
        try:
            self._copy()
        except Exception as error:  # whatever it was, those who wait for this feed must hear of it
            if not self._closing.is_set():
                self._report(f"copying stopped: {error}")
                self._update(notice=f"{self.name}: copying stopped")
        finally:
            self._update(caught_up=True, ended=True, progress=None)
