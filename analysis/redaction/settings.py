"""What the user adds to, or takes from, the built-in rules."""

import re

from msgspec import Struct


class RedactionSettings(Struct, frozen=True, forbid_unknown_fields=True):
    patterns: dict[str, str] = {}  # a placeholder's name, and a regular expression; group 1 is masked if it has one
    keys: tuple[str, ...] = ()  # fields whose values are masked
    keep: tuple[str, ...] = ()  # values that are never masked, such as the support desk's own address

    def __post_init__(self) -> None:
        for name, pattern in self.patterns.items():
            if not re.fullmatch(r"[A-Za-z]+(?:_[A-Za-z]+)*", name):
                raise ValueError(f"the pattern's name {name!r} may hold only letters and underscores")
            try:
                re.compile(pattern)
            except re.error as error:
                raise ValueError(f"the pattern {name!r} is not a regular expression: {error}") from None
