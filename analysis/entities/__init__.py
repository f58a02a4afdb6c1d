"""The values that a model states, and where each came from."""

from .hearsay import hearsay
from .reading import entities_in
from .trail import follow
from .walk import reply_claims, step_claims

__all__ = ["entities_in", "follow", "hearsay", "reply_claims", "step_claims"]
