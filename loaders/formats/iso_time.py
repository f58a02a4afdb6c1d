"""Times written as text."""

from datetime import UTC, datetime, timedelta

from ..values import Json

_EPOCH = datetime.fromtimestamp(0, UTC)
_MICROSECOND = timedelta(microseconds=1)


def read_iso_time(value: Json) -> int | None:
    """Nanoseconds, or None where there are none that a clock could show. A time with no zone is in UTC."""
    if not isinstance(value, str):
        return None
    try:
        time = datetime.fromisoformat(value)
    except ValueError:
        return None
    time_ns = ((time if time.tzinfo else time.replace(tzinfo=UTC)) - _EPOCH) // _MICROSECOND * 1000
    return time_ns if 0 < time_ns < 2**63 else None
