"""Local copies of remote files. They only ever grow: a file that starts again gets a new copy."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from .host import Range, RemoteFile

_OVERLAP_BYTES = 1024


class Piece:
    """The part of a file from `start` to `stop`, or to its growing end. It has a local file once it has content."""

    def __init__(self, start: int, stop: int | None) -> None:
        self.start = self.position = start
        self.stop = stop
        self.path: Path | None = None
        self.lines = 0
        # Each read takes in the last bytes of the one before. If they differ, the file was rewritten meanwhile.
        self.overlap = b"\n" if start else b""

    def continues_with(self, data: bytes) -> bool:
        return data.startswith(self.overlap)

    def append(self, data: bytes) -> None:
        """`data` starts with the overlap."""
        assert self.path
        new = data[len(self.overlap) :]
        with self.path.open("ab") as local:
            local.write(new)
        self.lines += new.count(b"\n")
        self.position += len(new)
        self.overlap = data[-_OVERLAP_BYTES:]


class Copy:
    """One file's content. `name` is its path under the folder that was asked for."""

    def __init__(self, file: RemoteFile, name: str) -> None:
        self.file = file
        self.name = name
        self.pieces = [Piece(0, None)]
        self.priority = 0
        self.waits_for: list[Copy] = []
        self.compared: tuple[int, int] | None = None  # the size and time at which the end was last read

    def cut(self, line_starts: Sequence[int]) -> None:
        self.pieces = [Piece(*ends) for ends in zip([0, *line_starts], [*line_starts, None], strict=True)]

    def keep_only(self, size: int) -> None:
        self.pieces = [Piece(0, size)]

    @property
    def missing_bytes(self) -> int:
        return sum(max(0, self._end(piece) - piece.position) for piece in self.pieces)

    def next_read(self, most_bytes: int) -> tuple[Piece, Range] | None:
        """The newest part that is missing. A file that changed without growing is read for its overlap alone."""
        for piece in reversed(self.pieces):
            changed = piece.stop is None and piece.position and self.compared != (self.file.size, self.file.modified)
            if piece.position < self._end(piece) or changed:
                stop = max(piece.position, min(self._end(piece), piece.position + most_bytes))
                return piece, Range(self.file, piece.position - len(piece.overlap), stop)
        return None

    def first_line(self, piece: Piece) -> int | None:
        earlier = self.pieces[: self.pieces.index(piece)]
        if any(other.position != other.stop for other in earlier):
            return None
        return 1 + sum(other.lines for other in earlier)

    def _end(self, piece: Piece) -> int:
        return self.file.size if piece.stop is None else piece.stop


def create_under(folder: Path, name: str) -> Path:
    """A new, empty file. It keeps its name where it can, since agent logs refer to the files beside them."""
    *folders, last = [part for part in name.split("/") if part.strip(".")] or ["renamed"]
    try:
        parent = folder
        for part in folders:
            (parent := parent / part).mkdir(exist_ok=True)
        return _create_numbered(parent / last)
    except OSError:  # too long for this system, or a folder where a file used to be
        return _create_numbered(folder / "renamed")


def _create_numbered(wanted: Path) -> Path:
    path = wanted
    for number in itertools.count(2):
        try:
            path.touch(mode=0o600, exist_ok=False)
            break
        except FileExistsError:
            path = wanted.with_name(f"{wanted.stem}~{number}{wanted.suffix}")
    return path
