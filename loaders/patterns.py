"""Patterns that are compiled when they are first used, since most runs need few of them."""

import re
from collections.abc import Callable
from functools import cache, partial


def lazy(pattern: str, flags: int = 0) -> Callable[[], re.Pattern[str]]:
    return cache(partial(re.compile, pattern, flags))
