"""The thresholds and prices that the analysis works with."""

from typing import Annotated

from msgspec import Meta, Struct

type Seconds = Annotated[float, Meta(gt=0, le=1e9)]


class Price(Struct, frozen=True, forbid_unknown_fields=True):
    """US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    context_window: int | None = None


class AnalysisSettings(Struct, frozen=True, forbid_unknown_fields=True):
    ignore: tuple[str, ...] = ()  # kinds of finding
    stall_after: Seconds = 60
    stall_after_by_name: dict[str, Seconds] = {}  # for one tool or model
    loop_repeats: Annotated[int, Meta(ge=2)] = 3
    loop_window: Annotated[int, Meta(ge=2)] = 10
    prices: dict[str, Price] = {}
