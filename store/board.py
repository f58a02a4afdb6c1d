"""Turns the store's state into snapshots."""

import time
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ..loaders.problems import Problem
from ..loaders.sources.feed import Window
from ..loaders.sources.files import is_side_file
from .catalog import Catalog
from .examination import Examiner
from .filtering import Filtering
from .judging import unanalysed
from .reading import Reading
from .run_list import RunList
from .source_file import SourceFile
from .sources import Sources
from .summary import Snapshot

_PREVIEWED_ROWS = 50
_PREVIEWED_BYTES = 2 << 20


class Board:
    def __init__(
        self,
        sources: Sources,
        catalog: Catalog,
        reading: Reading,
        filtering: Filtering,
        window: Window,
        revisions: Iterator[int],
    ) -> None:
        self.rows = RunList()
        self.refused: str | None = None  # a file that was named is no trace
        self.outdated = False  # for a change that is in no row and no file
        self._sources = sources
        self._catalog = catalog
        self._reading = reading
        self._filtering = filtering
        self._window = window
        self._revisions = revisions
        self._problems: dict[SourceFile, Sequence[Problem]] = {}
        self._passed_over: dict[SourceFile, Problem] = {}
        self._listed: tuple[list[Problem], list[Problem]] = ([], [])

    @property
    def is_stale(self) -> bool:
        return bool(self.outdated or self._catalog.unshown or self._reading.troubled)

    def snapshot(self) -> Snapshot:
        """With the rows as `update_rows` last left them."""
        problems, passed_over = self._troubles()
        self.outdated = False
        return Snapshot(
            runs=self.rows.shown(),
            hidden=self.rows.hidden(),
            flagged=self.rows.flagged,
            total=self.rows.total,
            total_with_hidden=sum(self.rows.totals.values()),
            problems=problems,
            passed_over=passed_over,
            listening=self._sources.listening,
        )

    def error(self, final: bool) -> str | None:
        """Why there is nothing to show. Until the listing is `final`, that can only be a named file."""
        problems, passed_over = self._troubles()
        if self.refused or not final or any(entry.outline.spans for entry in self._catalog.entries.values()):
            return self.refused
        if problems:
            return f"nothing could be read: {problems[0]}"
        if self._sources.feeds and len(passed_over) == 1:
            return str(passed_over[0])
        if self._sources.feeds and not passed_over and self._window != Window():
            return None  # the feed has left out what is outside the window
        traces = any(file.is_trace for file in self._reading.files.values())
        return f"{self._sources.name}: {'there are no spans in it' if traces else 'no trace files found'}"

    def update_rows(self) -> None:
        unshown, self._catalog.unshown = self._catalog.unshown, {}
        revision = next(self._revisions)
        for entry in unshown:
            if not entry.outline.spans or not entry.is_within(self._window):
                self.rows.remove(entry)
                continue
            row = entry.summary or unanalysed(entry, self._sources.follow)
            if not row.revision or row.source is not entry.first_file.label:
                row = replace(row, revision=revision, source=entry.first_file.label)
                entry.summary = entry.summary and row
            self.rows.put(entry, row, listed=self._filtering.matches(entry, row))

    def preview(self, examiner: Examiner, seconds: float) -> None:
        """Fill in some of the first screen of rows, while they wait for their analysis."""
        self.update_rows()
        end = time.thread_time() + seconds
        for row in self.rows.shown(_PREVIEWED_ROWS):
            entry = self._catalog.entries[row.id]
            if row.analysed or entry.previewed == entry.outline.size or entry.outline.size > _PREVIEWED_BYTES:
                continue
            entry.summary, entry.previewed = examiner.preview(entry.stored()), entry.outline.size
            self._catalog.unshown[entry] = None
            if time.thread_time() > end:
                return

    def _troubles(self) -> tuple[list[Problem], list[Problem]]:
        if self._reading.troubled:
            self.outdated = True
            self._update_problems()
        problems, passed_over = self._listed
        reported = [problem for state in self._sources.states.values() for problem in state.problems]
        return [*problems, *reported], [*self._reading.tail.unreadable, *passed_over]

    def _update_problems(self) -> None:
        troubled, self._reading.troubled = self._reading.troubled, set()
        for file in troubled:
            self._problems.pop(file, None)
            self._passed_over.pop(file, None)
            if not file.unlisted:
                file.count_lines()
            if file.flaws and not file.unlisted:
                file.reported = file.problems(self._sources.first_line(file.seen))
            if file.flaws and file.reported:
                self._problems[file] = file.reported
            if not (file.is_trace or file.gone or file.unlisted):
                self._pass_over(file)
        self._listed = (
            [problem for file in sorted(self._problems, key=_name) for problem in self._problems[file]],
            [self._passed_over[file] for file in sorted(self._passed_over, key=_name)],
        )

    def _pass_over(self, file: SourceFile) -> None:
        if file.seen.root.is_folder and is_side_file(file.seen.path):
            return
        problem = Problem(file.label, None, file.rejection or "it holds no trace so far")
        # A file that later takes a named file's place is no reason to stop.
        if (
            file.rejection
            and self._sources.is_named(file.seen)
            and not (self._sources.follow and self._catalog.entries)
        ):
            self.refused = str(problem)
        else:
            self._passed_over[file] = problem


def _name(file: SourceFile) -> tuple[str, int]:
    return file.label, file.seen.number
