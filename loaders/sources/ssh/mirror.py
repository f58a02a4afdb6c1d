"""Keeps a local folder up with a host's files, newest first. It holds no connection, so a new one carries on."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from ..feed import Window
from .copies import Copy, Piece, create_under
from .host import Host, Moved, Range, RemoteFile, Unreadable
from .layout import HEAD_BYTES, LARGE_BYTES, Layout, cut_offsets, layout_of
from .order import by_urgency, give_way
from .selection import Folder, Named

_BATCH_BYTES = 2 << 20
_BATCH_FILES = 64
# A run that reaches into the window, or an earlier turn of its conversation, may be in a file written before it.
_WINDOW_MARGIN_SECONDS = 86_400


class Mirror:
    """`report` takes a file's name and what is wrong with it."""

    def __init__(
        self, selection: Folder | Named, folder: Path, window: Window, report: Callable[[str, str], None]
    ) -> None:
        self._selection = selection
        self._folder = folder
        self._oldest = 0 if window.since_ns is None else window.since_ns // 10**9 - _WINDOW_MARGIN_SECONDS
        self._report = report
        self._copies: dict[str, Copy] = {}  # by identity
        self._unplanned: set[Copy] = set()
        self._behind: list[Copy] = []  # the most urgent last
        self._absent: set[str] = set()
        self.origins: dict[Path, tuple[Copy, Piece]] = {}
        self.copied_bytes = 0
        self.is_stale = True

    @property
    def is_behind(self) -> bool:
        return bool(self._behind)

    @property
    def missing_bytes(self) -> int:
        return sum(copy.missing_bytes for copy in self._behind)

    def look(self, host: Host) -> None:
        """Find what is new, renamed or gone."""
        listing = self._selection.listing(host, self._copies)
        for error in listing.errors:
            self._report("", error)
        listed = {file.identity: file for file in sorted(listing.files, key=self._selection.names)}
        # A search can miss a file that is renamed under it, so a file is gone only when two in a row lack it.
        absent = self._copies.keys() - listed.keys()
        for identity in absent & self._absent:
            self._abandon(self._copies[identity], "removed", self._copies[identity].missing_bytes)
        self._absent = absent & self._copies.keys()
        for identity, file in listed.items():
            if copy := self._copies.get(identity):
                copy.file = file
            elif not self._is_too_old(file):
                self._begin(file)
        present = [copy for identity, copy in self._copies.items() if identity in listed]
        self._behind = by_urgency([copy for copy in present if copy.next_read(1)])
        self.is_stale = bool(self._absent)

    def copy_some(self, host: Host) -> None:
        """One round trip's worth of the most urgent bytes."""
        reads: list[tuple[Copy, Piece, Range]] = []
        room = _BATCH_BYTES
        for copy in reversed(self._behind[-_BATCH_FILES:]):
            if copy in self._unplanned:
                self._plan(host, copy)
            if read := copy.next_read(room):
                reads.append((copy, *read))
                room -= read[1].stop - read[1].start
                if room <= 0 or len(copy.pieces) > 1:  # its older pieces come before any older file
                    break
        results = host.read([wanted for _, _, wanted in reads]) if reads else []
        for (copy, piece, wanted), result in zip(reads, results, strict=True):
            self._accept(copy, piece, wanted, result)
        while self._behind and not self._behind[-1].next_read(1):
            self._behind.pop()

    def _plan(self, host: Host, copy: Copy) -> None:
        if copy.file.size > LARGE_BYTES:
            [head] = host.read([Range(copy.file, 0, HEAD_BYTES)])
            layout = layout_of(head, self._folder) if isinstance(head, bytes) else Layout.IN_ORDER
            if layout is Layout.SEPARATE_LINES:
                copy.cut(host.line_starts(copy.file, cut_offsets(copy.file.size)))
            elif layout is Layout.NO_TRACE:
                copy.keep_only(HEAD_BYTES)  # enough for the store to turn it down in its own words
        self._unplanned.discard(copy)

    def _accept(self, copy: Copy, piece: Piece, wanted: Range, result: bytes | Unreadable | Moved) -> None:
        if isinstance(result, Unreadable):
            self._report(copy.name, "cannot be read; check its permissions")
            self._behind.remove(copy)
        elif isinstance(result, Moved):
            self._wait_for_next_look(copy)
        elif not piece.continues_with(result) or (piece.stop and len(result) < wanted.stop - wanted.start):
            self._abandon(copy, "overwritten", sum(old.stop - old.position for old in copy.pieces if old.stop))
            self._wait_for_next_look(copy)
        elif not wanted.start and give_way(copy, result, self._behind):
            self._behind = by_urgency(self._behind)
        else:
            if len(result) < wanted.stop - wanted.start:
                copy.file = replace(copy.file, size=wanted.start + len(result))
            self._store(copy, piece, result)

    def _store(self, copy: Copy, piece: Piece, data: bytes) -> None:
        if piece.path is None:
            # The store may ask for the label as soon as the file has content.
            piece.path = create_under(self._folder, copy.name)
            self.origins[piece.path] = copy, piece
        self.copied_bytes += len(data) - len(piece.overlap)
        piece.append(data)
        if piece.stop is None:
            copy.compared = copy.file.size, copy.file.modified

    def _begin(self, file: RemoteFile) -> None:
        copy = self._copies[file.identity] = Copy(file, file.path.removeprefix(self._selection.folder).lstrip("/"))
        if file.size:
            self._unplanned.add(copy)
        else:  # that it exists can matter: a subagent's log nests under its parent's, however empty
            self._store(copy, copy.pieces[0], b"")

    def _wait_for_next_look(self, copy: Copy) -> None:
        self._behind.remove(copy)
        self.is_stale = True

    def _abandon(self, copy: Copy, fate: str, lost_bytes: int) -> None:
        del self._copies[copy.file.identity]
        self._unplanned.discard(copy)
        if lost_bytes:
            self._report(copy.name, f"{fate} on the host before {lost_bytes:,} of its bytes were copied")

    def _is_too_old(self, file: RemoteFile) -> bool:
        return file.modified < self._oldest and file.size > LARGE_BYTES and isinstance(self._selection, Folder)
