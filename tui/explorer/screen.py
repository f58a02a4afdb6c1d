"""The explorer: the runs of a store, and one of them open."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from textual.geometry import Region

from ...analysis.redaction.settings import RedactionSettings
from ...report.ids import short_id
from ...report.labels import worst
from ...report.lines import Line, line
from ...report.page import UNFOLD, Section
from ...report.pages.view import GoTo
from ...report.status import status_line
from ...store.summary import Snapshot
from ..background import Background
from ..screens.page_screen import PageScreen
from ..screens.pane_screen import PaneScreen
from ..widgets.footer import Hint
from ..widgets.pane import Pane
from . import moves
from .arrangement import WIDE, arrange
from .open_run import OpenRun
from .run_list import RunList
from .session import Session
lazy from ...report.pages.legend import legend
lazy from ...report.pages.problems import problems_page
lazy from ..diffing.actions import export_run, open_compare, open_diff, open_envelope
lazy from ..overview.actions import open_overview, open_similar

_CLOCK_SECONDS = 2
_NEVER_WAIT = ("quit", "suspend", "back", "help")


class ExplorerScreen(PaneScreen):
    def __init__(self, session: Session, redaction: RedactionSettings | None = None, start: GoTo | None = None) -> None:
        """`redaction` is for exports and diffs. `start` is a run to go into at once."""
        self.session = session
        self.redaction = redaction or RedactionSettings()
        self.runs = RunList(session, self._open_selected, self._enter_run)
        self.run = OpenRun(session.store, self.activate, self.go_to)
        super().__init__([self.runs, self.run.tree, self.run.detail, self.run.cause])
        self._start = start

    @cached_property
    def errands(self) -> Background:
        """For the keys that open another screen."""
        return self.shell.background()

    def on_mount(self) -> None:
        self.take(self.session.store.snapshot())
        if self._start and self._start.run_id:
            self.go_to(self._start.run_id, self._start.step)
        if self.session.live:
            self.set_interval(_CLOCK_SECONDS, self.header.redraw)

    def take(self, snapshot: Snapshot) -> None:
        self.runs.take(snapshot)
        if self.active is self.runs and not self._lists_runs:
            self.activate(self.run.tree)
        self.rearrange()

    def go_to(self, run_id: str, step: int | None = None) -> None:
        self._come_to_top()
        self.run.wanted = GoTo(step, run_id)
        self.runs.go_to(run_id)
        self.activate(self.run.tree)

    def filter_by(self, terms: str) -> None:
        self._come_to_top()
        self.runs.filter_by(terms)
        self.activate(self.runs)

    def activate(self, pane: Pane) -> None:
        if pane is not self.runs:
            self.runs.stay()
        super().activate(pane)

    def heading(self, width: int) -> Line:
        session, runs = self.session, self.runs
        keys = self.shell.keymap.caption
        now_ns = session.now() if session.live else None
        return status_line(runs.snapshot, session.title, width, now_ns, runs.is_paused, keys("problems"))

    def banner(self) -> Line:
        return line(("   ".join(self.runs.snapshot.notices), "warning")) if self.runs.snapshot.notices else ()

    def hints(self) -> Sequence[Hint]:
        run = self.run
        back: list[Hint] = ["back"] if self.is_pushed else [("back", "runs")] if self._lists_runs else []
        if not self.runs.items:
            return [("search", "filter"), ("back", "all runs")] if self.runs.terms else []
        if self.active is self.runs:
            clear = [("back", "all runs")] if self.runs.terms else []
            return ["enter", *clear, ("next_finding", "next flagged"), ("search", "filter"), "diff", "mark", "sort"]
        if run.tree.pattern:
            return [("next_step", "next match"), "previous_step", ("back", "end search"), "search"]
        if self.active is run.detail:
            follow = [("enter", "unfold" if run.detail.link == UNFOLD else "follow")] if run.detail.has_links else []
            return [*follow, ("back", "back"), "next_step", "exact", "copy", "pager", "attributes", "zoom"]
        more = ["diff", "export", "search", "summary", "attributes", "plumbing", "copy", "next_pane"]
        return ["next_step", "previous_step", "next_finding", ("enter", "detail"), *back, *more]

    def legend(self) -> Sequence[Section]:
        return [legend()]

    def regions(self, area: Region) -> Mapping[Pane, Region]:
        return arrange(area, self.runs, self.run, self.active, lists_runs=self._lists_runs)

    def reachable(self) -> Sequence[Pane]:
        return self.panes[:1] if not self.runs.items else self.panes if self._lists_runs else self.panes[1:]

    def must_wait(self, action: str | None) -> bool:
        if action in _NEVER_WAIT:
            return False
        if self.runs.is_relisting and self.runs.work.is_busy:
            return True
        if self.active is self.runs and hasattr(self.runs, f"do_{action}"):
            return self.errands.is_busy
        needs_page = self.active is self.run.detail or action in ("copy", "save", "pager", "editor")
        return self.run.is_opening or self.errands.is_busy or (needs_page and self.run.detail.work.is_busy)

    def text_to_copy(self) -> str | None:
        return (self.run.detail if self.active is self.run.tree else self.active).text_to_copy()

    def do_back(self) -> None:
        run = self.run
        self.errands.cancel()
        if self.active is run.detail and run.retrace():
            return
        if self.zoomed:
            self.zoomed = False
        elif run.tree.pattern:
            run.search(None)
        elif run.detail.view.attributes:
            run.detail.change(attributes=False)
        elif self.active in (run.detail, run.cause):
            self.activate(run.tree)
        elif self.is_pushed:
            self.shell.pop_screen()
        elif self.active is run.tree and self._lists_runs:
            self.activate(self.runs)
        elif self.runs.terms:
            self.runs.filter_by("")

    def do_next_step(self) -> None:
        moves.by_step(self._in_run(), 1)

    def do_previous_step(self) -> None:
        moves.by_step(self._in_run(), -1)

    def do_next_finding(self) -> None:
        moves.by_finding(self, 1)

    def do_previous_finding(self) -> None:
        moves.by_finding(self, -1)

    def do_next_turn(self) -> None:
        moves.by_turn(self._in_run(), 1)

    def do_previous_turn(self) -> None:
        moves.by_turn(self._in_run(), -1)

    def do_search(self) -> None:
        moves.ask_what_to_find(self)

    def do_summary(self) -> None:
        if story := self._in_run().run.story:
            self.run.visit(story.entries[0])

    def do_exact(self) -> None:
        self._in_run().run.detail.change(exact=not self.run.detail.view.exact)

    def do_attributes(self) -> None:
        self._in_run().run.detail.change(attributes=not self.run.detail.view.attributes)

    def do_plumbing(self) -> None:
        self._in_run().run.plumbing = not self.run.plumbing
        self.run.reload()
        self.say("Showing every span." if self.run.plumbing else "Framework plumbing is folded away.")

    def do_hidden(self) -> None:
        self.runs.toggle_hidden()

    def do_pause(self) -> None:
        self.runs.toggle_pause()

    def do_problems(self) -> None:
        self.shell.push_screen(PageScreen(problems_page(self.runs.snapshot), self.session.title))

    def do_mark(self) -> None:
        run, marked = self.runs.current, self.runs.marked
        self.runs.marked = None if run is None or (marked and marked.id == run.id) else run
        self.runs.redraw()
        if run and self.runs.marked:
            self.say(f"Marked {short_id(run.id)}. Go to another run and press {self.shell.keymap.caption('diff')}.")

    def do_diff(self) -> None:
        if run := self.runs.current:
            open_diff(self, self.session.store, run, self.runs.marked)

    def do_compare(self) -> None:
        if run := self.runs.current:
            open_compare(self, self.session.store, run)

    def do_envelope(self) -> None:
        if run := self.runs.current:
            open_envelope(self, self.session.store, run)

    def do_export(self) -> None:
        if run := self.runs.current:
            export_run(self, self.session.store, run)

    def do_overview(self) -> None:
        open_overview(self, self.session.store)

    def do_similar(self) -> None:
        story, here = self.run.story, self.run.tree.current
        nearest = (story.findings.get(here.index) or story.diagnosis.findings) if story and here else ()
        if finding := self.run.detail.view.finding or worst(nearest):
            open_similar(self, self.session.store, finding)
        else:
            self.say("This run has no finding.")

    @property
    def _lists_runs(self) -> bool:
        """A single saved run needs no list."""
        progress = self.runs.snapshot.progress
        may_grow = self.session.live or (progress is not None and progress.stage != "analysing")
        return may_grow or len(self.runs.items) != 1 or bool(self.runs.terms)

    def _open_selected(self, by_user: bool) -> None:
        self.run.open(self.runs.current, for_key=by_user)
        if not self.runs.items:
            self.activate(self.runs)

    def _enter_run(self) -> None:
        self.activate(self.run.tree)

    def _in_run(self) -> ExplorerScreen:
        """For a key that acts on the open run: hold it still, and see that its tree is on screen."""
        self.runs.stay()
        if self.active is self.runs and self.runs.items and (self.zoomed or self.size.width < WIDE):
            self._enter_run()
        return self

    def _come_to_top(self) -> None:
        while self.shell.screen is not self and self in self.shell.screen_stack:
            self.shell.pop_screen()
