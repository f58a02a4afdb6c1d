"""A screen that shows one page."""

from collections.abc import Callable

from ...report.page import Page
from ..widgets.text_pane import TextPane
from .pane_screen import PaneScreen


class PageScreen(PaneScreen):
    def __init__(self, page: Page, title: str = "", chosen: Callable[[object], object] = lambda _: None) -> None:
        self.pane = TextPane(page, chosen=chosen)
        super().__init__([self.pane], title)
