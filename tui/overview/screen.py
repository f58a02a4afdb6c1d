"""The overview of the listed runs. Enter on a row leads to the runs that it counts."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from msgspec import Struct
from textual.geometry import Region

from ...report.lines import Line, joined, line
from ...report.overview.calls_page import calls_page, waiting_page
from ...report.overview.findings_page import findings_page, totals_line
from ...report.page import Page
from ...store.query.overview import calls_of, findings_of
from ...store.store import Store
from ...store.summary import RunSummary
from ..explorer.session import Session
from ..screens.pane_screen import PaneScreen
from ..widgets.footer import Hint
from ..widgets.pane import Pane
from ..widgets.text_pane import TextPane

_SIDE_BY_SIDE = 159  # columns
_STACKED = 40  # lines


class Sheets(Struct, frozen=True):
    """All that the screen shows. It takes a pass over every run, so it is made off the UI thread."""

    totals: Line
    findings: Page
    calls: Page


def first_sheets(store: Store, now_ns: int) -> Sheets:
    """What can be said at once."""
    return _sheets(store.snapshot().runs, waiting_page(), now_ns)


class OverviewScreen(PaneScreen):
    def __init__(self, session: Session, sheets: Sheets, terms: str, chosen: Callable[[object], object]) -> None:
        """`terms` is the filter on the list. `chosen` is given the link of a row."""
        self._session, self._totals, self._terms = session, sheets.totals, terms
        self.findings = TextPane(sheets.findings, chosen=chosen)
        self.calls = TextPane(sheets.calls, chosen=chosen)
        super().__init__([self.findings, self.calls])

    def on_mount(self) -> None:
        self.shell.background().submit(partial(_final_sheets, self._session), self._show)

    def heading(self, width: int) -> Line:
        terms = line((f"/{self._terms}", "accent")) if self._terms else ()
        return joined("  ", [line(("agentsight", "focus")), line("overview"), self._totals, terms])

    def hints(self) -> Sequence[Hint]:
        other = "tools and models" if self.active is self.findings else "findings"
        return (("enter", "its runs"), ("next_pane", other), "back", "copy")

    def regions(self, area: Region) -> Mapping[Pane, Region]:
        if area.width >= _SIDE_BY_SIDE:
            return dict(zip(self.panes, area.split_vertical((area.width - 1) // 2), strict=True))
        return super().regions(area) if area.height >= _STACKED else {self.active: area}

    def _show(self, sheets: Sheets) -> None:
        self._totals = sheets.totals
        self.findings.show(sheets.findings, in_place=True)
        self.calls.show(sheets.calls)
        self.rearrange()


def _final_sheets(session: Session) -> Sheets:
    """The findings again too, since adding up the calls waits for the runs that were still to be analysed."""
    calls = calls_page(calls_of(session.store), session.now())
    return _sheets([run for run in session.store.snapshot().runs if run.analysed], calls, session.now())


def _sheets(runs: Sequence[RunSummary], calls: Page, now_ns: int) -> Sheets:
    return Sheets(totals_line(runs), findings_page(findings_of(runs), now_ns), calls)
