"""What each model call cost, and how full its context window was."""

from msgspec import Struct

from ..loaders.runs import Run
from ..loaders.steps import ModelStep, Usage
from .prices import PriceNotes, listed_price, price_set_for
from .settings import Price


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


def meters_of(run: Run, prices: dict[str, Price], notes: PriceNotes | None = None) -> dict[int, Meter]:
    return {step.index: _meter(step, prices, notes) for step in run.model_steps}


def total_cost(meters: dict[int, Meter]) -> float | None:
    """Over the calls that recorded their tokens, as the token totals are. One unknown price makes it unknown."""
    costs = [meter.cost for meter in meters.values() if meter.cost is not None or meter.context_tokens]
    return None if not costs or None in costs else sum(cost or 0 for cost in costs)


def _meter(step: ModelStep, prices: dict[str, Price], notes: PriceNotes | None) -> Meter:
    """The user's price comes first, then a cost that was recorded, then the list price."""
    usage = step.usage
    recorded = step.recorded_cost or None  # platforms write 0 for a model that they have no price for
    if usage.input_tokens is None:
        return Meter(step=step.index, cost=recorded, context_window=step.context_window)
    own = price_set_for(step, prices)
    listed = None if own and own.context_window else listed_price(step, notes)
    cost = _cost(usage, own) if own else recorded or (_cost(usage, listed) if listed else None)
    window = (own and own.context_window) or step.context_window or (listed and listed.context_window) or None
    return Meter(step=step.index, cost=cost, context_tokens=usage.input_tokens, context_window=window)


def _cost(usage: Usage, price: Price) -> float:
    fresh = max((usage.input_tokens or 0) - usage.cache_read_tokens - usage.cache_write_tokens, 0)
    return (
        fresh * price.input
        + usage.cache_read_tokens * (price.input if price.cache_read is None else price.cache_read)
        + usage.cache_write_tokens * (price.input if price.cache_write is None else price.cache_write)
        + (usage.output_tokens or 0) * price.output
    ) / 1e6
