"""A moment as a person types it: `90m`, `14:30`, `2027-01-02` or a whole ISO time."""

import re
from datetime import datetime, time, timedelta

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_AGO = re.compile(r"(?:\d+(?:\.\d+)?[smhdw])+")
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?")


def parse_moment(text: str, now_ns: int) -> int:
    """Nanoseconds since the epoch. A time with no zone is local, and one with no date is its latest occurrence."""
    text = text.strip()
    try:
        if _AGO.fullmatch(text):
            seconds = sum(float(count) * _SECONDS[unit] for count, unit in re.findall(r"([\d.]+)(\w)", text))
            return max(now_ns - int(seconds * 1e9), 0)
        if _CLOCK.fullmatch(text):
            now = datetime.fromtimestamp(now_ns / 1e9)
            moment = datetime.combine(now, time.fromisoformat(text if text[2] == ":" else f"0{text}"))
            return _nanoseconds(moment if moment <= now else moment - timedelta(days=1))
        return _nanoseconds(datetime.fromisoformat(text))
    except ValueError, OverflowError:
        raise ValueError(f"{text!r} is no time; write one such as 30m, 2d, 14:30 or 2027-01-02T14:30") from None


def _nanoseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1e6) * 1000
