"""Word-level differences between two texts. In Chinese, which has no spaces, each character is a word."""

import re

from rapidfuzz.distance import Postfix, Prefix

from .sequences import stretches

type Part = tuple[bool, str, str]  # whether it is the same, and its text on each side

_WORD = re.compile(r"\s+|\d+(?:[.,]\d+)*|[^\W\u2e80-\ud7ff]+|.", re.DOTALL)
_LONGEST = 40_000  # beyond this many characters, only the common start and end are looked for


def word_parts(a: str, b: str) -> list[Part]:
    if len(a) + len(b) > _LONGEST:
        head = a[: Prefix.similarity(a, b)]
        a, b = a[len(head) :], b[len(head) :]
        tail = a[len(a) - Postfix.similarity(a, b) :]
        return [(True, head, head), (False, a.removesuffix(tail), b.removesuffix(tail)), (True, tail, tail)]
    words_a, words_b = _WORD.findall(a), _WORD.findall(b)
    parts: list[Part] = []
    for is_same, in_a, in_b in stretches(words_a, words_b):
        old, new = "".join(words_a[in_a.start : in_a.stop]), "".join(words_b[in_b.start : in_b.stop])
        # A space between two changed words would break one change into two.
        if not is_same and len(parts) > 1 and parts[-1][1].isspace():
            (_, space, _), (_, earlier_old, earlier_new) = parts.pop(), parts.pop()
            old, new = earlier_old + space + old, earlier_new + space + new
        parts.append((is_same, old, new))
    return parts
