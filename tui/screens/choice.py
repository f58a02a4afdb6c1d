"""A menu. Typing narrows it."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from ...report.lines import Line, fit, line, width_of
from ...report.page import row
from ..prompt import Prompt
from ..widgets.list_pane import ListPane
from .pane_screen import PaneScreen


class Choice(Struct, frozen=True):
    label: str
    action: Callable[[], object]  # called once the menu has closed
    remark: str = ""


class ChoiceScreen(PaneScreen):
    def __init__(self, title: str, choices: Sequence[Choice], cursor: int = 0) -> None:
        self._choices = choices
        self._label_width = max((width_of(line(choice.label)) for choice in choices), default=0)
        self._list = ListPane[Choice](line(title), self._draw, chosen=self._choose)
        self._list.when_empty = [row(("Nothing has those words.", "dim"))]
        self._list.show(choices, cursor)
        super().__init__([self._list])
        self._ask("")

    def _ask(self, text: str) -> None:
        example = "type to narrow, ↑ ↓ to move, Enter to choose, Esc to go back"
        self.ask(Prompt("›", self._submit, text, changed=self._narrow, cancelled=self.do_back, example=example))

    def _draw(self, choice: Choice, width: int) -> Line:
        return (*fit(line(" ", choice.label), min(self._label_width + 4, width)), (choice.remark, "dim"))

    def _narrow(self, text: str) -> None:
        words = text.casefold().split()
        self._list.show([c for c in self._choices if all(w in f"{c.label} {c.remark}".casefold() for w in words)])

    def _submit(self, text: str) -> None:
        self._ask(text)
        self._list.do_enter()

    def _choose(self, choice: Choice) -> None:
        self.shell.pop_screen()
        choice.action()
        self.shell.top.rearrange()
