"""Runs that have something in common, under a few lines about them all."""

from collections.abc import Callable, Mapping, Sequence

from textual.geometry import Region

from ...report.lines import Line, line
from ...report.overview.runs_page import occurrence_line
from ...report.page import Page
from ...store.query.overview import Occurrence
from ..explorer.session import Session
from ..screens.pane_screen import PaneScreen
from ..widgets.footer import Hint
from ..widgets.list_pane import ListPane
from ..widgets.pane import Pane
from ..widgets.text_pane import TextPane


class RunsScreen(PaneScreen):
    def __init__(
        self, session: Session, facts: Page, occurrences: Sequence[Occurrence], chosen: Callable[[Occurrence], object]
    ) -> None:
        self._now_ns = session.now()
        self.facts = TextPane(facts)
        self.runs = ListPane(line("Runs"), self._draw, chosen=chosen)
        self.runs.show(occurrences)
        super().__init__([self.runs, self.facts] if occurrences else [self.facts], session.title)

    def hints(self) -> Sequence[Hint]:
        return ("enter", "back", "copy") if self.runs.items else ("back",)

    def regions(self, area: Region) -> Mapping[Pane, Region]:
        if not self.runs.items:
            return {self.facts: area}
        above, below = area.split_horizontal(self.facts.height_for(area.width, area.height // 2))
        return {self.facts: above, self.runs: below}

    def text_to_copy(self) -> str | None:
        """All of it, for an incident's notes."""
        return "\n".join([self.facts.text_to_copy() or "", *(one.run.id for one in self.runs.items)])

    def _draw(self, occurrence: Occurrence, width: int) -> Line:
        return occurrence_line(occurrence, self._now_ns)
