"""The explorer as a program: one screen, fed with a store's snapshots."""

from ..analysis.redaction.settings import RedactionSettings
from ..report.pages.view import GoTo
from ..store.summary import Snapshot
from .explorer.screen import ExplorerScreen
from .explorer.session import Session
from .settings import ScreenSettings
from .shell import Shell


class Explorer(Shell):
    TITLE = "agentsight"

    def __init__(
        self,
        session: Session,
        settings: ScreenSettings,
        redaction: RedactionSettings | None = None,
        run_id: str | None = None,
    ) -> None:
        self.explorer = ExplorerScreen(session, redaction, GoTo(run_id=run_id) if run_id else None)
        super().__init__(self.explorer, settings)
        self.input_error: str | None = None
        self._store = session.store
        self._is_told = False

    @property
    def is_busy(self) -> bool:
        return super().is_busy or self.explorer.runs.snapshot is not self._store.snapshot()

    def store_changed(self, _: Snapshot | None = None) -> None:
        """Called from any thread. However often that is, only the latest snapshot is drawn."""
        if self.explorer.is_mounted and not self._is_told:
            self._is_told = True
            self.from_thread(self._take_snapshot)

    def on_ready(self) -> None:
        self._take_snapshot()

    def _take_snapshot(self) -> None:
        self._is_told = False
        snapshot = self._store.snapshot()
        if snapshot.error:
            self.input_error = snapshot.error
            self.exit()
        elif snapshot is not self.explorer.runs.snapshot:
            self.explorer.take(snapshot)
