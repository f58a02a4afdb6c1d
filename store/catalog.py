"""Every run that has been listed, where its parts are, and which conversation it belongs to."""

import sys
from bisect import bisect_left, insort
from collections.abc import Iterable

from msgspec import Struct

from ..loaders.listing.fetching import Stored
from ..loaders.listing.parts import Outline, Part
from ..loaders.sources.feed import Window
from ..loaders.spans import EARLIEST_REAL_TIME_NS
from .source_file import SourceFile
from .summary import RunSummary

# The findings look no further than this into a conversation, which keeps the work on a long one linear.
EARLIER_TURNS = 8
LATER_TURNS = 1


class Entry(Struct, eq=False, gc=False):
    id: str
    outline: Outline
    parts: tuple[tuple[SourceFile, bytes], ...]  # locators, oldest file first
    first_file: SourceFile  # holds its earliest span
    ordinal: int  # orders runs that have no times
    summary: RunSummary | None = None  # from its analysis, or a preview
    basis: int | None = None  # names all that the analysis rested on
    rows: tuple[int, int, int] | None = None  # where the spool has its rows for the index
    indexed: bool = False  # the cached tables have its current rows
    arrived_ns: int | None = None  # None if it was there at the start
    silent_ns: int | None = None  # the silence that it is to be judged with
    turn: tuple[str, int, int] | None = None  # its conversation, and its place in that
    attempts: int = 0  # analyses in a row that could not read one of its files
    previewed: int = 0  # its size when it was last previewed

    @property
    def time_ns(self) -> int:
        """When it started, or failing that when its file was written."""
        start_ns = self.outline.start_ns
        return start_ns if start_ns >= EARLIEST_REAL_TIME_NS else self.first_file.modified_ns

    @property
    def stamp(self) -> tuple[tuple[int, int], ...]:
        """Changes whenever its records do."""
        return tuple([(file.token, len(locators)) for file, locators in self.parts])

    def stored(self) -> Stored:
        return Stored(self.id, tuple([(file.location(), locators) for file, locators in self.parts]))

    def is_within(self, window: Window) -> bool:
        return (window.since_ns is None or max(self.time_ns, self.outline.end_ns) >= window.since_ns) and (
            window.until_ns is None or self.time_ns <= window.until_ns
        )


class Catalog:
    """Those who work on runs empty the three sets of what has changed."""

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.grown: dict[Entry, None] = {}  # new records have come
        self.unjudged: dict[Entry, None] = {}  # the analysis may be out of date
        self.unshown: dict[Entry, None] = {}  # the row may be out of date
        self._conversations: dict[str, list[Entry]] = {}

    def add(self, run_id: str, file: SourceFile, part: Part, arrived_ns: int | None = None) -> Entry:
        outline, locators = part.outline, bytes(part.locators)
        outline.name = sys.intern(outline.name)
        if (entry := self.entries.get(run_id)) is None:
            entry = self.entries[run_id] = Entry(run_id, outline, ((file, locators),), file, len(self.entries))
        else:
            if outline.spans and (not entry.outline.spans or outline.start_ns < entry.outline.start_ns):
                entry.first_file = file
            entry.outline.merge(outline)
            parts = dict(entry.parts)
            parts[file] = parts.get(file, b"") + locators
            entry.parts = tuple(sorted(parts.items(), key=lambda part: part[0].seen.number))
        if arrived_ns is not None:
            entry.arrived_ns, entry.silent_ns = arrived_ns, None
        file.latest_ns = max(file.latest_ns, outline.end_ns)
        self.grown[entry] = self.unjudged[entry] = self.unshown[entry] = None
        self.place(entry)
        self._unsettle(entry)
        return entry

    def restore(self, run_id: str, outline: Outline, parts: list[tuple[SourceFile, bytes]]) -> None:
        if len(parts) > 1:
            parts.sort(key=lambda part: part[0].seen.number)
        entry = self.entries[run_id] = Entry(run_id, outline, tuple(parts), parts[0][0], len(self.entries))
        self.grown[entry] = self.unjudged[entry] = self.unshown[entry] = None
        if outline.conversation_id is not None:
            self.place(entry)

    def place(self, entry: Entry) -> None:
        """Put a run among the turns of the conversation that its outline names."""
        outline = entry.outline
        turn = None
        if outline.conversation_id is not None and outline.active:
            turn = (
                outline.conversation_id,
                outline.start_ns,
                0 if entry.time_ns == outline.start_ns else entry.ordinal,
            )
        if turn == entry.turn:
            return
        if entry.turn:
            self._unsettle(entry)
            turns, place = self._find(entry)
            del turns[place]
            if not turns:
                del self._conversations[entry.turn[0]]
        entry.turn = turn
        if turn:
            insort(self._conversations.setdefault(turn[0], []), entry, key=_in_turn)
            self._unsettle(entry)

    def turns(self, entry: Entry) -> list[Entry]:
        """Its whole conversation, oldest first."""
        return self._find(entry)[0]

    def around(self, entry: Entry, earlier: int = EARLIER_TURNS, later: int = LATER_TURNS) -> list[Entry]:
        """The run with its nearest turns, oldest first."""
        turns, place = self._find(entry)
        return turns[max(0, place - earlier) : place + later + 1]

    def in_files(self, files: Iterable[SourceFile]) -> list[Entry]:
        wanted = set(files)
        return [entry for entry in self.entries.values() if any(file in wanted for file, _ in entry.parts)]

    def _find(self, entry: Entry) -> tuple[list[Entry], int]:
        if entry.turn is None:
            return [entry], 0
        turns = self._conversations[entry.turn[0]]
        return turns, 0 if len(turns) == 1 else bisect_left(turns, _in_turn(entry), key=_in_turn)

    def _unsettle(self, entry: Entry) -> None:
        """The turns whose analysis rests on this one."""
        if entry.turn and len(self._conversations[entry.turn[0]]) > 1:
            for turn in self.around(entry, LATER_TURNS, EARLIER_TURNS):
                self.unjudged[turn] = None


def _in_turn(entry: Entry) -> tuple[object, str]:
    return entry.turn, entry.id
