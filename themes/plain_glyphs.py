"""The screen in ASCII, for a terminal whose locale is not UTF-8."""

import unicodedata

from rich.cells import cell_len

_STAND_INS = {
    "-": "─—–−╌╸",
    "=": "━═≈",
    "|": "│┃▏▐",
    "+": "┬├┌┐┘┤┴┼",
    "`": "└↳",
    ">": "▶▸→›»",
    "<": "←‹«◀",
    "v": "▾↓",
    "^": "↑",
    "#": "█▇▆",
    "o": "▅▄○",
    "_": "▃▂▁",
    ".": "·…⋯░",
    "*": "●★◆•✱",
    "x": "×",
    "X": "✗✂",
    "/": "÷✓",
    "@": "↻",
    "0": "∅",
    "!": "≠⚠",
    "w": "✎",
    '"': "“”",
    "'": "‘’",
}
_TO_ASCII = {glyph: stand_in for stand_in, glyphs in _STAND_INS.items() for glyph in glyphs}


def in_ascii(text: str) -> str:
    """As many cells as before, so that columns stay aligned."""
    return text if text.isascii() else "".join(map(_stand_in, text))


def _stand_in(character: str) -> str:
    base = _TO_ASCII.get(character) or unicodedata.normalize("NFKD", character)[0]
    return (base if base.isascii() else "?") * cell_len(character)
