"""The thresholds and prices that the analysis works with."""

from msgspec import Struct


class Price(Struct, frozen=True, forbid_unknown_fields=True):
    """US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    context_window: int | None = None


class AnalysisSettings(Struct, frozen=True, forbid_unknown_fields=True):
    ignore: tuple[str, ...] = ()  # kinds of finding
    stall_after: float = 60
    stall_after_by_name: dict[str, float] = {}  # for one tool or model
    loop_repeats: int = 3
    loop_window: int = 10
    prices: dict[str, Price] = {}
