"""The same date or time of day."""

from collections.abc import Iterator
from datetime import date

from ..evidence.index import Index
from ..evidence.passages import Fact
from ..reading.entity import Clock, Day


def matching_days(day: Day, index: Index) -> Iterator[Fact]:
    yield from (fact for fact in index.quoting(day.text) if fact.entity.text == day.text)
    orders = [(day.month, day.day), (day.day, day.month)] if day.either_order else [(day.month, day.day)]
    for month, day_of_month in orders:
        for fact in index.days(day.year, month, day_of_month):
            recorded = fact.entity
            if isinstance(recorded, Day) and same_day(day, recorded):
                yield fact


def same_day(stated: Day, recorded: Day) -> bool:
    """Whether the record has each part that is stated. A year is often left out."""
    if stated.year and recorded.year and stated.year != recorded.year:
        return False
    if stated.month is None:
        return stated.weekday == weekday_of(recorded)
    orders = [(recorded.month, recorded.day)]
    if stated.either_order or recorded.either_order:
        orders.append((recorded.day, recorded.month))
    return any(month == stated.month and stated.day in (None, day) for month, day in orders)


def as_date(day: Day, year: int | None = None) -> date | None:
    try:
        return date(day.year or year or 0, day.month or 0, day.day or 0)
    except ValueError:
        return None


def weekday_of(day: Day) -> int | None:
    whole = as_date(day)
    return whole.weekday() if whole and not day.either_order else day.weekday


def matching_clocks(clock: Clock, index: Index) -> Iterator[Fact]:
    for fact in index.clocks(clock.minutes):
        other = fact.entity
        if isinstance(other, Clock) and (clock.minutes == other.minutes or clock.either_half or other.either_half):
            yield fact
