"""Many runs of one task. Enter on a run diffs it against a typical one."""

from collections.abc import Callable, Sequence
from functools import partial

from ...analysis.compare import Comparison
from ...analysis.diff import diff_envelopes
from ...loaders.envelopes import Entry
from ...report.diffs.compare_page import compare_page
from ..screens.pane_screen import PaneScreen
from ..widgets.footer import Hint
from ..widgets.text_pane import TextPane
from .diff_screen import DiffScreen


class CompareScreen(PaneScreen):
    def __init__(self, comparison: Comparison, enter: Callable[[int, Entry | None], object]) -> None:
        """`enter` goes into the run at that place in the comparison, at a step or else at its start."""
        self._comparison, self._enter = comparison, enter
        self.pane = TextPane(compare_page(comparison), chosen=self._choose)
        super().__init__([self.pane], "compare")

    def hints(self) -> Sequence[Hint]:
        return (("enter", "diff"), "go_to_run", "back", "copy")

    def do_go_to_run(self) -> None:
        if isinstance(run := self.pane.link, int):
            self._enter(run, None)
        else:
            self.say("Move to a run first.")

    def _choose(self, run: object) -> None:
        comparison = self._comparison
        if not isinstance(run, int) or run == comparison.typical:
            self.do_go_to_run()
            return
        diff = comparison.against_typical(run)
        enter = partial(self._enter, comparison.typical), partial(self._enter, run)
        self.shell.push_screen(DiffScreen(diff, enter, partial(diff_envelopes, diff.b, diff.a)))
