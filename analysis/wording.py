"""Recognising what a sentence says, in English and Chinese, and quoting it back."""

import re
from collections.abc import Sequence
from functools import cached_property

from ..loaders.values import Json, as_text
from .volatile import is_volatile

_CONTINUATION = re.compile(r"\n *\.\.\. ")
_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|\.(?!\s|$))+[.!?。！？]*")
_WORD = re.compile(r"[a-z]{3,}|[\u4e00-\u9fff]+")
_ENDING = re.compile(r"(?=[aemisy])(?<=\w{3})(?:ations?|ments?|ing|ed|es|e|s|y|ies|ied|ic)$")
_COMMON_WORDS = """
    the and for are was were been being you your yours our ours they them their this that these those with from have
    has had not but can could would should will shall may might must please what which who when where why how there
    here about into any all some just also its does did get got let need want like know tell give one out now then
    than too very sure okay yes thanks thank hello help more use using
"""
_COMMON = frozenset(_COMMON_WORDS.split())
_COMMON_CHINESE = re.compile(
    "请问|什么|可以|一下|需要|告诉|提供|[的了吗呢吧啊是在我你您他她它们这那哪个和与请要想帮给把有就都也很]"
)
_READABLE = re.compile(r"(?i)\b(?:the|is|are|your?|has|have|and|to|of|it|i|we|for|done|all|been)\b|[\u4e00-\u9fff]")
_KANA = re.compile(r"[\u3040-\u30ff]")


class Phrases:
    """Ways to say one thing: a lower-case pattern on each line, which must start at a word or at its `n't`.

    A line that opens with `... ` continues the last. They are compiled on first use,
    since most runs give most rules nothing to read.
    """

    def __init__(self, lines: str) -> None:
        self._lines = lines

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        choices = "|".join(line.strip() for line in _CONTINUATION.sub("", self._lines).strip().splitlines())
        return re.compile(rf"(?<![a-z](?=[a-z])(?!n't))(?:{choices})")

    def search(self, text: str) -> re.Match[str] | None:
        return self._pattern.search(_plain(text))

    def starts(self, text: str) -> bool:
        return self._pattern.match(_plain(text[:200]).lstrip()) is not None

    def without(self, text: str) -> str:
        return self._pattern.sub(" ", _plain(text))


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")


def sentences(text: str) -> list[str]:
    """Code blocks are not prose."""
    return [found.strip() for found in _SENTENCE.findall(_CODE_BLOCK.sub("\n", text)) if not found.isspace()]


def is_question(sentence: str) -> bool:
    return sentence.endswith(("?", "？"))


def is_readable(text: str) -> bool:
    """In another language, a phrase that we do not find may be there all the same."""
    return bool(_READABLE.search(text)) and not _KANA.search(text)


def topics(text: str) -> set[str]:
    """What the text is about: the stems of its less common words, and its pairs of Chinese characters."""
    found: set[str] = set()
    for word in set(_WORD.findall(text.lower())) - _COMMON:
        if word.isascii():
            found.add(stem(word))
        else:
            found.update(part[at : at + 2] for part in _COMMON_CHINESE.split(word) for at in range(len(part) - 1))
    return found


def stem(word: str) -> str:
    """`ship`, `ships`, `shipped`, `shipping` and `shipment` have one stem."""
    root = _ENDING.sub("", word)
    return root[:-1] if len(root) > 3 and root[-1] == root[-2] else root


def shorten(text: str, limit: int = 60) -> str:
    line = " ".join(text[: 4 * limit].split())
    return line if len(line) <= limit and len(text) <= 4 * limit else line[: limit - 1].rstrip() + "…"


def quote(text: str, limit: int = 60) -> str:
    return f'"{shorten(text, limit)}"'


def show(value: Json, limit: int = 40) -> str:
    return quote(value, limit) if isinstance(value, str) else shorten(as_text(value) or "null", limit)


def show_call(name: str, arguments: Json) -> str:
    """`get_part("P-1042")`: the values are enough to tell calls apart, and fit a narrow panel."""
    if isinstance(arguments, dict):
        values = [value for key, value in arguments.items() if not is_volatile(key)]
    else:
        values = [] if arguments is None else [arguments]
    return f"{name}({', '.join([show(value, 30) for value in values[:2]] + ['…'] * (len(values) > 2))})"


def listing(items: Sequence[str], limit: int = 3) -> str:
    """`a, b and c`, or `a, b, c and 4 more`."""
    shown = [*items[:limit], f"{len(items) - limit} more"] if len(items) > limit + 1 else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def seconds(duration_ns: int) -> str:
    count = duration_ns / 1e9
    if count < 120:
        return f"{count:.2g} s" if count < 10 else f"{count:.0f} s"
    return f"{count / 60:.0f} min" if count < 7200 else f"{count / 3600:.0f} h"
