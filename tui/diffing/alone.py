"""The diff and compare screens as programs of their own, from which a run opens in the explorer."""

from collections.abc import Callable, Sequence
from functools import partial

from ...analysis.compare import Comparison
from ...analysis.diff.changes import Diff
from ...analysis.redaction import RedactionSettings
from ...loaders.envelopes import Entry, Envelope
from ...report.diffs.envelope_page import envelope_page
from ...store.store import Store
from ..screens.page_screen import PageScreen
from ..settings import ScreenSettings
from ..shell import Shell
from .compare_screen import CompareScreen
from .diff_screen import DiffScreen
lazy from ...report.pages.view import GoTo
lazy from ..explorer.screen import ExplorerScreen
lazy from ..explorer.session import Session


def diff_app(
    diff: Diff,
    swapped: Callable[[], Diff],
    stores: tuple[Store | None, Store | None],
    settings: ScreenSettings,
    redaction: RedactionSettings,
) -> Shell:
    """A side that is a saved envelope has no store."""

    def enter(envelope: Envelope, store: Store | None, step: Entry | None) -> None:
        _enter(shell, envelope, store, step, redaction)

    shell = Shell(
        DiffScreen(diff, (partial(enter, diff.a, stores[0]), partial(enter, diff.b, stores[1])), swapped), settings
    )
    return shell


def compare_app(
    comparison: Comparison, stores: Sequence[Store | None], settings: ScreenSettings, redaction: RedactionSettings
) -> Shell:
    def enter(run: int, step: Entry | None) -> None:
        _enter(shell, comparison.runs[run], stores[run], step, redaction)

    shell = Shell(CompareScreen(comparison, enter), settings)
    return shell


def _enter(shell: Shell, run: Envelope, store: Store | None, step: Entry | None, redaction: RedactionSettings) -> None:
    if store is None:
        shell.push_screen(PageScreen(envelope_page(run), "envelope"))
        return
    shell.push_screen(ExplorerScreen(Session(store, run.name), redaction, GoTo(step and step.index, run.run_id)))
