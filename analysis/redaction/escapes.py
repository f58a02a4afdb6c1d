"""Reading through escapes, however deeply they nest, and writing back into the text as it stood.

A masked payload keeps every other byte, so a cut result is still the start of the whole one.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable

_ESCAPE = re.compile(
    r"""\\++(?:u(?P<high>[dD][89abAB][0-9a-fA-F]{2})\\++u(?P<low>[dD][c-fC-F][0-9a-fA-F]{2})
             |u(?P<unit>[0-9a-fA-F]{4})|x(?P<byte>[0-9a-f]{2})|(?P<letter>[nrt"'/]))?
       |%(?P<percent>[2-7][0-9A-F])""",
    re.VERBOSE,
)
_LETTERS = {"n": "\n", "r": "\r", "t": "\t"}


def unescaped(text: str) -> str:
    """The text with each escape of JSON, Python or a URL as the one character that it stands for."""
    return _ESCAPE.sub(_character, text) if "\\" in text or "%" in text else text


def _character(escape: re.Match[str]) -> str:
    match escape.lastgroup:
        case None:
            return "\\"
        case "letter":
            return _LETTERS.get(escape["letter"], escape["letter"])
        case "low":
            return bytes.fromhex(escape["high"] + escape["low"]).decode("utf-16-be")
        case group:
            return chr(int(escape[group], 16))


class Original:
    """A text, addressed by places in its unescaped form."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._places = [0]
        self._shifts = [0]
        for escape in _ESCAPE.finditer(text):
            self._shifts.append(self._shifts[-1] + len(escape[0]) - 1)
            self._places.append(escape.end() - self._shifts[-1])

    def between(self, start: int, end: int) -> str:
        return self._text[self._offset(start) : self._offset(end)]

    def replace(self, replacements: Iterable[tuple[int, int, str]]) -> str:
        """The replacements come in order, and do not overlap."""
        pieces: list[str] = []
        done = 0
        for start, end, text in replacements:
            pieces += self._text[done : self._offset(start)], text
            done = self._offset(end)
        return "".join(pieces) + self._text[done:]

    def _offset(self, place: int) -> int:
        return place + self._shifts[bisect_right(self._places, place) - 1]
