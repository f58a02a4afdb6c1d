"""Finding the files under a path, and telling later whether a file still holds what it held."""

# Paths are strings here: they keep the user's spelling, and there may be 10,000 to look at before the first paint.
# ruff: noqa: PTH116, PTH120

import os
import stat
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from operator import attrgetter, methodcaller

type Identity = tuple[int, int]

_MARKED_BYTES = 2048


class FileChangedError(OSError):
    """The file was moved, truncated or rewritten since we looked at it."""

    def __str__(self) -> str:
        return "the file was removed or rewritten while it was being read"


def identity(status: os.stat_result) -> Identity:
    """What stays the same when a file is renamed."""
    return status.st_dev, status.st_ino


def mark(descriptor: int, size: int) -> int:
    """A checksum of both ends of a file's first `size` bytes. Appending leaves it as it is."""
    length = min(size, _MARKED_BYTES)
    head, tail = os.pread(descriptor, length, 0), os.pread(descriptor, length, size - length)
    return zlib.crc32(head) << 32 | zlib.crc32(tail)


@contextmanager
def opened(path: str) -> Generator[int]:
    # A file may have become a pipe since we saw it, and opening one of those would block.
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def walk(folder: str) -> Iterator[tuple[str, os.stat_result | str]]:
    """Every file under a folder, with its status or the reason that it cannot be read.

    Links are followed, and each folder is entered once, by its real name if it has one here.
    """
    entered: set[Identity] = set()
    folders = [folder]
    while folders:
        current = folders.pop()
        try:
            if (key := identity(os.stat(current))) in entered:
                continue
            entered.add(key)
            with os.scandir(current) as listing:
                entries = sorted(sorted(listing, key=attrgetter("name")), key=methodcaller("is_symlink"))
        except FileNotFoundError:
            continue
        except OSError as error:
            yield current, reason(error)
            continue
        for entry in entries:
            try:
                status = entry.stat()
            except OSError as error:
                if entry.is_symlink() or not isinstance(error, FileNotFoundError):
                    yield entry.path, reason(error)
                continue
            if stat.S_ISDIR(status.st_mode):
                folders.insert(0 if entry.is_symlink() else len(folders), entry.path)
            else:
                yield entry.path, status if stat.S_ISREG(status.st_mode) else "not a regular file"


def is_side_file(path: str) -> bool:
    """Agents keep these beside their logs, whose readers use them."""
    return path.endswith((".meta.json", ".jsonl.record")) or os.path.dirname(path).endswith("/tool-results")


def as_label(path: str) -> str:
    """A name that is not UTF-8 could be neither printed nor stored."""
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")


def reason(error: OSError) -> str:
    text = error.strerror or str(error)
    return text[:1].lower() + text[1:]
