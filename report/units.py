"""Durations, counts, money and times, as short as they can be and still be read."""

import time

from ..loaders.spans import EARLIEST_REAL_TIME_NS

_LATEST_TIME_NS = 253_000_000_000 * 10**9  # the end of the year 9999, nearly


def duration(nanoseconds: int) -> str:
    if nanoseconds < 0:
        return "-" + duration(-nanoseconds)
    seconds = nanoseconds / 1e9
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms" if seconds >= 0.0005 or not nanoseconds else "<1 ms"
    if seconds < 99.5:
        return f"{seconds:.1f} s" if seconds < 9.95 else f"{seconds:.0f} s"
    if seconds < 5970:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 172_800 else f"{seconds / 86_400:.0f} d"


def tokens(count: int) -> str:
    if count < 10_000:
        return f"{count:,}"
    return f"{count / 1000:.0f}k" if count < 999_500 else f"{count / 1e6:.1f}M"


def cost(dollars: float | None) -> str:
    if dollars is None:
        return "unknown"
    if 0 < dollars < 0.00005:
        return "<$0.0001"
    return f"${dollars:,.2f}" if dollars >= 0.1 or not dollars else f"${dollars:.4f}"


def clock(time_ns: int, layout: str = "%Y-%m-%d %H:%M:%S") -> str:
    """In the local time zone; empty for a recording with no times."""
    if not EARLIEST_REAL_TIME_NS <= time_ns < _LATEST_TIME_NS:
        return ""
    return time.strftime(layout, time.localtime(time_ns // 10**9))
