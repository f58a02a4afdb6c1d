"""Looking for any of a few byte strings, several times faster than `bytes.find` or a pattern does."""

from collections.abc import Buffer, Collection

lazy from ahocorasick_rs import BytesAhoCorasick, MatchKind


class Needles:
    def __init__(self, needles: Collection[bytes]) -> None:
        self.longest = max(map(len, needles), default=0)
        self._find_all = BytesAhoCorasick(needles, MatchKind.LeftmostFirst).find_matches_as_indexes

    def first_in(self, data: Buffer) -> int | None:
        """Every match is listed on the way, so give it no more than a few megabytes."""
        matches = self._find_all(data)
        return matches[0][1] if matches else None
