"""Completes a run that is opened while the backlog is still being listed, by searching the rest for its id."""

import os
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from ..loaders.listing.fetching import Location, Stored
from ..loaders.listing.lines import line_start, next_line_start
from ..loaders.listing.needles import Needles
from ..loaders.listing.otlp_lines import is_otlp_lines, list_lines
from ..loaders.listing.parts import Listing
from ..loaders.listing.stretches import Stretch
from ..loaders.sources.files import opened
from ..loaders.sources.spool import Spool

MOST_STRETCHES = 500  # to search more files than this takes as long as the listing, and holds that up

_STEP = 1 << 20


class Completed(Struct, frozen=True):
    """It is `certain` if nothing that findings could rest on is still unread."""

    stored: Stored
    certain: bool


class _Abandoned(Exception):
    pass


def complete(
    stored: Stored, conversation_id: str | None, unread: Sequence[Stretch], spool: Spool, wanted: Callable[[], bool]
) -> Completed:
    """The search ends early once it is no longer `wanted`."""
    ids = [text.encode() for text in (stored.id, conversation_id) if text]
    needles = [Needles([one]) for one in ids]  # two at once take ten times as long
    parts: dict[int, tuple[Location, bytes]] = {file.number: (file, locators) for file, locators in stored.parts}
    certain = all(map(bytes.isascii, ids))  # otherwise it may be written with escapes
    certain &= len(unread) <= MOST_STRETCHES
    for stretch in unread[:MOST_STRETCHES]:
        try:
            for listing in _listings_with(needles, stretch, spool, wanted):
                for run_id, part in (*listing.parts.items(), *listing.spooled.items()):
                    if run_id == stored.id:
                        _, locators = parts.get(stretch.file.number, (None, b""))
                        parts[stretch.file.number] = (stretch.file, locators + part.locators)
                    elif conversation_id is not None and part.outline.conversation_id == conversation_id:
                        certain = False
        except OSError, _Abandoned:
            certain = False
            if not wanted():
                break
    return Completed(Stored(stored.id, tuple(parts[number] for number in sorted(parts))), certain)


def _listings_with(
    needles: Sequence[Needles], stretch: Stretch, spool: Spool, wanted: Callable[[], bool]
) -> Iterator[Listing]:
    """Of each line that holds a needle."""
    with opened(stretch.file.path or "") as descriptor:
        if stretch.lines is None or not is_otlp_lines(descriptor):
            raise _Abandoned
        (first, end), overlap = stretch.lines, max(needle.longest for needle in needles)
        position = first
        while position < end:
            if not wanted():
                raise _Abandoned
            block = os.pread(descriptor, min(_STEP + overlap, end - position), position)
            hits = [found for needle in needles if (found := needle.first_in(block)) is not None]
            if not hits:
                position += _STEP
                continue
            start = line_start(descriptor, position + min(hits), first)
            position = next_line_start(descriptor, position + min(hits) + 1, end)
            yield list_lines(descriptor, start, position, stretch.origin, spool)
