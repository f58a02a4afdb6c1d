"""Lining up two sequences."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rapidfuzz.distance import Indel

type Pair = tuple[int | None, int | None]
type Stretch = tuple[bool, range, range]


def stretches(a: Sequence[str], b: Sequence[str]) -> list[Stretch]:
    """Both sequences, divided into stretches that are equal and stretches that are not.

    Equally good alignments are chosen between in one way, whichever side is first, so swapping them mirrors it.
    """
    if list(b) < list(a):
        return [(is_equal, in_a, in_b) for is_equal, in_b, in_a in stretches(b, a)]
    numbers: dict[str, int] = {}
    coded_a, coded_b = ([numbers.setdefault(key, len(numbers)) for key in keys] for keys in (a, b))
    found: list[Stretch] = []
    done_a = done_b = 0
    for block in Indel.opcodes(coded_a, coded_b).as_matching_blocks():
        if block.a > done_a or block.b > done_b:
            found.append((False, range(done_a, block.a), range(done_b, block.b)))
        done_a, done_b = block.a + block.size, block.b + block.size
        if block.size:
            found.append((True, range(block.a, done_a), range(block.b, done_b)))
    return found


def unequal_pairs(a: Sequence[str], b: Sequence[str]) -> Iterator[Pair]:
    """The items that differ, each with the one that took its place, if any did."""
    for is_equal, in_a, in_b in stretches(a, b):
        if not is_equal:
            yield from zip_longest(in_a, in_b)
