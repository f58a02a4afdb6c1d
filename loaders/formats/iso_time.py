"""Times written as text."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from ..values import Json, as_text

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


def check_times(records: Iterable[dict[str, Json]]) -> None:
    """Raises ValueError for the first `start_time` or `end_time` that is there and cannot be read."""
    for value in (record.get(key) for record in records for key in ("start_time", "end_time")):
        if value and read_iso_time(value) is None:
            raise ValueError(f"the time {as_text(value)[:40]!r} is not in ISO 8601 form, and was left out")
