"""The values that can be read out of a text."""

from msgspec import Struct

from ..claims import EntityKind
from .units import Unit


class Written(Struct, frozen=True, gc=False):
    kind: EntityKind
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def key(self) -> str:
        """One spelling for all the ways to write the value."""
        return self.text.casefold().removeprefix("#")


class Quantity(Written, frozen=True, gc=False):
    """A number, without its sign: a refund of 20 is often recorded as -20."""

    value: float
    step: float = 1  # the worth of the last digit written: 0.01 for `4.50`, 100 for `1.68万`
    unit: Unit | None = None
    other_value: float | None = None  # a second reading, as `1.150` has
    spelled: bool = False  # in words

    @property
    def is_count(self) -> bool:
        return self.unit is None and self.step == 1

    @property
    def key(self) -> str:
        return f"{self.value:.15g}" if self.value < 1e15 else self.text


class Day(Written, frozen=True, gc=False):
    """A date, with None for each part that is not written."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None  # Monday is 0
    either_order: bool = False  # `05/06/2024`
    zoned: bool = False  # part of an instant, which falls on another day elsewhere

    @property
    def key(self) -> str:
        return "-".join(f"{part:02}" for part in (self.year, self.month, self.day) if part)


class Clock(Written, frozen=True, gc=False):
    minutes: int  # since midnight
    either_half: bool = False  # `3:30`, with no word of morning or afternoon
    offsets: tuple[int, ...] = ()  # minutes east of UTC; two for a zone with summer time

    @property
    def key(self) -> str:
        return f"{self.minutes // 60:02}:{self.minutes % 60:02}"


class Literal(Written, frozen=True, gc=False):
    """An id, an address or a name, which only its own spelling supports."""


type Entity = Quantity | Day | Clock | Literal
