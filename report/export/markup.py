"""Trace text in Markdown, where it must not become a link, an image, HTML, a mention or a heading."""

import re

from ..safe import one_line, printable

_LIVE = re.compile(r"[\\`*_\[\]<>&|~@#]|\$(?!\d)|://|www\.|\w:\w+:|^:\w", re.IGNORECASE)


def code(text: str) -> str:
    shown = one_line(text) or " "
    ticks = _ticks(shown, 1)
    return f"{ticks} {shown} {ticks}" if "`" in shown else f"{ticks}{shown}{ticks}"


def prose(text: str) -> str:
    """For the middle of a line. A word that could be markup is set as code, which also reads well unrendered."""
    return " ".join(map(_word, one_line(text).split(" ")))


def _word(word: str) -> str:
    bare = word.rstrip(".,;").removesuffix("'s")
    return code(bare) + word[len(bare) :] if _LIVE.search(word) else word


def block(text: str) -> str:
    ticks = _ticks(text, 3)
    return f"{ticks}text\n{printable(text).rstrip()}\n{ticks}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
