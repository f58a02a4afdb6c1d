"""The tree of one run, with its waterfall."""

import re
from bisect import bisect_left
from collections.abc import Callable

from ...report.ids import short_id
from ...report.lines import Line, highlight, line
from ...report.run_lines import totals
from ...report.story import Entry, Story
from ...report.story_lines import entry_line
from ..widgets.list_pane import ListPane


class StoryTree(ListPane[Entry]):
    def __init__(self, moved: Callable[[Entry], object], entered: Callable[[], object]) -> None:
        super().__init__((), self._draw_entry, moved=moved, chosen=lambda _: entered())
        self.story: Story | None = None
        self.pattern: re.Pattern[str] | None = None
        self._folded: set[int] = set()

    def tell(self, story: Story | None, at: Entry | None) -> None:
        """What the user folded stays so in a later version of the same run."""
        before, self.story = self.story, story
        if story is None or at is None:
            self.caption, self.remark = line("Steps"), ()
            self.show(())
            return
        if before and before.run.id == story.run.id:
            self._folded = story.indexes_of(before, self._folded)
        else:
            self._folded = set(story.folded_at_first)
        self.caption = line(short_id(story.run.id), "  ", story.run.name)
        self.remark = totals(story.diagnosis)
        self.items = story.unfolded(self._folded)
        self.point_at(at)

    def point_at(self, entry: Entry) -> None:
        """Move the cursor without telling anyone, unfolding what hides the entry."""
        if self.story:
            hiding = self._folded & {ancestor.index for ancestor in self.story.ancestors(entry)}
            self._refold(self._folded - hiding, entry)

    def do_fold(self) -> None:
        if not (self.story and (entry := self.current)):
            return
        if entry.has_children and entry.index not in self._folded:
            self._refold(self._folded | {entry.index}, entry)
        elif entry.parent is not None:
            self.point_at(self.story.entries[entry.parent])
            self.move_to(self.cursor)

    def do_unfold(self) -> None:
        if entry := self.current:
            self._refold(self._folded - {entry.index}, entry)

    def do_enter(self) -> None:
        if self.current and self.current.index in self._folded:
            self.do_unfold()
        else:
            super().do_enter()

    def _refold(self, folded: set[int], at: Entry) -> None:
        if self.story and folded != self._folded:
            self._folded, self.items = folded, self.story.unfolded(folded)
        self.show(self.items, bisect_left(self.items, at.index, key=lambda entry: entry.index))

    def _draw_entry(self, entry: Entry, width: int) -> Line:
        assert self.story is not None
        return highlight(entry_line(self.story, entry, width, folded=entry.index in self._folded), self.pattern)
