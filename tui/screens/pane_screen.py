"""The base of every screen: a header, panes of which one has the keys, and a footer."""

from collections.abc import Callable, Mapping, Sequence
from typing import cast

from textual import events
from textual.app import ComposeResult
from textual.geometry import NULL_OFFSET, NULL_SPACING, Region, Size
from textual.layout import ArrangeResult, Layout, WidgetPlacement
from textual.screen import Screen
from textual.widget import Widget

from ...report.lines import Line, line
from ...report.page import Section
from ..keys import ACTIONS
from ..prompt import Prompt
from ..widgets.bar import Bar
from ..widgets.canvas import Canvas
from ..widgets.footer import Footer, Hint
from ..widgets.pane import Pane
lazy from ..sharing import copy_text, edit_text, page_text, save_text
lazy from ..shell import Shell


class PaneScreen(Screen[None], inherit_bindings=False):
    """Give it panes, and override `heading`, `hints` and, for more than a stack of equal panes, `regions`."""

    DEFAULT_CSS = "PaneScreen { overflow: hidden; }"

    def __init__(self, panes: Sequence[Pane], title: str = "") -> None:
        super().__init__()
        self.panes = panes
        self.active = panes[0]
        self.active.is_active = True
        self.zoomed = False
        self.header = Bar(self.heading)
        self.banner_bar = Bar(lambda _: self.banner())
        self.footer = Footer(self._hints, self.perform)
        self._bars = (self.header, self.banner_bar, self.footer)
        self._title = title
        self._placed: Mapping[Canvas, Region] = {}
        self._layout = _Placed(self._place)

    @property
    def shell(self) -> Shell:
        return cast("Shell", self.app)  # pyright: ignore[reportUnknownMemberType]

    @property
    def is_pushed(self) -> bool:
        """Whether there is a screen to go back to."""
        return self is not self.shell.first

    def heading(self, width: int) -> Line:
        return line(("agentsight", "focus"), "  ", self._title)

    def banner(self) -> Line:
        """A line under the header, while there is something to say."""
        return ()

    def hints(self) -> Sequence[Hint]:
        """The actions that the footer names, the most useful first: an id, or an id and other words for it."""
        return ("back", "copy")

    def legend(self) -> Sequence[Section]:
        """What the help says after the keys."""
        return ()

    def regions(self, area: Region) -> Mapping[Pane, Region]:
        """Where each pane goes. One that is left out is not shown."""
        edges = [area.y + area.height * number // len(self.panes) for number in range(len(self.panes) + 1)]
        return {
            pane: Region(area.x, top, area.width, bottom - top)
            for pane, top, bottom in zip(self.panes, edges, edges[1:], strict=False)
        }

    def reachable(self) -> Sequence[Pane]:
        """The panes that Tab goes through."""
        return self.panes

    def must_wait(self, action: str | None) -> bool:
        """Whether a key that was typed ahead needs something that is still being loaded."""
        return False

    def activate(self, pane: Pane) -> None:
        before, self.active = self.active, pane
        before.is_active, pane.is_active = False, True
        before.redraw()
        pane.redraw()
        self.rearrange()

    def rearrange(self) -> None:
        """Call this when what `regions`, `heading` or `hints` would give may have changed."""
        if self._placed and self._regions(self.outer_size) != self._placed:
            self._place(self.outer_size)
            self._clear_arrangement_cache()
            self.refresh(layout=True, repaint=False)
        for bar in self._bars:
            bar.redraw()

    def say(self, text: str, style: str = "accent") -> None:
        """A message in the footer, until the next key."""
        self.footer.message = line((text, style))
        self.footer.redraw()

    def ask(self, prompt: Prompt) -> None:
        self.footer.prompt = prompt
        self.footer.redraw()

    def handler(self, action: str) -> Callable[[], object] | None:
        owners = (self.active, self, self.shell)
        return next(filter(None, (getattr(owner, f"do_{action}", None) for owner in owners)), None)

    def available(self) -> list[str]:
        return [action for action in ACTIONS if self.handler(action)]

    def perform(self, action: str) -> None:
        if handler := self.handler(action):
            handler()
            self.rearrange()

    def action_for(self, event: events.Key) -> str | None:
        actions = self.shell.keymap.actions_for(event.key, event.character if event.is_printable else None)
        return next((action for action in actions if self.handler(action)), None)

    def press(self, event: events.Key) -> None:
        self.footer.message = ()
        if not self.footer.type_key(event) and (action := self.action_for(event)):
            self.perform(action)
        self.rearrange()

    def text_to_copy(self) -> str | None:
        return self.active.text_to_copy()

    def do_back(self) -> None:
        if self.zoomed:
            self.zoomed = False
        elif self.is_pushed:
            self.shell.pop_screen()

    def do_next_pane(self) -> None:
        self._cycle(1)

    def do_previous_pane(self) -> None:
        self._cycle(-1)

    def do_zoom(self) -> None:
        self.zoomed = not self.zoomed

    def do_copy(self) -> None:
        copy_text(self)

    def do_save(self) -> None:
        save_text(self)

    def do_pager(self) -> None:
        page_text(self)

    def do_editor(self) -> None:
        edit_text(self)

    def compose(self) -> ComposeResult:
        yield from (*self._bars, *self.panes)

    @property
    def layout(self) -> Layout:
        return self._layout

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if isinstance(event.widget, Pane) and event.widget is not self.active:
            self.activate(event.widget)

    def on_click(self) -> None:
        self.rearrange()

    def _hints(self) -> Sequence[Hint]:
        return [hint for hint in self.hints() if hint != "back" or self.is_pushed or self.zoomed]

    def _cycle(self, direction: int) -> None:
        panes = self.reachable()
        self.activate(panes[(panes.index(self.active) + direction) % len(panes) if self.active in panes else 0])

    def _regions(self, size: Size) -> dict[Canvas, Region]:
        width, height = size
        top = 2 if self.banner() else 1
        area = Region(0, top, width, max(height - top - 1, 0))
        placed: dict[Canvas, Region] = {
            self.header: Region(0, 0, width, 1),
            self.banner_bar: Region(0, 1, width, top - 1),
        }
        placed.update({self.active: area}.items() if self.zoomed else self.regions(area).items())
        return placed | {self.footer: Region(0, height - 1, width, 1)}

    def _place(self, size: Size) -> Mapping[Canvas, Region]:
        self._placed = self._regions(size)
        for canvas in (*self._bars, *self.panes):
            canvas.place(self._placed.get(canvas, Region()))
        return self._placed


class _Placed(Layout):
    name = "placed"

    def __init__(self, place: Callable[[Size], Mapping[Canvas, Region]]) -> None:
        self._place = place

    def arrange(self, parent: Widget, children: list[Widget], size: Size, greedy: bool = True) -> ArrangeResult:
        placed = self._place(size).items()
        return [
            WidgetPlacement(region, NULL_OFFSET, NULL_SPACING, w) for w, region in placed if w in children and region
        ]
