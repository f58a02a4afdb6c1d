"""The files of a host, listed and read with tools that GNU, BusyBox and BSD systems all have."""

import os
import secrets
import stat
from collections.abc import Sequence
from shlex import quote

from msgspec import Struct

from .shell import Dropped, Shell

_BLOCK_BYTES = 4096
# Device and inode, mode in hex, size, modification time and name, as each family of `stat` spells them.
_STAT_FORMATS = {"-c": "%d:%i %f %s %Y %n", "-f": "%d:%i %Xp %z %m %N"}


class RemoteFile(Struct, frozen=True):
    identity: str  # survives a rename
    size: int
    modified: int  # seconds, by the host's clock
    path: str


class Listing(Struct, frozen=True):
    files: list[RemoteFile]
    errors: list[str]


class Range(Struct, frozen=True):
    file: RemoteFile
    start: int
    stop: int


class Unreadable(Struct, frozen=True):
    """The file is there, but may not be read."""


class Moved(Struct, frozen=True):
    """The path no longer leads to the file that was listed."""


class Host:
    """Every path must start with `/` or `./`, so that no tool takes it for an option. Any call may raise Dropped."""

    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        # File names can hold anything but NUL, which not every `stat` can print.
        self._separator = secrets.token_hex(8)
        shell.log_in()
        commands = [f"stat -L {flag} '{self._separator}{fields}'" for flag, fields in _STAT_FORMATS.items()]
        clock, *trials = shell.run(["date +%s", *(f"{command} / 2>/dev/null" for command in commands)])
        working = [command for command, trial in zip(commands, trials, strict=True) if trial.succeeded]
        if not working or not clock.succeeded:
            raise Dropped("the host has no usable `stat` or `date` command")
        self._stat = working[0]
        self.connected_at = int(clock.output)

    def test(self, path: str, *flags: str) -> list[bool]:
        return [reply.succeeded for reply in self._shell.run(f"test {flag} {quote(path)}" for flag in flags)]

    def find(self, folder: str, expression: Sequence[str]) -> Listing:
        """The regular files, and links to them, that a `find` expression selects under `folder`."""
        words = " ".join(map(quote, ["find", folder, *expression, "(", "-type", "f", "-o", "-type", "l", ")"]))
        found, errors = self._shell.run(
            [f"errors=$({words} -exec {self._stat} {{}} + 2>&1 >&3)", 'printf %s "$errors"']
        )
        lines = errors.output.decode(errors="replace").splitlines()
        # Files come and go while a folder is searched.
        return Listing(self._parse(found.output), [line for line in lines if "No such file" not in line])

    def read(self, ranges: Sequence[Range]) -> list[bytes | Unreadable | Moved]:
        """The bytes of each range, fewer where the file is shorter, in one round trip."""
        paths = " ".join(quote(wanted.file.path) for wanted in ranges)
        *replies, afterwards = self._shell.run(
            [*(_dd(wanted.file, wanted.start, wanted.stop) for wanted in ranges), f"{self._stat} {paths} 2>/dev/null"]
        )
        identities = {file.path: file.identity for file in self._parse(afterwards.output)}
        results: list[bytes | Unreadable | Moved] = []
        for wanted, reply in zip(ranges, replies, strict=True):
            skipped = wanted.start % _BLOCK_BYTES
            if identities.get(wanted.file.path) != wanted.file.identity:
                results.append(Moved())
            elif reply.succeeded:
                results.append(reply.output[skipped : skipped + wanted.stop - wanted.start])
            else:
                results.append(Unreadable())
        return results

    def line_starts(self, file: RemoteFile, near: Sequence[int]) -> list[int]:
        """For each offset, where a line starts soon after it. Sorted, and all inside the file."""
        offsets = [offset - offset % _BLOCK_BYTES for offset in near]
        replies = self._shell.run(f"{_dd(file, offset, file.size)} | head -n 1 | wc -c" for offset in offsets)
        lengths = [int(reply.output) if reply.succeeded else 0 for reply in replies]
        starts = {offset + length for offset, length in zip(offsets, lengths, strict=True) if length}
        return sorted(start for start in starts if start < file.size)

    def _parse(self, output: bytes) -> list[RemoteFile]:
        files: list[RemoteFile] = []
        for record in os.fsdecode(output).split(self._separator)[1:]:
            identity, mode, size, modified, path = record.removesuffix("\n").split(" ", 4)
            if stat.S_ISREG(int(mode, 16)):
                files.append(RemoteFile(identity, int(size), int(modified), path))
        return files


def _dd(file: RemoteFile, start: int, stop: int) -> str:
    """Prints the whole blocks that cover a range: not every `dd` counts bytes, and not every `tail` seeks."""
    first, last = start // _BLOCK_BYTES, (stop - 1) // _BLOCK_BYTES
    return f"dd if={quote(file.path)} bs={_BLOCK_BYTES} skip={first} count={last - first + 1} 2>/dev/null"
