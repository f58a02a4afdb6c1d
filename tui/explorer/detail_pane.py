"""The page for the row that the tree is on."""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial

from msgspec.structs import replace

from ...report.page import UNFOLD, Page, Section, remark
from ...report.pages.view import Detail, View
from ...report.story import Entry, Story
from ..background import Background
from ..widgets.text_pane import TextPane
lazy from ...report.pages.detail import detail_of

OPENING = Page((), [Section((), [remark("Opening…")])])

_PAGES_KEPT = 8


class DetailPane(TextPane):
    def __init__(self, followed: Callable[[object], object]) -> None:
        super().__init__(chosen=self._follow)
        self.view = View()
        self._followed = followed
        self._subject: tuple[Story, Entry] | None = None
        self._is_another = False  # than the page on screen, and not a newer version of it
        self._matches: tuple[int, ...] = ()
        self._build = lru_cache(_PAGES_KEPT)(_detail_of)

    @cached_property
    def work(self) -> Background:
        return self.shell.background()

    def describe(self, story: Story, entry: Entry, view: View, *, in_place: bool = False) -> None:
        if self._subject and self._subject[0] is not story:
            self._build.cache_clear()
        if self._subject is None:
            self.show(OPENING)
        self._subject, self.view = (story, entry), view
        self._is_another |= not in_place
        self.work.submit(partial(self._build, story, entry, view), self._show, for_key=not in_place)

    def change(self, **changes: object) -> None:
        """Another view of the same step."""
        self.view = replace(self.view, **changes)
        if self._subject:
            self.describe(*self._subject, self.view)

    def clear(self) -> None:
        self.work.cancel()
        self._subject = None
        self.show(Page())

    def to_match(self, direction: int) -> bool:
        """Scroll to the nearest match that is off the screen that way, if there is one."""
        first, end, _ = self.extent()
        beyond = [row for row in self._matches if (row >= end if direction > 0 else row < first)]
        if beyond and not self.work.is_busy:
            self.reveal(beyond[0 if direction > 0 else -1])
        return bool(beyond) and not self.work.is_busy

    def _show(self, detail: Detail) -> None:
        self._matches = detail.matches
        # Until the user moves in a page, each new version of it opens at its own evidence.
        self.show(detail.page, in_place=self.was_moved and not self._is_another, pattern=detail.pattern)
        self._is_another = False

    def _follow(self, link: object) -> None:
        if link == UNFOLD and self._subject:
            self.describe(*self._subject, replace(self.view, unfolded=True), in_place=True)
        else:
            self._followed(link)


def _detail_of(story: Story, entry: Entry, view: View) -> Detail:
    """Naming the function only here keeps its import off the UI thread."""
    return detail_of(story, entry, view)
