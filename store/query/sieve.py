"""A quick look at undecoded JSON, which rules out nearly every record that cannot hold some text."""

import re
from collections.abc import Callable, Iterable

# Some words of ASCII in a row, or one other character. Quotes, spaces and punctuation are spelt in too many ways.
_ANCHOR = re.compile(r"[A-Za-z0-9]+(?:[\s!-/:-@\[-`{-~‘’“”]+[A-Za-z0-9]+){0,7}|[^\x00-\x7f\s‘’“”]")
_WORD = re.compile(r"[a-z0-9]+")
_SEPARATOR = r"(?:[^a-z0-9]|[nrtf]|u[0-9a-f]{4}|x[0-9a-f]{2})"
_WIDEST_GAP = 64  # a wider one passes whatever follows it, which keeps the search linear
_MOST_ANCHORS = 3
_RARITY_BEYOND_ASCII = 4  # such a character is about as rare as this many letters in a row

_Search = Callable[[bytes], object]


class Sieve:
    """Looks for the rarest parts of some texts, each as it is or escaped. It never has to count backslashes."""

    def __init__(self, *texts: str) -> None:
        parts = dict.fromkeys(part for text in texts for part in _ANCHOR.findall(text))
        rarest = sorted(parts, key=lambda part: len(part) if part[0].isascii() else _RARITY_BEYOND_ASCII, reverse=True)
        self._anchors = [_searches(part) for part in rarest[:_MOST_ANCHORS]]

    def passes(self, lowered: bytes) -> bool:
        for as_it_is, escaped in self._anchors:  # noqa: SIM110 (a generator would cost a tenth of the search)
            if not (as_it_is(lowered) or escaped(lowered)):
                return False
        return True


def _searches(part: str) -> tuple[_Search, _Search]:
    if part[0].isascii():
        words = _WORD.findall(part.lower())
        as_it_is, cases = _in_a_row(words), _cases("".join(words))
    else:
        cases = _cases(part)
        as_it_is = "|".join(cases)
    escaped = "|".join(escape for case in cases for escape in _escapes(case))
    return re.compile(as_it_is.encode(errors="ignore")).search, re.compile(escaped.encode()).search


def _in_a_row(words: list[str]) -> str:
    first, *rest = words
    if not rest:
        return first
    return f"{first}(?:{_SEPARATOR}{{0,{_WIDEST_GAP}}}?{_in_a_row(rest)}|{_SEPARATOR}{{{_WIDEST_GAP}}})"


def _cases(characters: Iterable[str]) -> list[str]:
    return sorted({case for one in characters for case in (one, one.lower(), one.upper()) if len(case) == 1})


def _escapes(character: str) -> list[str]:
    """JSON's and then Python's, in lower case and without the backslash."""
    code = ord(character)
    if code > 0xFFFF:
        return [f"u{0xDC00 + (code & 0x3FF):04x}", f"u{code:08x}"]
    return [f"u{code:04x}", f"x{code:02x}"] if 0x80 <= code <= 0xFF else [f"u{code:04x}"]
