"""Two runs side by side, under a summary of what changed."""

from collections.abc import Callable, Sequence

from ...analysis.diff.changes import Diff
from ...loaders.envelopes import Entry
from ...report.diffs.diff_page import DiffPage, Fold, Jump, Spot
from ...report.diffs.wording import run_name
from ...report.lines import Line, line, plain
from ...report.page import Section, row
from ..screens.pane_screen import PaneScreen
from ..widgets.footer import Hint
from ..widgets.text_pane import TextPane

# Goes into a run, at a step or else at its start.
type Enter = Callable[[Entry | None], object]

_COPIED_WIDTH = 120


class DiffScreen(PaneScreen):
    def __init__(self, diff: Diff, enter: tuple[Enter, Enter], swapped: Callable[[], Diff]) -> None:
        """`swapped` gives the diff of B against A."""
        self._diff, self._enter, self._swapped = diff, enter, swapped
        self._is_folded = True
        self._opened: frozenset[Fold] = frozenset()
        self._view = DiffPage(diff, in_columns=True)
        self.pane = TextPane(self._view.page, chosen=self._choose)
        super().__init__([self.pane])

    def on_mount(self) -> None:
        self._work = self.shell.background()

    def heading(self, width: int) -> Line:
        a, b = self._diff.a, self._diff.b
        return line(
            *(("agentsight", "focus"), "  diff  "),
            *(("A ", "lost"), run_name(a), (f" {a.name}", "dim")),
            *(("  B ", "added"), run_name(b), (f" {b.name}", "dim")),
        )

    def hints(self) -> Sequence[Hint]:
        first = () if self._diff.first is None else ("first_divergence",)
        folding = ("unchanged", "unfold" if self._is_folded else "fold")
        return ("next_change", *first, "open_a", "open_b", folding, "back", "previous_change", "swap", "copy")

    def legend(self) -> Sequence[Section]:
        marks = {
            "-": "only in A",
            "+": "only in B",
            "~": "a step that both took, and that differs",
            "↳": "downstream: it follows from the first divergence",
            "⋯": "folded, since it is the same in both",
        }
        return [Section(line(("Marks", "heading")), [row(marks[mark], lead=line(f"  {mark}  ")) for mark in marks])]

    def text_to_copy(self) -> str:
        lines = DiffPage(self._diff, in_columns=False, is_folded=self._is_folded).page.lines(_COPIED_WIDTH)
        return "\n".join(plain(shown).rstrip() for shown in lines)

    def do_next_change(self) -> None:
        self._go_to(next((at for at in self._view.changes if at > self._current_row()), None), "No later change.")

    def do_previous_change(self) -> None:
        earlier = [at for at in self._view.changes if at < self._current_row()]
        self._go_to(earlier[-1] if earlier else 0, "")

    def do_first_divergence(self) -> None:
        first = self._diff.first
        self._go_to(None if first is None else self._view.places[Spot(True, first)], "No step differs in substance.")

    def do_open_a(self) -> None:
        self._enter[0](self._steps()[0])

    def do_open_b(self) -> None:
        self._enter[1](self._steps()[1])

    def do_unchanged(self) -> None:
        link = self.pane.link
        self._is_folded, self._opened = not self._is_folded, frozenset()
        self._redraw(Spot(True, link.place) if isinstance(link, Fold) else link)

    def do_swap(self) -> None:
        self._work.submit(self._swapped, self._show_swapped)

    def _show_swapped(self, diff: Diff) -> None:
        before = self._diff
        self._diff, self._enter, self._swapped = diff, (self._enter[1], self._enter[0]), lambda: before
        self._opened = frozenset()
        self._redraw(None)
        self.rearrange()

    def _choose(self, link: object) -> None:
        if isinstance(link, Jump):
            self.pane.reveal(self._view.places[link.to])
        elif isinstance(link, Fold):
            self._opened |= {link}
            self._redraw(Spot(True, link.place), in_place=True)
        elif isinstance(link, Spot) and link.is_step and self._diff.rows[link.place].b is None:
            self.do_open_a()
        else:
            self.do_open_b()

    def _redraw(self, link: object, *, in_place: bool = False) -> None:
        self._view = DiffPage(self._diff, in_columns=True, is_folded=self._is_folded, opened=self._opened)
        self.pane.show(self._view.page, in_place=in_place)
        if isinstance(link, Spot) and link in self._view.places:
            self.pane.reveal(self._view.places[link])

    def _current_row(self) -> int:
        """The selected row or, once the user has scrolled away from it, the first on screen."""
        selected = self.pane.selected
        return selected if selected is not None and self.pane.link is not None else self.pane.extent()[0]

    def _go_to(self, index: int | None, otherwise: str) -> None:
        if index is None:
            self.say(otherwise)
        else:
            self.pane.reveal(index)

    def _steps(self) -> tuple[Entry | None, Entry | None]:
        link = self.pane.link
        spot = link.to if isinstance(link, Jump) else link
        if isinstance(spot, Fold) or (isinstance(spot, Spot) and spot.is_step):
            return self._diff.steps_near(spot.place)
        return None, None
