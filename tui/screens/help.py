"""The help and the command palette: the actions that the pane in focus and its screen have."""

from collections.abc import Sequence
from functools import partial
from itertools import zip_longest

from ...report.lines import fit, line, plain
from ...report.page import Cell, Page, Row, Section
from ..keys import ACTIONS, GROUPS
from ..widgets.footer import Hint
from .choice import Choice, ChoiceScreen
from .page_screen import PageScreen
from .pane_screen import PaneScreen

_KEYS_WIDTH = 10


class HelpScreen(PageScreen):
    """The key that quits only closes it, as it does a pager."""

    def __init__(self, page: Page, title: str) -> None:
        super().__init__(page, title)
        self.footer.always = [("quit", "close")]

    def hints(self) -> Sequence[Hint]:
        return ("back", ("down", "more"))

    def do_help(self) -> None:
        self.do_back()

    def do_quit(self) -> None:
        self.do_back()


def help_screen(screen: PaneScreen) -> HelpScreen:
    columns: tuple[list[Cell], list[Cell]] = ([], [])
    available = screen.available()
    for group, actions in GROUPS.items():
        cells = [
            Cell(line(action.help), fit(line((_keys(screen, action.id), "accent")), _KEYS_WIDTH))
            for action in actions
            if action.id in available
        ]
        if cells:
            min(columns, key=len).extend([Cell(line((group, "heading"))), *cells, Cell()])
    rows = [Row(left, right) for left, right in zip_longest(*columns, fillvalue=Cell())]
    sections = [Section((), rows[:-1]), *screen.legend()]
    return HelpScreen(Page(line("Keys"), sections), plain(screen.active.caption))


def palette_screen(screen: PaneScreen) -> ChoiceScreen:
    moves = {action.id for action in GROUPS["Move"]} | {"palette"}
    choices = [
        Choice(ACTIONS[action].help, partial(screen.perform, action), screen.shell.keymap.caption(action))
        for action in screen.available()
        if action not in moves
    ]
    return ChoiceScreen("Commands", choices)


def _keys(screen: PaneScreen, action: str) -> str:
    captions = screen.shell.keymap.captions(action)
    return " ".join(captions if len(" ".join(captions)) < _KEYS_WIDTH else captions[:1])
