"""How to copy a large file: not at all, from its start, or in pieces with its end first."""

from enum import Enum, auto
from io import BytesIO
from pathlib import Path

from ...formats.format import Origin
from ...payloads import parse_start
from ...reading.file_reader import FileReader
from ...reading.recognition import format_of

LARGE_BYTES = 4 << 20
HEAD_BYTES = 128 << 10
_FIRST_PIECE_BYTES = 1 << 20
_LARGEST_PIECE_BYTES = 64 << 20


class Layout(Enum):
    NO_TRACE = auto()
    IN_ORDER = auto()
    SEPARATE_LINES = auto()


def layout_of(head: bytes, folder: Path) -> Layout:
    """`folder` is the only place where the head may send the reader for other files."""
    reader = FileReader(Origin(folder / "head", folder), "")
    for _ in reader.read(False, BytesIO(head)):
        pass
    if reader.rejection:
        return Layout.NO_TRACE
    first, newline, _ = head.decode("utf-8-sig", "replace").lstrip().partition("\n")
    if newline and not first.rstrip().endswith("}"):
        return Layout.IN_ORDER
    known = format_of(parse_start(first))
    return Layout.SEPARATE_LINES if known and known.self_contained else Layout.IN_ORDER


def cut_offsets(size: int) -> list[int]:
    """A small piece at the end, for the first screen, and ever larger ones before it."""
    offsets: list[int] = []
    step = _FIRST_PIECE_BYTES
    while (size := size - step) > 0:
        offsets.append(size)
        step = min(2 * step, _LARGEST_PIECE_BYTES)
    return offsets
