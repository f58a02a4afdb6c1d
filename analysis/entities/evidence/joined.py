"""Many short texts, searched as one."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate


class Joined[T]:
    """A reply may quote thousands of a result's cells, and a loop over the cells for each would take seconds."""

    def __init__(self, owners: list[T], texts: list[str]) -> None:
        self._owners = owners
        self._text = "\0".join(texts)
        self._ends = list(accumulate([len(text) + 1 for text in texts]))

    def holding(self, needle: str) -> Iterator[T]:
        """The owners of the texts that have it, in order."""
        start = 0
        while self._owners and (found := self._text.find(needle, start)) >= 0:
            place = bisect_right(self._ends, found)
            yield self._owners[place]
            start = self._ends[place]
