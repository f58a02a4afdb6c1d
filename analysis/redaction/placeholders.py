"""What stands in for a masked value: `[EMAIL_1]`. It needs no escaping, so it fits at any depth of JSON."""

import re

PLACEHOLDER = re.compile(r"\[(?P<kind>[A-Z]+(?:_[A-Z]+)*)_(?P<number>[1-9]\d{0,8})\]")


def placeholder(kind: str, number: int) -> str:
    return f"[{kind}_{number}]"


def without_numbers(text: str) -> str:
    """Each export numbers its own placeholders, so only their kinds can be compared."""
    return PLACEHOLDER.sub(r"[\g<kind>]", text)
