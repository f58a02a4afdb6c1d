"""A quick look at undecoded JSON, which rules out nearly every record that cannot hold some text."""

import re
from collections.abc import Iterable
from itertools import product

from ...loaders.listing.needles import Needles

# Quotes, spaces and punctuation are spelt in too many ways to look for.
_WORDS = re.compile(r"[A-Za-z0-9]+(?:[\s!-/:-@\[-`{-~‘’“”]+[A-Za-z0-9]+){0,7}")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f\s‘’“”\ud800-\udfff]")
_PIECE = re.compile(rf"[A-Za-z0-9]{{1,5}}|{_BEYOND_ASCII.pattern}")  # five letters have 32 spellings
_LONGEST_GLANCED_AT = 1 << 20
_SEPARATOR = r"(?:[^a-z0-9]|[nrtf]|u[0-9a-f]{4}|x[0-9a-f]{2})"
_WIDEST_GAP = 64  # a wider one passes whatever follows it, which keeps the search linear
_MOST_ANCHORS = 3


class Sieve:
    """Looks for the longest parts of some texts, each as it is or escaped. It never has to count backslashes.

    Most records are ruled out at a glance, which looks for every spelling of one short piece at once.
    """

    def __init__(self, *texts: str) -> None:
        self._texts = texts
        piece = max(_PIECE.findall(" ".join(texts)), key=lambda piece: len(piece.encode()), default="")
        self._piece = Needles(_spellings(piece)) if piece else None
        self._characters = [_Anchor("|".join(_cases(one)), one) for one in _longest(_BEYOND_ASCII, texts)]
        self._words = [_Anchor(_in_a_row(_split(part)), "".join(_split(part))) for part in _longest(_WORDS, texts)]

    def __reduce__(self) -> tuple[type[Sieve], tuple[str, ...]]:
        return Sieve, self._texts

    def passes(self, data: bytes | memoryview) -> bool:
        if self._piece and len(data) <= _LONGEST_GLANCED_AT and self._piece.first_in(data) is None:
            return False
        if not all(anchor.is_in(data) for anchor in self._characters):
            return False
        lowered = bytes(data).lower() if self._words else data
        return all(anchor.is_in(lowered) for anchor in self._words)


class _Anchor:
    def __init__(self, pattern: str, characters: str) -> None:
        self._as_it_is = re.compile(pattern.encode()).search
        self._escaped = re.compile(b"|".join(_escaped_forms(characters))).search

    def is_in(self, data: bytes | memoryview) -> bool:
        return bool(self._as_it_is(data) or self._escaped(data))


def _longest(kind: re.Pattern[str], texts: Iterable[str]) -> list[str]:
    parts = dict.fromkeys(part for text in texts for part in kind.findall(text))
    return sorted(parts, key=len, reverse=True)[:_MOST_ANCHORS]


def _split(words: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", words.lower())


def _in_a_row(words: list[str]) -> str:
    first, *rest = words
    if not rest:
        return first
    return f"{first}(?:{_SEPARATOR}{{0,{_WIDEST_GAP}}}?{_in_a_row(rest)}|{_SEPARATOR}{{{_WIDEST_GAP}}})"


def _spellings(piece: str) -> list[bytes]:
    """The piece in any case, and what shows that one of its characters is escaped."""
    return ["".join(spelling).encode() for spelling in product(*map(_cases, piece))] + _escaped_forms(piece)


def _escaped_forms(characters: str) -> list[bytes]:
    """With the hex digits in either case."""
    escapes = (escape for case in _cases(characters) for escape in _escapes(case))
    return [
        (escape[0] + "".join(digits)).encode() for escape in escapes for digits in product(*map(_cases, escape[1:]))
    ]


def _cases(characters: str) -> list[str]:
    return sorted({case for one in characters for case in (one, one.lower(), one.upper()) if len(case) == 1})


def _escapes(character: str) -> list[str]:
    """JSON's and then Python's, without the backslash."""
    code = ord(character)
    if code > 0xFFFF:
        return [f"u{0xDC00 + (code & 0x3FF):04x}", f"U{code:08x}"]
    return [f"u{code:04x}", f"x{code:02x}"] if 0x80 <= code <= 0xFF else [f"u{code:04x}"]
