"""What the explorer's keys for the overview and for similar runs do."""

from collections.abc import Sequence
from functools import partial

from ...analysis.finding import Finding
from ...report.overview.runs_page import shape_page, similar_page
from ...report.page import Page
from ...store.query.overview import Occurrence, ResultShape, similar_to
from ...store.store import Store
from .runs_screen import RunsScreen
from .screen import OverviewScreen, Sheets, first_sheets
lazy from ..explorer.screen import ExplorerScreen


def open_overview(screen: ExplorerScreen, store: Store) -> None:
    def show(sheets: Sheets) -> None:
        screen.shell.push_screen(OverviewScreen(screen.session, sheets, screen.runs.terms, partial(_follow, screen)))

    screen.errands.submit(partial(first_sheets, store, screen.session.now()), show)


def open_similar(screen: ExplorerScreen, store: Store, finding: Finding) -> None:
    """Among all runs, whatever the filter on the list."""
    own = screen.runs.current

    def gather() -> tuple[Page, Sequence[Occurrence]]:
        others = [run for run in store.unfiltered() if run.has_activity and not (own and run.id == own.id)]
        similar = similar_to(finding, others)
        return similar_page(finding, similar, len(others), screen.session.now()), similar

    screen.say("Looking through the other runs…", "dim")
    screen.errands.submit(gather, lambda gathered: _list_runs(screen, *gathered))


def _list_runs(screen: ExplorerScreen, facts: Page, occurrences: Sequence[Occurrence]) -> None:
    screen.footer.message = ()
    screen.shell.push_screen(RunsScreen(screen.session, facts, occurrences, partial(_follow, screen)))


def _follow(screen: ExplorerScreen, link: object) -> None:
    match link:
        case Occurrence(run, step):
            screen.go_to(run.id, step)
        case ResultShape():
            _list_runs(screen, shape_page(link, screen.session.now()), link.occurrences)
        case _:
            screen.filter_by(f"{link} {screen.runs.terms}")
