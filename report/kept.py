"""Which part of a payload a cut kept, however the part was serialised afterwards."""

import re

from msgspec import Struct
from rapidfuzz.distance import Prefix

from ..loaders.delivery import cut_marker
from ..loaders.payloads import unescape
from .outline import Outline

_NOT_A_LETTER = re.compile(r"\W+")
_STRAY_LETTERS = 5  # what a cut through an escape leaves


class Loss(Struct, frozen=True):
    """The rows from `first` to `last` are lost, but for some characters at either end."""

    first: int
    last: int
    kept_before: int
    kept_after: int
    notice: str  # what was put in their place


def find_loss(whole: Outline, part: str) -> Loss | None:
    """None unless the part is the start of the whole, its end, or both."""
    marker = cut_marker(part)
    before = part[: marker.start()] if marker else part
    verbatim, offset = whole.rows_before(Prefix.similarity(whole.source, before))
    head = _letters(before[offset:])
    matched, used = _rows_matched(whole, range(verbatim, len(whole)), head)
    first = verbatim + matched
    if first == len(whole):
        return None
    in_row = Prefix.similarity(head[used:], _letters(whole.written(first)))
    stray = head[used + in_row :]
    if marker and len(stray) > _STRAY_LETTERS:
        return None
    tail = (_letters(part[marker.end() :]) if marker else stray if len(stray) > _STRAY_LETTERS else "")[::-1]
    from_end, used_of_tail = _rows_matched(whole, range(len(whole) - 1, first, -1), tail)
    last = len(whole) - 1 - from_end
    rest = tail[used_of_tail:]
    if not _letters(whole.written(last))[::-1].startswith(rest[:-_STRAY_LETTERS]):
        return None
    return Loss(
        first,
        last,
        kept_before=_reach(whole.text(first), in_row, before[-8:] if in_row and not stray else ""),
        kept_after=_reach(whole.text(last)[::-1], len(rest), ""),
        notice=marker[0].strip() if marker else "",
    )


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", unescape(unescape(text))).lower().replace("none", "null")


def _rows_matched(whole: Outline, order: range, letters: str) -> tuple[int, int]:
    """How many rows, taken in this order, the letters spell out, and how many letters that takes."""
    used = 0
    for count, index in enumerate(order):
        row = _letters(whole.written(index))[:: order.step]
        if used == len(letters) or not letters.startswith(row, used):
            return count, used
        used += len(row)
    return len(order), used


def _reach(text: str, letters: int, ending: str) -> int:
    """How many characters hold that many letters, and the punctuation after them that `ending` ends with too."""
    match = re.match(rf"(?:\W*\w){{{letters}}}", text)
    reach = match.end() if match else len(text)
    for mark in re.split(r"\w", ending)[-1].replace("\\", "").replace(" ", ""):
        if text[reach:].lstrip().startswith(mark):
            reach = text.index(mark, reach) + 1
    return reach
