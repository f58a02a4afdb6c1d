"""A line of styled text, measured in terminal cells.

Styles are names from `styles.py`, several if separated by spaces. `fit` and `wrap` make control codes visible, and
every line passes through one of them on its way to a terminal, so those who build lines may use trace text as it is.
"""

import re
from collections.abc import Iterable, Iterator

from rich.cells import cell_len, chop_cells, set_cell_size

from .safe import printable

type Piece = tuple[str, str]  # text, style
type Line = tuple[Piece, ...]


def line(*pieces: Piece | str) -> Line:
    """A bare string is plain text."""
    return tuple([(piece, "") if isinstance(piece, str) else piece for piece in pieces])


def joined(separator: Piece | str, parts: Iterable[Line]) -> Line:
    pieces: list[Piece] = []
    for part in filter(None, parts):
        pieces += (*line(separator), *part) if pieces else part
    return tuple(pieces)


def plain(styled: Line) -> str:
    return "".join([text for text, _ in styled])


def width_of(styled: Line) -> int:
    return sum([cell_len(text) for text, _ in styled])


def restyle(styled: Line, style: str) -> Line:
    """Lay a style over the whole line."""
    return tuple((text, f"{own} {style}") for text, own in styled)


def between(styled: Line, start: int, end: int | None = None) -> Line:
    """The characters from `start` to `end`, with their styles."""
    pieces: list[Piece] = []
    offset = 0
    for text, style in styled:
        if part := text[max(start - offset, 0) : None if end is None else max(end - offset, 0)]:
            pieces.append((part, style))
        offset += len(text)
    return tuple(pieces)


def mark(styled: Line, start: int, end: int, style: str) -> Line:
    """Lay a style over some characters."""
    return (*between(styled, 0, start), *restyle(between(styled, start, end), style), *between(styled, end))


def highlight(styled: Line, pattern: re.Pattern[str] | None, style: str = "match") -> Line:
    if pattern is not None:
        for match in pattern.finditer(plain(styled)):
            styled = mark(styled, *match.span(), style)
    return styled


def fit(styled: Line, width: int, fill: Piece | None = (" ", "")) -> Line:
    """One safe line of `width` cells, cut with an ellipsis or else padded with `fill`."""
    pieces: list[Piece] = []
    room = width
    for text, style in styled:
        # Marks that combine take no cell, so some more characters than cells may be needed.
        text = _shown(text[: 4 * width + 1]).replace("\n", " ").replace("\xa0", " ")
        pieces.append((text, style))
        room -= cell_len(text)
        if room < 0:
            return _cut(pieces, width)
    return (*pieces, (fill[0] * room, fill[1])) if fill and room else tuple(pieces)


def spread(left: Line, right: Line, width: int, fill: Piece = (" ", "")) -> Line:
    """Two texts at the ends of one line. The left one is cut to make room."""
    right = fit(right, width, None)
    return (*fit(left, width - width_of(right), fill), *right)


def wrap(styled: Line, width: int) -> list[Line]:
    """Safe lines of at most `width` cells, broken at line ends, and between words."""
    styled = tuple((_shown(text), style) for text, style in styled)
    return [between(styled, start, end) for start, end in _breaks(plain(styled), max(width, 2))]


def _shown(text: str) -> str:
    return text if text.isascii() and text.isprintable() else printable(text).replace("\t", "    ")


def _cut(pieces: list[Piece], width: int) -> Line:
    kept: list[Piece] = []
    room = width - 1
    for text, style in pieces if width > 0 else ():
        if cell_len(text) > room:
            return (*kept, (set_cell_size(text, room) + "…", style))
        kept.append((text, style))
        room -= cell_len(text)
    return ()


def _breaks(text: str, width: int) -> Iterator[tuple[int, int]]:
    start = 0
    for paragraph in text.split("\n"):
        end = start + len(paragraph)
        while (stop := start + _fitting(text[start : min(end, start + 4 * width)], width)) < end:
            space = text.rfind(" ", start, stop + 1)
            if space < (start + stop) // 2 and not _is_short_word(text[space + 1 : min(end, space + 2 + width)], width):
                space = -1
            yield start, space if space > start else stop
            start = space + 1 if space > start else stop
        yield start, end
        start = end + 1


def _is_short_word(text: str, width: int) -> bool:
    """Chinese may break anywhere, and so must a word that no line can hold."""
    word = text.partition(" ")[0]
    return word.isascii() and len(word) <= width


def _fitting(text: str, width: int) -> int:
    """How many characters fit, and never none of some."""
    if text.isascii():
        return min(len(text), width)
    return len(chop_cells(text, width)[0]) or 1
