"""A list of any length with one line for each item, and a cursor."""

from collections.abc import Callable, Sequence

from ...report.lines import Line, fit
from ...report.page import Row, lay_out
from .pane import Pane


class ListPane[Item](Pane):
    def __init__(
        self,
        title: Line,
        draw: Callable[[Item, int], Line],
        *,
        moved: Callable[[Item], object] = lambda _: None,
        chosen: Callable[[Item], object] = lambda _: None,
    ) -> None:
        """`draw` gives an item's line for a width. `moved` and `chosen` are told what the user does."""
        super().__init__(title)
        self.items: Sequence[Item] = ()
        self.cursor = 0
        self.when_empty: Sequence[Row] = ()
        self._draw, self._moved, self._chosen = draw, moved, chosen
        self._drawn: dict[tuple[int, int], Line] = {}
        self._top = 0
        self._follows_cursor = True

    @property
    def current(self) -> Item | None:
        return self.items[self.cursor] if self.items else None

    def show(self, items: Sequence[Item], cursor: int = 0, *, in_place: bool = False) -> None:
        """`in_place` keeps the cursor on its line of the screen, however many items came before it."""
        cursor = max(min(cursor, len(items) - 1), 0)
        self._top += cursor - self.cursor if in_place else 0
        self._follows_cursor |= not in_place
        self.items, self.cursor = items, cursor
        self.redraw()

    def move_to(self, index: int) -> None:
        """As the user would."""
        self.cursor, self._follows_cursor = max(min(index, len(self.items) - 1), 0), True
        super().redraw()
        if self.items:
            self._moved(self.items[self.cursor])

    def redraw(self) -> None:
        self._drawn = {}
        super().redraw()

    def body(self) -> list[Line]:
        width, height = self.body_width, self.body_height
        if not self.items:
            self._top = 0
            return [shown for row in self.when_empty for shown in lay_out(row, width)]
        if self._follows_cursor and not self._top <= self.cursor < self._top + height:
            # A jump of half a pane, since scrolling by one line would resend the whole pane for every key.
            self._top = self.cursor - height // 2
        self._top = max(min(self._top, len(self.items) - height), 0)
        self._drawn = {
            (index, width): self._drawn.get((index, width)) or fit(self._draw(self.items[index], width), width)
            for index in range(*self.extent()[:2])
        }
        lines = list(self._drawn.values())
        if (marker := self.marker_at()) is not None:
            lines[marker] = self.as_cursor(lines[marker])
        return lines

    def extent(self) -> tuple[int, int, int]:
        return self._top, min(self._top + self.body_height, len(self.items)), len(self.items)

    def marker_at(self) -> int | None:
        return self.cursor - self._top if self.cursor in range(*self.extent()[:2]) else None

    def scroll_lines(self, count: int) -> None:
        self._top += count
        self._follows_cursor = False
        self.redraw()

    def click_line(self, y: int, twice: bool) -> None:
        if self._top + y < len(self.items):
            self.move_to(self._top + y)
            if twice:
                self.do_enter()

    def do_down(self) -> None:
        self.move_to(self.cursor + 1)

    def do_up(self) -> None:
        self.move_to(self.cursor - 1)

    def do_page_down(self) -> None:
        self._top += self.body_height
        self.move_to(self.cursor + self.body_height)

    def do_page_up(self) -> None:
        self._top -= self.body_height
        self.move_to(self.cursor - self.body_height)

    def do_top(self) -> None:
        self.move_to(0)

    def do_bottom(self) -> None:
        self.move_to(len(self.items) - 1)

    def do_enter(self) -> None:
        if self.items:
            self._chosen(self.items[self.cursor])
