"""A model's price and context window: from the settings, or else from the table that genai-prices bundles."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from typing import Protocol

lazy from genai_prices.data_snapshot import get_snapshot
lazy from genai_prices.types import ModelInfo, ModelPrice, TieredPrices

from ..loaders.spans import EARLIEST_REAL_TIME_NS
from ..loaders.steps import ModelStep
from .settings import Price

_PERIOD_S = 1800  # some prices depend on the time of day, and change on the half hour
_LAST_PERIOD = int(datetime(9999, 1, 1, 12, tzinfo=UTC).timestamp()) // _PERIOD_S
_OWN_HARDWARE = ("ollama", "vllm", "llama.cpp", "llamacpp", "lmstudio", "lm_studio", "local")


# The dearest tier first, each with the number of input tokens above which it applies.
type Tiers = tuple[tuple[int, Price], ...]


class PriceNotes(Protocol):
    """Look-ups that were made before, which save loading the table."""

    def get(self, key: str) -> Tiers | None: ...
    def add(self, key: str, tiers: Tiers) -> None: ...


def price_set_for(step: ModelStep, prices: dict[str, Price]) -> Price | None:
    return prices.get(step.snapshot or step.name) or prices.get(step.name)


def listed_price(step: ModelStep, notes: PriceNotes | None = None) -> Price | None:
    """The list price at the time of the call, in the tier that its input falls in. With no time, the latest."""
    period = step.start_ns // (_PERIOD_S * 10**9) if step.start_ns >= EARLIEST_REAL_TIME_NS else _LAST_PERIOD
    for start, price in _tiers(step.snapshot, step.name, step.provider, min(period, _LAST_PERIOD), notes):
        if (step.usage.input_tokens or 0) > start:
            return price
    return None


@lru_cache(maxsize=4096)
def _tiers(snapshot: str | None, name: str, provider: str | None, period: int, notes: PriceNotes | None) -> Tiers:
    always, then = repr((snapshot, name, provider)), repr((snapshot, name, provider, period))
    for key in (always, then):
        if notes and (noted := notes.get(key)) is not None:
            return noted
    model = _find_model(snapshot or name, provider) or _find_model(name, provider)
    tiers = _tiers_of(model, period) if model else ()
    if notes:
        notes.add(then if model and isinstance(model.prices, list) else always, tiers)  # a list has dates or hours
    return tiers


def _tiers_of(model: ModelInfo, period: int) -> Tiers:
    rates = model.get_prices(datetime.fromtimestamp(period * _PERIOD_S, UTC))
    starts = {tier.start for rate in vars(rates).values() for tier in getattr(rate, "tiers", ())}
    tiers: list[tuple[int, Price]] = []
    for start in sorted(starts | {-1}, reverse=True):
        given, written, cache_read, cache_write = (
            _rate(rates, f"{unit}_mtok", start) for unit in ("input", "output", "cache_read", "cache_write")
        )
        if given is not None:
            tiers.append((start, Price(given, written or 0, cache_read, cache_write, model.context_window)))
    return tuple(tiers)


def _rate(rates: ModelPrice, unit: str, start: int) -> float | None:
    rate = getattr(rates, unit)
    if isinstance(rate, TieredPrices):
        rate = next((tier.price for tier in reversed(rate.tiers) if tier.start <= start), rate.base)
    return None if rate is None else float(rate)


@lru_cache(maxsize=1024)
def _find_model(name: str, provider: str | None) -> ModelInfo | None:
    if not name or (provider or "").lower().startswith(_OWN_HARDWARE) or name.lower().startswith(_OWN_HARDWARE):
        return None

    for model_ref, provider_id in _spellings(name, provider):
        try:
            return get_snapshot().find_provider_model(model_ref, None, provider_id, None)[1]
        except LookupError:
            continue
    return None


def _spellings(name: str, provider: str | None) -> Iterator[tuple[str, str | None]]:
    """The recorded provider is often only the client library's, and gateways put the real one in the name."""
    yield name, provider
    for separator in "/:":
        prefix, found, rest = name.partition(separator)
        if found:
            yield rest, prefix
    yield name.rpartition("/")[2], None
    if "." in name.partition("-")[0]:
        yield name, "aws"
