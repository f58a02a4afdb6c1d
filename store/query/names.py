"""The value of a term such as `tool:get_*,search`."""

from fnmatch import fnmatchcase
from functools import lru_cache

from msgspec import Struct


class Names(Struct, frozen=True):
    patterns: tuple[str, ...]
    is_literal: bool = False  # it was quoted, so case and `*` count

    def include(self, name: str | None) -> bool:
        if name is None:
            return False
        return name in self.patterns if self.is_literal else _fits(name, self.patterns)

    def widened(self, before: str, after: str) -> Names:
        return self if self.is_literal else Names(tuple(before + pattern + after for pattern in self.patterns))


@lru_cache(1024)
def _fits(name: str, patterns: tuple[str, ...]) -> bool:
    only_stars = (pattern.lower().replace("[", "[[]").replace("?", "[?]") for pattern in patterns)
    return any(fnmatchcase(name.lower(), pattern) for pattern in only_stars)
