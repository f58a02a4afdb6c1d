"""The list of runs. It follows the newest until the user moves, and after that nothing in it jumps."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import chain

from ...report.lines import Line, joined, line
from ...report.run_lines import ORDERS, run_line
from ...report.status import empty_rows
from ...store.filtering import Filter
from ...store.summary import RunSummary, Snapshot
from ..background import Background
from ..prompt import Prompt
from ..screens.choice import Choice, ChoiceScreen
from ..widgets.list_pane import ListPane
from .session import Session
lazy from ...store.query.filter import parse_filter

_EXAMPLE = "words, or is:flagged kind:loop tool:NAME user:ID since:1h tokens:>50000"


class RunList(ListPane[RunSummary]):
    def __init__(self, session: Session, selected: Callable[[bool], object], entered: Callable[[], object]) -> None:
        """`selected` is called whenever the current run may be another, and is told whether the user did that."""
        super().__init__(line("Runs"), self._draw_run, moved=self._on_moved, chosen=lambda _: entered())
        self.snapshot = Snapshot()
        self.marked: RunSummary | None = None
        self.terms = session.terms
        self.is_paused = False
        self.is_relisting = False  # the user has asked for another order, and it is not there yet
        self.follows = True
        self._session, self._selected = session, selected
        self._order = "time"
        self._shows_hidden = False
        self._wanted: str | None = None  # a run to go to once it is listed
        self._newest_seen: str | None = None

    @cached_property
    def work(self) -> Background:
        return self.shell.background()

    @cached_property
    def narrowing(self) -> Background:
        return self.shell.background()

    def take(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        if not self.is_paused:
            self.work.when_idle(self._list)

    def stay(self) -> None:
        """Stop following."""
        if self.follows and self.items:
            self.follows, self._newest_seen = False, self.items[0].id
            self._label()

    def go_to(self, run_id: str) -> None:
        self.stay()
        self.follows, self._wanted = False, run_id
        if self._place_of(run_id, self.snapshot.hidden) is not None:
            self._shows_hidden = True
        elif self.terms and self._place_of(run_id, self.items) is None:
            self._ask_for("")
        self._relist()

    def filter_by(self, terms: str) -> None:
        if terms.strip() != self.terms or self.narrowing.is_busy:
            self.follows, self.is_paused = True, False
            self._ask_for(terms.strip())

    def do_top(self) -> None:
        super().do_top()
        self.follows = self._session.live and self._order == "time"
        self._newest_seen = self.items[0].id if self.items else None
        self._label()

    def do_search(self) -> None:
        undo = partial(self.filter_by, self.terms)
        self.shell.top.ask(Prompt("/", self.filter_by, self.terms, "", self.filter_by, undo, _EXAMPLE))

    def do_next_finding(self) -> None:
        self._to_flagged(range(self.cursor + 1, len(self.items)), "below")

    def do_previous_finding(self) -> None:
        self._to_flagged(range(self.cursor - 1, -1, -1), "above")

    def do_sort(self) -> None:
        choices = [Choice(name, partial(self._sort_by, name)) for name in ORDERS]
        self.shell.push_screen(ChoiceScreen("Sort the runs by", choices, list(ORDERS).index(self._order)))

    def toggle_hidden(self) -> None:
        self._shows_hidden = not self._shows_hidden
        self._relist()

    def toggle_pause(self) -> None:
        self.is_paused = not self.is_paused
        self.take(self.snapshot)

    def text_to_copy(self) -> str | None:
        return self.current and self.current.id

    def _sort_by(self, order: str) -> None:
        self._order, self.follows = order, True
        self._relist()

    def _to_flagged(self, places: range, where: str) -> None:
        if (place := next((place for place in places if self.items[place].is_flagged), None)) is None:
            self.shell.top.say(f"No flagged run {where} this one.")
        else:
            self.move_to(place)

    def _ask_for(self, terms: str) -> None:
        """A term that is wrong, or only half typed, leaves the list as it is and is named in the footer."""

        def narrow(wanted: Filter | None) -> None:
            self.terms = terms
            self._session.store.narrow(wanted)
            self._list()

        self.narrowing.submit(partial(_parse, terms, self._session.now()), narrow)

    def _relist(self) -> None:
        self.is_relisting = True
        self._list()

    def _list(self) -> None:
        if self._shows_hidden or self._order != "time":
            runs = chain(self.snapshot.runs, self.snapshot.hidden if self._shows_hidden else ())
            key = ORDERS[self._order].key
            self.work.submit(lambda: sorted(runs, key=key, reverse=True), self._show)
        else:
            self.work.cancel()
            self._show(self.snapshot.runs)

    def _show(self, runs: Sequence[RunSummary]) -> None:
        self.is_relisting = False
        kept = None if self.follows else self._place_of(self._wanted or (self.current and self.current.id), runs)
        self.when_empty = () if runs else empty_rows(self.snapshot, self._session.waiting_for, self.terms)
        if kept is None:
            self.show(runs, self._first_choice(runs) if self.follows else self.cursor)
        else:
            self.show(runs, kept, in_place=self._wanted is None)
            self._wanted = None
        self._label()
        self._selected(False)

    def _first_choice(self, runs: Sequence[RunSummary]) -> int:
        """Saved runs open on the newest one that is flagged."""
        if self._session.live or self._order != "time" or not self.snapshot.flagged:
            return 0
        return next((place for place, run in enumerate(runs) if run.is_flagged), 0)

    def _place_of(self, run_id: str | None, runs: Sequence[RunSummary], near: int | None = None) -> int | None:
        # New runs come in at the top, so a run is usually where it was, or a little below.
        near = min(self.cursor if near is None else near, len(runs))
        return next((place for place in chain(range(near, len(runs)), range(near)) if runs[place].id == run_id), None)

    def _on_moved(self, _: RunSummary) -> None:
        self.stay()
        self._wanted = None
        self._label()
        self._selected(True)

    def _label(self) -> None:
        is_live = self._session.live and self._order == "time"
        arrived = self._place_of(self._newest_seen, self.items, 0) if is_live and not self.follows else 0
        before = self.caption, self.remark
        self.caption = joined("  ", [line("Runs"), line((f"/{self.terms}", "accent")) if self.terms else ()])
        remarks: list[Line] = [
            line((f"↑ {arrived:,} new", "accent")) if arrived else (),
            line((f"by {self._order}", "dim")) if self._order != "time" else (),
            line(("following", "dim")) if is_live and self.follows and self.items and not self.terms else (),
        ]
        self.remark = joined("  ", remarks)
        if (self.caption, self.remark) != before:
            self.redraw()

    def _draw_run(self, run: RunSummary, width: int) -> Line:
        is_marked = self.marked is not None and self.marked.id == run.id
        measure = ORDERS[self._order].show(run)
        return run_line(run, now_ns=self._session.now(), marked=is_marked, measure=measure, width=width)


def _parse(terms: str, now_ns: int) -> Filter | None:
    if not terms:
        return None

    return parse_filter(terms, now_ns=now_ns)
