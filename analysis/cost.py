"""What each model call cost, and how full its context window was."""

from msgspec import Struct


class Meter(Struct, frozen=True, kw_only=True):
    """The readings of one model call. None is "unknown"."""

    step: int
    cost: float | None = None  # US dollars
    context_tokens: int | None = None
    context_window: int | None = None

    @property
    def fullness(self) -> float | None:
        """The share of the window that the request took up."""
        if self.context_tokens is None or not self.context_window:
            return None
        return self.context_tokens / self.context_window
