"""The header and the footer."""

from collections.abc import Callable

from textual import events

from ...report.lines import Line, fit, restyle
from .canvas import Canvas


class Bar(Canvas):
    def __init__(self, draw: Callable[[int], Line], clicked: Callable[[int], object] = lambda _: None) -> None:
        super().__init__()
        self._draw, self._clicked = draw, clicked

    def paint(self, width: int, height: int) -> list[Line]:
        return [restyle(fit(((" ", ""), *fit(self._draw(width - 2), width - 2)), width), "bar")]

    def on_click(self, event: events.Click) -> None:
        self._clicked(event.x - 1)
