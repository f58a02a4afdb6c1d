"""The values that a model states, and where each came from."""

from .reading import read_prose
from .trail import follow
from .walk import reply_claims, step_claims

__all__ = ["entities_in", "follow", "reply_claims", "step_claims"]


def entities_in(text: str) -> frozenset[str]:
    """The text's values, each in one spelling that can also be shown, so that two answers can be compared."""
    return frozenset(entity.key for entity in read_prose(text))
