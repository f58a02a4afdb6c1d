"""The run that is open: its tree, its cause and its detail, kept on the same step."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property, partial

from msgspec.structs import replace

from ...analysis.finding import Finding, Hypothesis
from ...report.lines import line
from ...report.page import Page, Section, row
from ...report.pages.cause import cause_page
from ...report.pages.view import GoTo, View
from ...report.story import Entry, Story
from ...store.store import Store
from ...store.summary import RunSummary
from ..background import Background
from ..crash import failure_message
from ..widgets.pane import Pane
from ..widgets.text_pane import TextPane
from .detail_pane import OPENING, DetailPane
from .story_tree import StoryTree
lazy from ...analysis.entities.claims import Mention


class OpenRun:
    def __init__(
        self, store: Store, activate: Callable[[Pane], object], go_to_run: Callable[[str, int | None], object]
    ) -> None:
        self.tree = StoryTree(self.visit, lambda: activate(self.detail))
        self.cause = TextPane(moved=self.follow, chosen=self._enter_cause)
        self.detail = DetailPane(self.follow)
        self.summary: RunSummary | None = None
        self.plumbing = False
        self.has_moved = False  # until then, each new version of the run opens on its cause
        self.matches: Sequence[int] = ()  # the entries that hold what is being searched for
        self.wanted: GoTo | None = None  # where to land in a run that is being opened
        self._store, self._activate, self._go_to_run = store, activate, go_to_run
        self._trail: list[tuple[Entry, View]] = []

    @cached_property
    def work(self) -> Background:
        return self.tree.shell.background()

    @property
    def story(self) -> Story | None:
        return self.tree.story

    @property
    def is_opening(self) -> bool:
        """Whether the panes still show another run than the one that was asked for."""
        return self.work.is_busy and (self.story and self.story.run.id) != (self.summary and self.summary.id)

    def open(self, summary: RunSummary | None, *, for_key: bool = False) -> None:
        before, self.summary = self.summary, summary
        if summary is None:
            self.work.cancel()
            self._clear()
        elif before is None or before.id != summary.id:
            if self.story is None:
                self.cause.show(OPENING)
            self.reload(for_key=for_key)
        elif before.revision != summary.revision or (self.wanted and self.wanted.run_id == summary.id):
            self.work.when_idle(self.reload)

    def reload(self, *, for_key: bool = False) -> None:
        if self.summary:
            job = partial(self._read, self.summary, self.plumbing, self.tree.shell.keymap.caption("diff"))
            self.work.submit(job, self._show, for_key=for_key)

    def visit(self, entry: Entry, *, finding: Finding | None = None, mention: Mention | None = None) -> None:
        """Go to an entry, as the user asked."""
        self.has_moved = True
        self._trail.clear()
        self._point_at(entry, replace(self.detail.view, finding=finding, mention=mention, unfolded=False))

    def follow(self, link: object) -> None:
        story, here, view, trail = self.story, self.tree.current, self.detail.view, list(self._trail)
        if story is None or here is None:
            return
        match link:
            case GoTo(step, str(run_id)):
                self._go_to_run(run_id, step)
            case GoTo(step):
                self.visit(story.locate(step))
            case Mention():
                self.visit(story.of_step.get(link.step, here), mention=link)
            case Finding():
                self.visit(story.entry_of(link), finding=link)
            case Hypothesis():
                entry, finding = story.place_of(link)
                self.visit(entry, finding=finding)
            case _:
                pass
        if self.detail.is_active:
            self._trail = [*trail, (here, view)]

    def retrace(self) -> bool:
        """Go back over the last link that was followed, if any."""
        if not self._trail:
            return False
        self._point_at(*self._trail.pop())
        return True

    def nearest(self, stops: Sequence[int], direction: int) -> Entry | None:
        """The next of some entries, given in order by their indexes, from the one that the tree is on."""
        if self.story is None or (here := self.tree.current) is None:
            return None
        place = bisect_right(stops, here.index) if direction > 0 else bisect_left(stops, here.index) - 1
        return self.story.entries[stops[place]] if 0 <= place < len(stops) else None

    def search(self, pattern: re.Pattern[str] | None, matches: Sequence[int] = ()) -> None:
        self.tree.pattern, self.matches = pattern, matches
        self.tree.redraw()
        self.detail.change(search=pattern)

    def _read(self, summary: RunSummary, plumbing: bool, diff_key: str) -> tuple[Story | None, Page]:
        """Off the UI thread."""
        try:
            story = Story(self._store.diagnose(summary.id), plumbing=plumbing)
        except Exception as error:
            return None, Page(line("This run cannot be shown"), [Section((), [row((failure_message(error), "lost"))])])
        return story, cause_page(story, summary, diff_key)

    def _show(self, read: tuple[Story | None, Page]) -> None:
        story, cause = read
        here, view = self.tree.current, self.detail.view
        is_same = story is not None and self.story is not None and self.story.run.id == story.run.id
        wanted = self.wanted if self.wanted and story and self.wanted.run_id == story.run.id else None
        self.has_moved &= is_same
        self._trail.clear()
        if story is None:
            self._clear()
        elif self.has_moved and self.story and here and not wanted:
            entry = story.by_identity.get(here.identity) or story.locate(None, here.span_id or "")
            self.matches = sorted(story.indexes_of(self.story, self.matches))
            self.tree.tell(story, entry)
            self.detail.describe(story, entry, view, in_place=entry.identity == here.identity)
        else:
            entry, finding = story.opening()
            if wanted and wanted.step is not None:
                entry, finding, self.has_moved = story.locate(wanted.step), None, True
            self.wanted, self.tree.pattern, self.matches = None if wanted else self.wanted, None, ()
            self.tree.tell(story, entry)
            stays = is_same and here is not None and entry.identity == here.identity and finding == view.finding
            fresh = View(exact=view.exact, attributes=view.attributes, finding=finding)
            self.detail.describe(story, entry, fresh, in_place=stays)
        self.cause.show(cause, in_place=is_same)

    def _point_at(self, entry: Entry, view: View) -> None:
        if self.story:
            self.tree.point_at(entry)
            self.detail.describe(self.story, entry, view)

    def _enter_cause(self, link: object) -> None:
        self.follow(link)
        self._activate(self.detail)

    def _clear(self) -> None:
        self.tree.tell(None, None)
        self.cause.show(Page())
        self.detail.clear()
