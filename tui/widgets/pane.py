"""A titled part of the screen that scrolls and takes keys."""

from textual import events
from textual.geometry import Region

from ...report.lines import Line, fit, restyle, spread
from .canvas import Canvas

_WHEEL_LINES = 3


class Pane(Canvas):
    def __init__(self, title: Line = ()) -> None:
        super().__init__()
        self.caption = title
        self.remark: Line = ()  # at the right end of the title
        self.is_active = False
        self.body_width = 80
        self.body_height = 1
        self._has_edge = False

    def body(self) -> list[Line]:
        """The lines under the title, each `body_width` wide."""
        raise NotImplementedError

    def extent(self) -> tuple[int, int, int]:
        """The first row on screen, the one after the last, and how many there are."""
        raise NotImplementedError

    def marker_at(self) -> int | None:
        """The line of the body that the cursor is on."""
        return None

    def scroll_lines(self, count: int) -> None:
        raise NotImplementedError

    def click_line(self, y: int, twice: bool) -> None:
        """A click on a line of the body."""

    def text_to_copy(self) -> str | None:
        return None

    def place(self, region: Region) -> None:
        had_edge, self._has_edge = self._has_edge, region.x > 0
        super().place(region)
        if had_edge != self._has_edge:
            self.redraw()

    def paint(self, width: int, height: int) -> list[Line]:
        edge: Line = (("│", "rule"),) if self._has_edge else ()
        self.body_width, self.body_height = max(width - len(edge) - 2, 1), max(height - 1, 1)
        lines = self.body()
        lines += [fit((), self.body_width)] * (self.body_height - len(lines))
        marker, thumb = self.marker_at(), self._thumb()
        return [
            self._title(width),
            *(
                (
                    *edge,
                    ("›", "focus" if self.is_active else "dim") if y == marker else (" ", ""),
                    *shown,
                    ("▐", "rule") if y in thumb else (" ", ""),
                )
                for y, shown in enumerate(lines)
            ),
        ]

    def _title(self, width: int) -> Line:
        rule = ("━", "accent") if self.is_active else ("─", "rule")
        caption = tuple((text, style or ("focus" if self.is_active else "strong")) for text, style in self.caption)
        start: Line = (("├", "rule"), rule) if self._has_edge else (rule,)
        remark: Line = ((" ", ""), *self.remark, (" ", ""), rule) if self.remark else ()
        return spread((*start, (" ", ""), *caption, (" ", "")) if caption else start, remark, width, rule)

    def _thumb(self) -> range:
        first, end, total = self.extent()
        if end - first >= total:
            return range(0)
        size = min(max(self.body_height * (end - first) // total, 1), self.body_height - 1)
        top = round((self.body_height - size) * first / (total - (end - first)))
        return range(top, top + size)

    def as_cursor(self, shown: Line) -> Line:
        return restyle(shown, "cursor" if self.is_active else "selected")

    def on_click(self, event: events.Click) -> None:
        if event.y > 0:
            self.click_line(event.y - 1, event.chain > 1)

    def on_mouse_scroll_down(self) -> None:
        self.scroll_lines(_WHEEL_LINES)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_lines(-_WHEEL_LINES)
