"""Which files the sources hold, and what has happened to each since the last look."""

# Paths are strings here: they keep the user's spelling, and there may be 10,000 to look at before the first paint.
# ruff: noqa: PTH113, PTH116, PTH118, PTH120

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from msgspec import Struct

from ..problems import InputError, Problem
from .files import Identity, as_label, identity, reason, walk


class Root(Struct, frozen=True, eq=False):
    """A file or folder that was named as a source, spelled as the user did."""

    path: str
    is_folder: bool

    @property
    def folder(self) -> str:
        return self.path if self.is_folder else os.path.dirname(self.path) or "."


class SeenFile(Struct, eq=False, gc=False):
    """One file, under whatever name it has now. Files are numbered from the oldest."""

    number: int
    root: Root
    path: str
    identity: Identity
    size: int
    modified_ns: int
    changed_ns: int  # also moves when the file is made readable


class Changes(Struct):
    touched: list[SeenFile] = []  # new or written to, oldest first
    renamed: list[SeenFile] = []
    removed: list[SeenFile] = []


def local_root(source: str) -> Root:
    try:
        mode = os.stat(source).st_mode
    except OSError as error:
        raise InputError(f"{source}: {reason(error)}; give a trace file or a folder of them") from None
    except ValueError:
        raise InputError(f"{source!r} is not a path") from None
    if not stat.S_ISDIR(mode) and not stat.S_ISREG(mode):
        raise InputError(f"{source}: not a regular file; pipe it to standard input and give - as the source")
    if not os.access(source, os.R_OK):
        raise InputError(f"{source}: permission denied")
    return Root(source, stat.S_ISDIR(mode))


class Tail:
    """Files are known by device and inode, so a rename is no new file, and two names for one file count once."""

    def __init__(self, roots: Sequence[Root]) -> None:
        self._roots = roots
        self._files: dict[Identity, SeenFile] = {}
        self._numbers = count()
        self.unreadable: tuple[Problem, ...] = ()

    def scan(self) -> Changes:
        """Look at everything."""
        found: dict[Identity, tuple[Root, str, os.stat_result]] = {}
        unreadable: list[Problem] = []
        for root in self._roots:
            for path, status in walk(root.path) if root.is_folder else _named(root):
                if isinstance(status, str):
                    unreadable.append(Problem(as_label(path), None, status))
                else:
                    found.setdefault(identity(status), (root, path, status))
        self.unreadable = tuple(unreadable)
        changes = Changes()
        for file in [file for key, file in self._files.items() if key not in found]:
            if moved := _find_beside(file):
                found[file.identity] = (file.root, *moved)
            else:
                changes.removed.append(self._files.pop(file.identity))
        self._compare(found.values(), changes)
        return changes

    def check(self, paths: Iterable[str]) -> Changes:
        """Look at these paths only, unless they show that more has happened than writes and new files."""
        found: list[tuple[Root, str, os.stat_result]] = []
        for path in paths:
            try:
                status = os.stat(path)
            except OSError:
                return self.scan()
            known = self._files.get(identity(status))
            root = known.root if known else self._folder_holding(path)
            if root is None or not stat.S_ISREG(status.st_mode) or (known and known.path != path):
                return self.scan()
            found.append((root, path, status))
        changes = Changes()
        self._compare(found, changes)
        return changes

    def renew(self, file: SeenFile) -> SeenFile:
        """Take a file that was truncated or rewritten in place as a new one."""
        renewed = SeenFile(
            next(self._numbers), file.root, file.path, file.identity, file.size, file.modified_ns, file.changed_ns
        )
        self._files[file.identity] = renewed
        return renewed

    def _folder_holding(self, path: str) -> Root | None:
        return next((root for root in self._roots if root.is_folder and path.startswith(_prefix(root.path))), None)

    def _compare(self, found: Iterable[tuple[Root, str, os.stat_result]], changes: Changes) -> None:
        for root, path, status in sorted(found, key=lambda item: (item[2].st_mtime_ns, item[1])):
            key, state = identity(status), (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            file = self._files.get(key)
            if file is None:
                file = self._files[key] = SeenFile(next(self._numbers), root, path, key, *state)
                changes.touched.append(file)
                continue
            if file.path != path:
                file.root, file.path = root, path
                changes.renamed.append(file)
            if state != (file.size, file.modified_ns, file.changed_ns):
                file.size, file.modified_ns, file.changed_ns = state
                changes.touched.append(file)


def _prefix(folder: str) -> str:
    return os.path.join(folder, "")


def _named(root: Root) -> Iterator[tuple[str, os.stat_result]]:
    if os.path.isfile(root.path):
        try:
            yield root.path, os.stat(root.path)
        except OSError:
            return  # between a rotation's rename and its new file


def _find_beside(file: SeenFile) -> tuple[str, os.stat_result] | None:
    """A named file that is rotated gets a name that the user never gave, in the same folder."""
    if file.root.is_folder:
        return None
    try:
        with os.scandir(file.root.folder) as entries:
            for entry in entries:
                if entry.inode() == file.identity[1] and entry.is_file():
                    return os.path.join(os.path.dirname(file.root.path), entry.name), entry.stat()
    except OSError:
        pass
    return None
