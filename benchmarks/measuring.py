"""The two baselines, and the installed command timed in a pipe or in a pseudo-terminal. Memory needs Linux."""

import os
import re
import select
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import orjson
import pexpect
import pyte

COMMAND = str(Path(sys.executable).with_name("agentsight-tui"))
SIZE = (160, 45)
PATIENCE_SECONDS = 60

_ESCAPE = re.compile(rb"\x1b\[[0-9;?<>=$ ]*[A-Za-z]")
_BARE_APP = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("painted")
Bare().run()
"""


def isolate(folder: Path) -> None:
    """Private cache and settings, and compiled modules that are kept, as they are once a wheel is installed."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.pop("AGENTSIGHT_TUI_CONFIG", None)
    os.environ.update(
        PYTHONPYCACHEPREFIX=str(folder / "compiled"),
        XDG_CACHE_HOME=str(folder / "cache"),
        XDG_CONFIG_HOME=str(folder / "config"),
        TERM="xterm-256color",
    )


def clear_cache() -> None:
    shutil.rmtree(os.environ["XDG_CACHE_HOME"], ignore_errors=True)


def floor(files: Sequence[Path]) -> float:
    """One thread that parses every line and keeps nothing."""
    start = time.perf_counter()
    for path in files:
        with path.open("rb", buffering=4 << 20) as file:
            for line in file:
                orjson.loads(line)
    return time.perf_counter() - start


def bare_app() -> float:
    """An empty Textual app's time to its first paint."""
    with Screen("-c", _BARE_APP, program=sys.executable) as screen:
        return screen.until("painted")


def beside(baseline: Callable[[], float], measure: Callable[[], float], tries: int) -> tuple[float, float]:
    """The try with the median ratio, and its baseline: the quicker of those just before and after it.

    A shared machine's speed drifts by a third within minutes, so one baseline for all would decide the ratios.
    """
    pairs: list[tuple[float, float]] = []
    before = baseline()
    for _ in range(tries):
        seconds, after = measure(), baseline()
        pairs.append((seconds, min(before, after)))
        before = after
    return sorted(pairs, key=lambda pair: pair[0] / pair[1])[tries // 2]


class Memory:
    """Samples the anonymous resident memory of a process and its descendants, in megabytes."""

    def __init__(self, pid: int) -> None:
        self.peak = 0.0
        self._pid = pid
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._sample, daemon=True)
        self._thread.start()

    def now(self) -> float:
        total, pids = 0, [self._pid]
        for pid in pids:
            with suppress(OSError):
                found = re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
                total += int(found[1]) if found else 0
                for children in Path(f"/proc/{pid}/task").glob("*/children"):
                    pids += map(int, children.read_text().split())
        return total * 1024 / 1e6

    def stop(self) -> float:
        self._stop.set()
        self._thread.join()
        return self.peak

    def _sample(self) -> None:
        while not self._stop.wait(0.1):
            self.peak = max(self.peak, self.now())


@dataclass(frozen=True)
class Finished:
    seconds: float
    megabytes: float
    output: bytes
    errors: bytes


def command(*words: object) -> Finished:
    """Exit status 1 only says that something was found."""
    start = time.perf_counter()
    with subprocess.Popen([COMMAND, *map(str, words)], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        memory = Memory(process.pid)
        output, errors = process.communicate()
    seconds = time.perf_counter() - start
    if process.returncode not in (0, 1) or b"Traceback" in errors:
        raise RuntimeError(f"{words} ended with status {process.returncode}: {errors.decode()[-300:]}")
    return Finished(seconds, memory.stop(), output, errors)


class Screen:
    """The program in a pseudo-terminal. Its output is only recorded, as emulating a terminal would take a core."""

    def __init__(self, *words: object, program: str = COMMAND) -> None:
        self._chunks: list[tuple[float, bytes]] = []
        self._searched = 0
        self._start = time.perf_counter()
        self._child = pexpect.spawn(program, list(map(str, words)), dimensions=SIZE[::-1])
        self.memory = Memory(self._child.pid)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.memory.stop()
        self._child.close(force=True)

    def now(self) -> float:
        return time.perf_counter() - self._start

    def until(self, pattern: str) -> float:
        """When text that matches was first drawn, from the previous match on, in seconds since the start."""
        wanted, text = re.compile(pattern.encode()), b""
        deadline = self.now() + PATIENCE_SECONDS
        while self.now() < deadline:
            for place in range(self._searched, len(self._chunks)):
                moment, data = self._chunks[place]
                text = text[-1000:] + data
                if wanted.search(_ESCAPE.sub(b"", text)):
                    self._searched = place
                    return moment
            self._searched = len(self._chunks)
            self._read(1)
        raise TimeoutError(f"{pattern} was never drawn")

    def idle(self, seconds: float) -> None:
        end = self.now() + seconds
        while (left := end - self.now()) > 0:
            self._read(left)

    def settle(self) -> None:
        """Until nothing has been drawn for half a second."""
        deadline = self.now() + PATIENCE_SECONDS
        while self._read(0.5):
            if self.now() > deadline:
                raise TimeoutError("the screen never came to rest")

    def send(self, keys: str) -> None:
        os.write(self._child.child_fd, keys.encode())

    def key_latencies(self, keys: Iterable[str], state: Callable[[list[str]], object] = tuple) -> list[float]:
        """For each key, the time until the `state` of the screen's lines changed. One with no effect counts in full."""
        pressed: list[float] = []
        for key in keys:
            pressed.append(self.now())
            self.send(key)
            self.idle(0.13)
        self.idle(0.5)
        changes = self._changes(state, pressed[0]) if pressed else []
        latencies: list[float] = []
        for moment in pressed:
            changes = [change for change in changes if change > moment]
            latencies.append((changes[0] if changes else self.now()) - moment)
        return latencies

    def _changes(self, state: Callable[[list[str]], object], since: float) -> list[float]:
        emulator = pyte.Screen(*SIZE)
        stream, before, moments = pyte.ByteStream(emulator), None, []
        for moment, data in self._chunks:
            if moment > since and before is None:
                before = state(_lines(emulator))
            stream.feed(data)
            if moment > since and (after := state(_lines(emulator))) not in (before, None):
                before = after
                moments.append(moment)
        return moments

    def _read(self, seconds: float) -> bool:
        if not select.select([self._child.child_fd], [], [], seconds)[0]:
            return False
        try:
            data = os.read(self._child.child_fd, 1 << 16)
        except OSError:
            last = _ESCAPE.sub(b"", b"".join(data for _, data in self._chunks[-5:]))
            raise RuntimeError(f"the program ended: {last.decode(errors='replace')[-500:]}") from None
        self._chunks.append((self.now(), data))
        return True


def _lines(emulator: pyte.Screen) -> list[str]:
    """Without the header, which has a clock."""
    return ["".join(emulator.buffer[y][x].data for x in range(SIZE[0])) for y in range(1, SIZE[1])]


def p95(values: Sequence[float]) -> float:
    return sorted(values)[int(0.95 * (len(values) - 1) + 0.5)]
