"""A POSIX shell on a host, reached through one `ssh` process."""

import os
import secrets
import select
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress

from msgspec import Struct

from ...problems import InputError

# Authentication, jump hosts and host keys are left to the user's configuration. These only undo what suits a login.
_OPTIONS = (
    *("-T", "-a", "-x", "-C"),
    *("-o", "RemoteCommand=none"),
    *("-o", "ClearAllForwardings=yes"),
    *("-o", "ServerAliveInterval=5"),
)
_NO_PROMPTS = ("-o", "BatchMode=yes", "-o", "ConnectTimeout=10")
_SILENCE_SECONDS = 120
_CHUNK_BYTES = 1 << 20


class Dropped(Exception):
    """The connection failed or ended. The message is what `ssh` said last."""


class Reply(Struct, frozen=True):
    output: bytes
    succeeded: bool


class Shell:
    """Commands go to the shell's standard input, so the user's login shell, whichever it is, only ever sees `sh`."""

    def __init__(self, destination: str, *, may_prompt: bool) -> None:
        self._end = f":{secrets.token_hex(16)}:"
        self._received = bytearray()
        self._complaints = b""
        self._may_prompt = may_prompt
        try:
            self._ssh = subprocess.Popen(
                ["ssh", *_OPTIONS, *(() if may_prompt else _NO_PROMPTS), "--", destination, "sh"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                # BatchMode does not reach the `ssh` of a jump host, so leave that no terminal to ask on.
                start_new_session=not may_prompt,
                env=None if may_prompt else {**os.environ, "SSH_ASKPASS_REQUIRE": "never"},
            )
        except OSError as error:
            raise InputError(f"{destination}: cannot run ssh: {error.strerror}. Install an OpenSSH client.") from None
        assert self._ssh.stdin and self._ssh.stdout and self._ssh.stderr
        self._commands = self._ssh.stdin
        self._output, self._errors = self._ssh.stdout, self._ssh.stderr
        self._pipes = [self._output, self._errors]

    def log_in(self) -> None:
        """Wait until the shell answers, and discard whatever the login scripts print."""
        self.run(["LC_ALL=C; export LC_ALL; exec 3>&1"])
        self._may_prompt = False

    def run(self, commands: Iterable[str]) -> list[Reply]:
        """Run the commands in one round trip. Raises Dropped."""
        lines = [f"{{ {command}; }} </dev/null && printf {self._end}0 || printf {self._end}1\n" for command in commands]
        with suppress(BrokenPipeError):  # reading finds out why
            self._commands.write(os.fsencode("".join(lines)))
            self._commands.flush()
        return [self._next_reply() for _ in lines]

    def hang_up(self) -> None:
        """Makes a `run` on another thread raise Dropped."""
        self._ssh.terminate()

    def close(self) -> None:
        self.hang_up()
        for pipe in (self._commands, self._output, self._errors):
            with suppress(BrokenPipeError):
                pipe.close()
        self._ssh.wait()

    def _next_reply(self) -> Reply:
        end, searched = self._end.encode(), 0
        while (at := self._received.find(end, searched, -1)) < 0:
            searched = max(0, len(self._received) - len(end) - 1)
            self._receive()
        reply = Reply(bytes(self._received[:at]), self._received[at + len(end)] == ord("0"))
        del self._received[: at + len(end) + 1]
        return reply

    def _receive(self) -> None:
        ready = select.select(self._pipes, [], [], None if self._may_prompt else _SILENCE_SECONDS)[0]
        if not ready:
            raise Dropped(f"no answer for {_SILENCE_SECONDS} s")
        if self._errors in ready:
            self._hear(os.read(self._errors.fileno(), _CHUNK_BYTES))
        elif chunk := os.read(self._output.fileno(), _CHUNK_BYTES):
            self._received += chunk
        else:
            said = self._complaints.decode(errors="replace").strip().splitlines()
            raise Dropped(said[-1].strip().rstrip(".") if said else "the connection closed")

    def _hear(self, complaint: bytes) -> None:
        if not complaint:
            self._pipes.remove(self._errors)
        self._complaints = (self._complaints + complaint)[-1000:]
        # Logging in can need more than a prompt: a link to visit, a key to touch, a changed host key.
        if self._may_prompt and sys.stderr.isatty():
            os.write(sys.stderr.fileno(), complaint)
