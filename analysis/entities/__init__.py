"""The values that a model states, and where each came from."""

from .hearsay import hearsay
from .reading import entities_in
from .trail import follow
from .walk import StepClaims, reply_claims, step_claims

__all__ = ["StepClaims", "entities_in", "follow", "hearsay", "reply_claims", "step_claims"]
