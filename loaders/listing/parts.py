"""What listing finds: for each run, a few facts and where its records are."""

import re
import struct
from collections.abc import Callable, Iterable

from msgspec import Struct

from ..conventions.hints import ACTIVITY_MARKS

# A kind, an offset and a length. Packed, because there is one for every span of every run.
LOCATOR = struct.Struct("<BQI")

# False for the JSON of a record that cannot hold what is being searched for.
type Sift = Callable[[memoryview], bool]

_ACTIVITY = re.compile("|".join(map(re.escape, ACTIVITY_MARKS)))


class Kind:
    """A resource or a scope applies to the spans that follow it. Plain numbers, as an enum's are slow to look up."""

    RESOURCE = 0
    SCOPE = 1
    SPAN = 2
    LOG = 3
    SPOOLED = 4  # a record of ours, in the spool


class Outline(Struct, array_like=True, gc=False):
    """A run as far as its spans' headers tell. `active` and `conversation_id` are guesses."""

    name: str = ""
    size: int = 0  # of its records, in bytes
    spans: int = 0
    start_ns: int = 0
    end_ns: int = 0
    ended: bool = False
    active: bool = False
    conversation_id: str | None = None

    def add_span(self, name: str, start_ns: int, end_ns: int | None, is_root: bool) -> None:
        if not self.spans or start_ns < self.start_ns:
            self.start_ns = start_ns
        if is_root or not self.spans:
            self.name = name
        if (latest := end_ns or start_ns) > self.end_ns:
            self.end_ns = latest
        if is_root and end_ns:
            self.ended = True
        self.spans += 1

    def add_keys(self, keys: Iterable[str]) -> None:
        self.active = self.active or _ACTIVITY.search(" ".join(keys)) is not None

    def merge(self, other: Outline) -> None:
        self.size += other.size
        if not other.spans:
            return
        if other.ended or not self.spans:
            self.name = other.name
        self.start_ns = min(self.start_ns, other.start_ns) if self.spans else other.start_ns
        self.end_ns = max(self.end_ns, other.end_ns)
        self.spans += other.spans
        self.ended |= other.ended
        self.active |= other.active
        self.conversation_id = self.conversation_id or other.conversation_id


class Part(Struct, array_like=True, gc=False):
    """What one stretch of one file holds of one run."""

    outline: Outline
    locators: bytearray


class Flaw(Struct, frozen=True, array_like=True, gc=False):
    """A problem whose line may not be known yet: `line` counts from 1 at `offset`, or is None if it has none."""

    offset: int
    line: int | None
    cause: str


class Listing(Struct, array_like=True):
    parts: dict[str, Part] = {}
    spooled: dict[str, Part] = {}
    flaws: list[Flaw] = []
    unusual: list[tuple[int, int]] = []  # the ranges of a plain file that went through the general reader
    sifted_out: dict[str, int] = {}  # the size of each of the `parts` in which no record passed
    is_trace: bool = True
    rejection: str | None = None  # why not, once that is certain
