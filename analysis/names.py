"""The words in the name of a tool or a field."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\x00-\x7f]+")


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """`getOrderID`, `get_order_id` and `get-order-id` all give get, order, id."""
    return tuple(word.lower() for word in _WORD.findall(name))


def singular(word: str) -> str:
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-1] if word.endswith("s") and not word.endswith(("ss", "us")) else word
