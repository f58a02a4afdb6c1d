"""What the store knows of one file."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct, field

from ..loaders.listing.fetching import Location
from ..loaders.listing.lines import LineCounter
from ..loaders.listing.parts import Flaw
from ..loaders.problems import Problem
from ..loaders.sources.files import opened
from ..loaders.sources.tail import SeenFile

_MOST_FLAWS = 10_000

type Layout = Literal["unknown", "lines", "other", "rejected"]


class SourceFile(Struct, eq=False, gc=False):
    seen: SeenFile
    label: str
    layout: Layout = "unknown"  # "lines" is plain OTLP JSON Lines, which is read in place
    token: int = 0  # names the content, across renames and restarts, for as long as it is only appended to
    size: int = 0  # how much of it has been taken on
    mark: int = 0  # of those bytes
    seen_size: int = 0  # its size and time at that moment
    modified_ns: int = 0
    settled_ns: int = -1  # its change time then, if that was so long before that any later write moves it
    has_gaps: bool = False  # some of it could not be read
    finished: bool = False  # read as a file that will not grow
    unlisted: int = 0  # stretches that are waiting or under way
    is_trace: bool = False
    rejection: str | None = None
    outgrown: bool = False  # it grew while the general reader was at it
    gone: bool = False
    drained: bool = False  # it is gone, but all of it was read
    latest_ns: int = 0  # the latest time in any of its spans
    copied: bytearray = bytearray()
    unusual: tuple[tuple[int, int], ...] = ()
    flaws: dict[Flaw, int | None] | None = None  # each with its line, once that is counted
    excess_flaws: int = 0
    reported: Sequence[Problem] = ()
    lines: LineCounter = field(default_factory=LineCounter)

    def location(self) -> Location:
        path, copied = (None, bytes(self.copied)) if self.gone else (self.seen.path, b"")
        return Location(self.seen.number, self.label, path, self.size, self.mark, copied)

    def add_flaw(self, flaw: Flaw) -> None:
        if self.flaws is None:
            self.flaws = {}
        if len(self.flaws) < _MOST_FLAWS:
            self.flaws.setdefault(flaw, None if flaw.offset else flaw.line)
        elif flaw not in self.flaws:
            self.excess_flaws += 1

    def count_lines(self) -> None:
        """Give each flaw its line, which takes reading the file up to there."""
        flaws = self.flaws or {}
        uncounted = sorted((flaw for flaw, line in flaws.items() if line is None and flaw.line), key=_place)
        if not uncounted or self.gone:
            return
        try:
            with opened(self.seen.path) as descriptor:
                for flaw in uncounted:
                    flaws[flaw] = self.lines.lines_before(descriptor, flaw.offset) + (flaw.line or 0)
        except OSError:
            return  # they are reported with no line

    def problems(self, first_line: int | None) -> list[Problem]:
        problems = [
            Problem(self.label, None if line is None or first_line is None else first_line - 1 + line, flaw.cause)
            for flaw, line in sorted((self.flaws or {}).items(), key=lambda item: _place(item[0]))
        ]
        problems = list(dict.fromkeys(problems))  # several spans of a line may have the same flaw
        if self.excess_flaws:
            problems.append(Problem(self.label, None, f"{self.excess_flaws:,} more records could not be read"))
        return problems


def _place(flaw: Flaw) -> tuple[int, int]:
    return flaw.offset, flaw.line or 0
