"""A page of any length. Only the rows on screen are wrapped, so a place in it is a row and a line within that row."""

import re
from collections.abc import Callable

from ...report.lines import Line, fit, plain
from ...report.page import Page, Row, lay_out
from .pane import Pane

type Place = tuple[int, int]

_LINES_OF_CONTEXT = 3
_TALL = 16
_CACHED_ROWS = 500
_COPIED_WIDTH = 120


class TextPane(Pane):
    """Up and down go to the next link where one is on screen, and otherwise scroll."""

    def __init__(
        self,
        page: Page | None = None,
        *,
        moved: Callable[[object], object] = lambda _: None,
        chosen: Callable[[object], object] = lambda _: None,
    ) -> None:
        """`moved` and `chosen` are given the link of the row that the user goes to, or presses Enter on."""
        super().__init__()
        self.page = Page()
        self.selected: int | None = None
        self.was_moved = False  # by the user, since the page was opened
        self.pattern: re.Pattern[str] | None = None
        self._moved, self._chosen = moved, chosen
        self._top: Place = (0, 0)
        self._to_reveal: int | None = None  # kept until the user scrolls, so that it survives a change of size
        self._shown: list[int | None] = []  # the row on each line of the body
        self._laid_out: dict[tuple[int, int, bool], list[Line]] = {}
        self.show(page or self.page)

    def show(self, page: Page, *, in_place: bool = False, pattern: re.Pattern[str] | None = None) -> None:
        """`in_place` is for a newer version of the same page. Matches of `pattern` are marked."""
        self.page, self.pattern, self.caption = page, pattern, page.title
        self._laid_out.clear()
        self._shown = []
        if in_place and self._has_place_in(page):
            self.redraw()
        else:
            self._top, self.selected, self.was_moved = (0, 0), None, False
            self.reveal(page.start)

    def reveal(self, index: int) -> None:
        """Bring a row on screen, and select it if it is a link."""
        self._to_reveal = index if index < len(self.page) else None
        if self._to_reveal is not None and self.page[index].link is not None:
            self.selected = index
        self.redraw()

    @property
    def link(self) -> object:
        """That of the selected row, if it is on screen."""
        return None if self.selected is None or self.selected not in self._shown else self.page[self.selected].link

    @property
    def has_links(self) -> bool:
        return bool(self._links_on_screen())

    def height_for(self, width: int, most: int) -> int:
        """The height at which all of the page would show, title included."""
        rows = [*self.page.pinned, *(self.page[index] for index in range(min(len(self.page), most)))]
        return min(1 + sum(len(lay_out(row, width - 2)) for row in rows), most)

    def body(self) -> list[Line]:
        pinned = self._pinned()
        lines = [self._as_shown(index, shown) for index, shown in pinned]
        self._shown = [index for index, _ in pinned]
        if not len(self.page):
            return lines
        self._settle()
        index, skipped = self._top
        if heading := self._sticky_heading(self._top):
            lines.append(heading)
            self._shown.append(None)
        while len(lines) < self.body_height and index < len(self.page):
            of_row = self._lines(index)[skipped:][: self.body_height - len(lines)]
            lines += [self._as_shown(index, shown) for shown in of_row]
            self._shown += [index] * len(of_row)
            index, skipped = index + 1, 0
        if self.is_active and self.selected is None and (links := self._links_on_screen()):
            self.selected = links[0]
            return self.body()
        return lines

    def extent(self) -> tuple[int, int, int]:
        last = next((index for index in reversed(self._shown) if index is not None), -1)
        return self._top[0], max(last + 1, self._top[0]), len(self.page)

    def marker_at(self) -> int | None:
        return self._shown.index(self.selected) if self.link is not None and self.is_active else None

    def text_to_copy(self) -> str | None:
        if self.page.text is not None:
            return self.page.text
        return "\n".join(plain(shown).rstrip() for shown in self.page.lines(_COPIED_WIDTH))

    def scroll_lines(self, count: int) -> None:
        if len(self.page):
            self._top, self._to_reveal, self.was_moved = self._moved_by(self._top, count), None, True
            self.redraw()

    def click_line(self, y: int, twice: bool) -> None:
        index = self._shown[y] if y < len(self._shown) else None
        if index is not None and self.page[index].link is not None:
            self._select(index)
            if twice:
                self.do_enter()

    def do_down(self) -> None:
        self._step(1)

    def do_up(self) -> None:
        self._step(-1)

    def do_page_down(self) -> None:
        self.scroll_lines(max(self._room() - 2, 1))

    def do_page_up(self) -> None:
        self.scroll_lines(-max(self._room() - 2, 1))

    def do_top(self) -> None:
        self._top = (0, 0)
        self.scroll_lines(0)

    def do_bottom(self) -> None:
        self._top = (max(len(self.page) - 1, 0), 0)
        self.scroll_lines(_CACHED_ROWS)

    def do_enter(self) -> None:
        if self.link is not None:
            self._chosen(self.link)

    def _has_place_in(self, page: Page) -> bool:
        rows = (self._top[0], self.selected or 0, self._to_reveal or 0)
        return all(-len(page.pinned) <= row < len(page) for row in rows)

    def _step(self, direction: int) -> None:
        links = self._links_on_screen()[::direction]
        if self.selected is not None:
            links = [index for index in links if (index - self.selected) * direction > 0]
        if links:
            self._select(links[0])
        else:
            self.scroll_lines(direction)

    def _links_on_screen(self) -> list[int]:
        return [
            index for index in dict.fromkeys(self._shown) if index is not None and self.page[index].link is not None
        ]

    def _select(self, index: int) -> None:
        self.selected, self.was_moved = index, True
        self.redraw()
        self._moved(self.page[index].link)

    def _as_shown(self, index: int, shown: Line) -> Line:
        return self.as_cursor(shown) if index == self.selected and self.is_active else shown

    def _pinned(self) -> list[tuple[int, Line]]:
        lines = [(index, shown) for index in range(-len(self.page.pinned), 0) for shown in self._lines(index)]
        return lines[: self.body_height // 2 if len(self.page) else None]

    def _room(self) -> int:
        return self.body_height - len(self._pinned())

    def _sticky_heading(self, top: Place) -> Line | None:
        heading = self.page.heading_over(top[0])
        return None if heading is None else self._lay_out(heading)[0]

    def _lines(self, index: int) -> list[Line]:
        is_tall = self.body_height >= _TALL
        key = (index, self.body_width, is_tall)
        if key not in self._laid_out:
            if len(self._laid_out) > _CACHED_ROWS:
                self._laid_out.clear()
            row = self.page[index]
            gap = [fit((), self.body_width)] if row.is_heading and is_tall and index else []
            self._laid_out[key] = gap + self._lay_out(row)
        return self._laid_out[key]

    def _lay_out(self, row: Row) -> list[Line]:
        """A heading over one column has no rule, which would look like the start of another pane."""
        if row.is_heading and row.right is None:
            return [fit(row.left.text, self.body_width)]
        return lay_out(row, self.body_width, self.pattern)

    def _settle(self) -> None:
        """Show the row that was asked for, and leave no blank lines below while there are lines above."""
        room = self._room()
        self._top = self._moved_by(self._top, 0)
        if (row := self._to_reveal) is not None:
            in_view = max(room // 2, min(len(self._lines(row)), room - 1))
            if not self._top <= (row, 0) <= self._moved_by(self._top, room - in_view):
                self._top = self._moved_by((row, 0), -min(_LINES_OF_CONTEXT, (room - in_view) // 4))
        end = self._moved_by(self._top, room)
        if end[0] == len(self.page) - 1:
            last_top = self._moved_by((end[0], len(self._lines(end[0])) - 1), 1 - room)
            if self._sticky_heading(last_top):
                last_top = self._moved_by(last_top, 1)
            self._top = min(self._top, last_top)

    def _moved_by(self, place: Place, count: int) -> Place:
        index, offset = place[0], min(place[1], len(self._lines(place[0])) - 1) + count
        while offset < 0 and index > 0:
            index -= 1
            offset += len(self._lines(index))
        while offset >= len(self._lines(index)) and index < len(self.page) - 1:
            offset -= len(self._lines(index))
            index += 1
        return index, max(min(offset, len(self._lines(index)) - 1), 0)
