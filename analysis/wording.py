"""Recognising what a sentence says, in English and Chinese, and quoting it back."""

import re
from collections.abc import Sequence
from functools import cached_property

from ..loaders.values import Json, as_text

_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|\.(?!\s|$))+[.!?。！？]*")


class Phrases:
    """Ways to say one thing: a lower-case pattern on each line, which must start at the start of a word.

    They are compiled on first use, since most runs give most rules nothing to read.
    """

    def __init__(self, lines: str) -> None:
        self._lines = lines

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        choices = "|".join(line.strip() for line in self._lines.strip().splitlines())
        return re.compile(rf"(?:(?<![a-z])|(?![a-z]))(?:{choices})")

    def search(self, text: str) -> re.Match[str] | None:
        return self._pattern.search(_plain(text))

    def starts(self, text: str) -> bool:
        return self._pattern.match(_plain(text[:200]).lstrip()) is not None

    def sentence_in(self, text: str) -> str | None:
        """The first sentence that says it."""
        return next((each for each in sentences(text) if self.search(each)), None) if self.search(text) else None


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")


def sentences(text: str) -> list[str]:
    """Code blocks are not prose."""
    return [found.strip() for found in _SENTENCE.findall(_CODE_BLOCK.sub("\n", text)) if not found.isspace()]


def shorten(text: str, limit: int = 60) -> str:
    line = " ".join(text[: 4 * limit].split())
    return line if len(line) <= limit and len(text) <= 4 * limit else line[: limit - 1].rstrip() + "…"


def quote(text: str, limit: int = 60) -> str:
    return f'"{shorten(text, limit)}"'


def show(value: Json, limit: int = 40) -> str:
    return quote(value, limit) if isinstance(value, str) else shorten(as_text(value) or "null", limit)


def show_call(name: str, arguments: Json) -> str:
    """`get_part("P-1042")`: the values are enough to tell calls apart, and fit a narrow panel."""
    values = list(arguments.values()) if isinstance(arguments, dict) else [] if arguments is None else [arguments]
    return f"{name}({', '.join([show(value, 30) for value in values[:2]] + ['…'] * (len(values) > 2))})"


def listing(items: Sequence[str], limit: int = 3) -> str:
    """`a, b and c`, or `a, b, c and 4 more`."""
    shown = [*items[:limit], f"{len(items) - limit} more"] if len(items) > limit + 1 else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
