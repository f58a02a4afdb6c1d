"""A quick look at undecoded JSON, which rules out nearly every record that cannot hold some text."""

import re
from collections.abc import Iterable

# Quotes, spaces and punctuation are spelt in too many ways to look for.
_WORDS = re.compile(r"[A-Za-z0-9]+(?:[\s!-/:-@\[-`{-~‘’“”]+[A-Za-z0-9]+){0,7}")
_CASELESS = re.compile(r"[0-9]{3,}|[^\x00-\x7f\s‘’“”]")
_SEPARATOR = r"(?:[^a-z0-9]|[nrtf]|u[0-9a-f]{4}|x[0-9a-f]{2})"
_WIDEST_GAP = 64  # a wider one passes whatever follows it, which keeps the search linear
_MOST_ANCHORS = 3


class Sieve:
    """Looks for the longest parts of some texts, each as it is or escaped. It never has to count backslashes.

    Lowering the bytes costs as much as the rest, so digits and characters beyond ASCII are looked for first.
    """

    def __init__(self, *texts: str) -> None:
        self._caseless = [_Anchor(_any_case(part), part) for part in _longest(_CASELESS, texts)]
        self._words = [_Anchor(_in_a_row(_split(part)), "".join(_split(part))) for part in _longest(_WORDS, texts)]

    def passes(self, data: bytes) -> bool:
        for anchor in self._caseless:
            if not (anchor.as_it_is(data) or anchor.escaped(data)):
                return False
        lowered = data.lower() if self._words else data
        return all(anchor.as_it_is(lowered) or anchor.escaped(lowered) for anchor in self._words)


class _Anchor:
    def __init__(self, pattern: str, characters: str) -> None:
        escapes = "|".join(escape for case in _cases(characters) for escape in _escapes(case))
        self.as_it_is = re.compile(pattern.encode(errors="ignore")).search
        self.escaped = re.compile(
            re.sub("[a-f]", lambda digit: f"[{digit[0]}{digit[0].upper()}]", escapes).encode()
        ).search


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


def _any_case(part: str) -> str:
    return part if part.isascii() else "|".join(_cases(part))


def _cases(characters: str) -> list[str]:
    return sorted({case for one in characters for case in (one, one.lower(), one.upper()) if len(case) == 1})


def _escapes(character: str) -> list[str]:
    """JSON's and then Python's, without the backslash."""
    code = ord(character)
    if code > 0xFFFF:
        return [f"u{0xDC00 + (code & 0x3FF):04x}", f"U{code:08x}"]
    return [f"u{code:04x}", f"x{code:02x}"] if 0x80 <= code <= 0xFF else [f"u{code:04x}"]
