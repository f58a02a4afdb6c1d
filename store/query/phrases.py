"""Finding a word or a phrase in a payload, as a person would read it: in any case, and with its escapes decoded."""

import re

from msgspec import Struct

from ...loaders.payloads import expand, leaves, opens_a_container, parse, unescape
from ...loaders.values import encode
from .sieve import Sieve

_QUOTES = "\"'‘’“”"
_AROUND = 60  # characters on each side of a match
_MOST_ESCAPINGS = 32
_SPACE_IN_JSON = re.compile(r'(?<=":)|(?<=,)(?=")')  # where one writer puts a space and another none
_OPEN_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{0,3})?\Z")
_SURELY_ESCAPED = re.compile(r"""\\(?:u[0-9a-fA-F]{4}|["'])""")


class Snippet(Struct, frozen=True, gc=False):
    before: str
    match: str
    after: str


class Phrase:
    def __init__(self, text: str) -> None:
        self.sieve = Sieve(text)
        self._pattern = re.compile(_pattern_of(text), re.IGNORECASE)

    def find(self, text: str) -> Snippet | None:
        """A field that has more to say than the match is the better snippet."""
        if not self.sieve.passes(text.encode(errors="replace")):
            return None
        plain = None
        if "\\" not in text and (plain := self._first(text)) is None:
            return None
        value = parse(text)
        if value is text or not (isinstance(value, str) or opens_a_container(text)):
            return plain or self._in_loose_text(text)
        inside = next(filter(None, (self.find(leaf) for _, leaf in leaves(value) if isinstance(leaf, str))), None)
        if inside and (inside.before or inside.after):
            return inside
        # Keys, numbers, and phrases that run from one field into the next.
        return plain or self._first(unescape(encode(expand(value)))) or inside

    def _in_loose_text(self, text: str) -> Snippet | None:
        """In prose, or in JSON that was cut off, a backslash may be an escape or just a backslash."""
        readings = [text]
        while len(readings) < _MOST_ESCAPINGS and (decoded := unescape(readings[-1])) != readings[-1]:
            readings.append(decoded)
        in_order = reversed(readings) if _SURELY_ESCAPED.search(text) else readings
        return next(filter(None, map(self._first, in_order)), None)

    def _first(self, text: str) -> Snippet | None:
        for match in self._pattern.finditer(text):
            start, end = match.span()
            if not _is_inside_an_escape(text, start):
                before = "…" * (start > _AROUND) + text[max(start - _AROUND, 0) : start]
                return Snippet(before, match[0], text[end : end + _AROUND] + "…" * (end + _AROUND < len(text)))
        return None


def _is_inside_an_escape(text: str, place: int) -> bool:
    """The order number 5929 is not in `\\u5929`."""
    opened = _OPEN_ESCAPE.search(text, max(place - 5, 0), place)
    return opened is not None and _SURELY_ESCAPED.match(text, opened.start()) is not None


def _pattern_of(text: str) -> str:
    """Any quote stands for any other, and a space for any white space, or for none beside punctuation or Chinese."""
    pattern = ""
    parts = re.findall(r"\s+|.", _SPACE_IN_JSON.sub(" ", text).strip())
    for place, part in enumerate(parts):
        if part.isspace():
            beside = parts[place - 1] + parts[place + 1]
            pattern += r"\s++" if beside.isalnum() and max(beside) < "\u2e80" else r"\s*+"
        else:
            pattern += f"[{_QUOTES}]" if part in _QUOTES else re.escape(part)
    return pattern
