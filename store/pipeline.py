"""The store's state, and the stages that work on it in turn: reading, filtering, judging, saving."""

from collections.abc import Iterator
from typing import Protocol

from ..loaders.sources.feed import Window
from .board import Board
from .catalog import Catalog
from .examination import Examiner
from .filtering import Filtering
from .judging import Judging
from .keeping import Keeping
from .reading import Reading
from .silence import Silence
from .sources import Sources
from .summary import Progress
from .workers import Task


class Stage(Protocol):
    done: int

    @property
    def pending(self) -> int: ...

    @property
    def in_flight(self) -> int: ...

    def take(self, most: int, *, here: bool) -> Task | None: ...


class Pipeline:
    def __init__(self, sources: Sources, examiner: Examiner, window: Window, revisions: Iterator[int]) -> None:
        self.sources = sources
        self.examiner = examiner
        self.catalog = Catalog()
        self.keeping = Keeping(examiner.scratch.ring)
        self.filtering = Filtering(self.catalog, examiner, window)
        self.reading = Reading(sources, self.catalog, examiner.scratch.spool, self.keeping, self.filtering)
        self.judging = Judging(self.catalog, self.reading, self.filtering, examiner)
        self.silence = Silence(self.catalog, examiner.options.settings)
        self.board = Board(sources, self.catalog, self.reading, self.filtering, window, revisions)

    @property
    def is_listed(self) -> bool:
        return self.reading.backlog.is_done and self.sources.caught_up

    @property
    def is_filtered(self) -> bool:
        return self.is_listed and self.filtering.is_done and not self.catalog.grown

    @property
    def is_done(self) -> bool:
        return self.is_filtered and self.judging.is_done

    @property
    def last_arrival_ns(self) -> int | None:
        return self.reading.last_arrival_ns if self.sources.follow else None

    def next_stage(self) -> tuple[Stage, int] | None:
        """The first stage with work to hand out, and about how many bytes of it."""
        if self.reading.backlog.has_work:
            return self.reading, self.reading.pending
        if not self.is_listed:
            return None
        self.triage()
        if weight := self.judging.urgent_weight:
            return self.judging, max(weight, self.judging.pending * self.judging.everything)
        if self.filtering.pending:
            return self.filtering, self.filtering.pending
        if self.judging.everything and self.judging.pending:
            return self.judging, self.judging.pending
        return None

    def triage(self) -> None:
        """Once all is listed, queue what has to be done, and take up the analyses that the cache holds."""
        if self.is_listed:
            self.filtering.triage()
            self.judging.triage()

    def progress(self) -> Progress:
        if not self.is_listed:
            return Progress("reading", min(_fraction(self.reading), self.sources.progress))
        if not self.filtering.is_done:
            return Progress("searching", _fraction(self.filtering))
        return Progress("analysing", _fraction(self.judging))

    def review_silence(self) -> None:
        if self.examiner.following:
            self.silence.review(self.judging.open, self.last_arrival_ns)

    def stop_following(self) -> None:
        """Every source has ended, so a run that has not is incomplete."""
        self.examiner.following = False
        self.silence.notice = None
        for entry in self.catalog.entries.values():
            if entry.summary and entry.summary.status == "running":
                entry.basis = entry.silent_ns = self.catalog.unjudged[entry] = None


def _fraction(stage: Stage) -> float:
    return stage.done / max(1, stage.done + stage.in_flight + stage.pending)
