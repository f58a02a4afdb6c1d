"""The `[screen]` table of the settings file."""

import re
from typing import Literal

from msgspec import Struct

from .keys import ACTIONS

_NAMED_KEY = re.compile(
    r"((ctrl|shift|alt)\+)*"
    r"(\S|up|down|left|right|home|end|pageup|pagedown|enter|escape|tab|space|backspace|delete|insert|f\d\d?)"
)


class ScreenSettings(Struct, frozen=True, forbid_unknown_fields=True):
    theme: Literal["dark", "light", "high-contrast", "terminal"] | None = None  # None: the one last picked on screen
    ascii: bool | None = None  # None: where the locale is not UTF-8
    mouse: bool = True
    keys: dict[str, str] = {}  # an action's id, and its keys separated by spaces

    def __post_init__(self) -> None:
        for action, keys in self.keys.items():
            if action not in ACTIONS:
                raise ValueError(f"`keys.{action}` is no action; the actions are {', '.join(ACTIONS)}")
            for key in keys.split():
                if not _NAMED_KEY.fullmatch(key):
                    raise ValueError(f"`keys.{action}`: {key!r} is no key; write keys such as `x`, `ctrl+x` or `f2`")
