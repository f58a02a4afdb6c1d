"""The installed command in a real pseudo-terminal, read through a terminal emulator."""

import os
import sys
import time
from pathlib import Path

import pexpect
import pyte

COMMAND = str(Path(sys.executable).with_name("agentsight-tui"))
PATIENCE_SECONDS = 60


class Terminal:
    def __init__(self, *words, size=(100, 30), program=COMMAND, cwd=None, **environment):
        self.screen = pyte.Screen(*size)
        self.written = b""
        self._stream = pyte.ByteStream(self.screen)
        inherited = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
        environment = inherited | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"} | environment
        self.child = pexpect.spawn(program, list(map(str, words)), dimensions=size[::-1], env=environment, cwd=cwd)
        self.child.delaybeforesend = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)

    @property
    def text(self):
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return "\n".join("".join(row[x].data for x in range(self.screen.columns)).rstrip() for row in rows)

    def send(self, keys):
        self.child.send(keys)

    def resize(self, columns, lines):
        self.screen.resize(lines, columns)
        self.child.setwinsize(lines, columns)

    def read(self, seconds=0.05):
        """What comes within that time, or None once the program has gone."""
        try:
            data = self.child.read_nonblocking(1 << 16, seconds)
        except pexpect.TIMEOUT:
            return b""
        except pexpect.EOF:
            return None
        self.written += data
        self._stream.feed(data)
        return data

    def until(self, holds):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not holds():
            assert self.read() is not None or holds(), f"the program ended:\n{self.text}"
            assert time.monotonic() < deadline, f"the screen stayed like this:\n{self.text}"

    def sees(self, *texts):
        self.until(lambda: all(text in self.text for text in texts))

    def exit_status(self):
        self.until(lambda: self.read() is None)
        self.child.close()
        return self.child.exitstatus

    @property
    def is_restored(self):
        """Whether the main screen, the cursor and the mouse are back as they were."""
        pairs = [(b"?1049h", b"?1049l"), (b"?25l", b"?25h"), (b"?1000h", b"?1000l"), (b"?7l", b"?7h")]
        return all(0 <= self.written.rfind(taken) < self.written.rfind(given) for taken, given in pairs)
