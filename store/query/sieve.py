"""A quick look at undecoded JSON, which rules out nearly every record that cannot hold some text."""

import re
from collections.abc import Callable

# Quotes, spaces and punctuation are spelt in too many ways to look for.
_ANCHOR = re.compile(r"[a-z0-9]+|[^\x00-\x7f\s‘’“”]")
_MOST_ANCHORS = 3
_RARITY_BEYOND_ASCII = 4  # such a character is about as rare as this many letters in a row

_Search = Callable[[bytes], object]


class Sieve:
    """Looks for a few parts of the text, each as it is or escaped. It never has to count backslashes."""

    def __init__(self, text: str) -> None:
        parts = dict.fromkeys(_ANCHOR.findall(re.sub("[A-Z]+", lambda letters: letters[0].lower(), text)))
        rarest = sorted(parts, key=lambda part: len(part) if part.isascii() else _RARITY_BEYOND_ASCII, reverse=True)
        self._anchors = [_spellings(part) for part in rarest[:_MOST_ANCHORS]]

    def passes(self, lowered: bytes) -> bool:
        for as_it_is, escaped in self._anchors:
            if not (as_it_is(lowered) or escaped(lowered)):
                return False
        return True


def _spellings(part: str) -> tuple[_Search, _Search]:
    cases = sorted({case for one in part for case in (one, one.lower(), one.upper()) if len(case) == 1})
    as_it_is = [part] if part.isascii() else cases
    return _any_of(as_it_is), _any_of([escape for case in cases for escape in _escapes(case)])


def _escapes(character: str) -> list[str]:
    """JSON's and then Python's, in lower case and without the backslash."""
    code = ord(character)
    if code > 0xFFFF:
        return [f"u{0xDC00 + (code & 0x3FF):04x}", f"u{code:08x}"]
    return [f"u{code:04x}", f"x{code:02x}"] if 0x80 <= code <= 0xFF else [f"u{code:04x}"]


def _any_of(texts: list[str]) -> _Search:
    return re.compile(b"|".join(re.escape(text.encode(errors="replace")) for text in texts)).search
