"""What every screen shares: the look, the keys, background work and the terminal."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from weakref import WeakSet

from msgspec.structs import replace
from rich.console import RenderableType
from textual import events
from textual._compositor import CompositorUpdate
from textual.app import App
from textual.screen import Screen

from ..themes.palettes import THEMES
from ..themes.remembered import remember_theme
from .background import SLOW_SECONDS, Background
from .crash import failure_message
from .keys import Keymap
from .look import Look
from .screens.choice import Choice, ChoiceScreen
from .screens.help import help_screen, palette_screen
from .screens.pane_screen import PaneScreen
from .settings import ScreenSettings
from .terminal import holding_terminal


class Shell(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False  # Textual's reads text as markup and cannot be drawn in ASCII
    ALLOW_SELECT = False
    AUTO_FOCUS = None

    def __init__(self, first: PaneScreen, settings: ScreenSettings) -> None:
        super().__init__()
        self.look = Look.of(settings)
        self.keymap = Keymap(settings.keys)
        self.first = first
        self._mouse = settings.mouse
        self._last_sent = ""
        self._typed: deque[events.Key] = deque()
        self._backgrounds: WeakSet[Background] = WeakSet()

    def run(self, **options: Any) -> None:
        """A fault of our own is raised again once the terminal has been restored."""
        options.setdefault("mouse", self._mouse)
        with holding_terminal(self._end):
            super().run(**options)
        if self._exception:
            raise self._exception

    def get_default_screen(self) -> PaneScreen:
        return self.first

    @property
    def top(self) -> PaneScreen:
        screen = self.screen
        assert isinstance(screen, PaneScreen)
        return screen

    @property
    def is_busy(self) -> bool:
        return any(background.is_busy for background in self._backgrounds)

    @property
    def is_slow(self) -> bool:
        return any(background.is_slow for background in self._backgrounds)

    def background(self) -> Background:
        """A line of work in which each job replaces the one before. Keep a reference to it."""
        background = Background(self.from_thread, lambda error: self.top.say(failure_message(error), "error"))
        self._backgrounds.add(background)
        return background

    def from_thread(self, callback: Callable[[], object]) -> None:
        """Have the UI thread call this, without waiting for it."""
        with suppress(RuntimeError):  # the app has ended
            self.call_later(self._on_behalf_of_thread, callback)

    async def on_event(self, event: events.Event) -> None:
        # Keys are handled here and not sent down a widget's queue, so that each meets the screen that the last left.
        if isinstance(event, events.Key):
            self._typed.append(event)
            self._press_typed()
        elif isinstance(event, events.Paste):
            self.top.footer.paste(event.text)
        else:
            await super().on_event(event)

    def on_mount(self) -> None:
        self.app_resume_signal.subscribe(self, self._resumed)  # pyright: ignore[reportUnknownMemberType]

    def on_resize(self) -> None:
        self._last_sent = ""

    def do_help(self) -> None:
        self.push_screen(help_screen(self.top))

    def do_palette(self) -> None:
        self.push_screen(palette_screen(self.top))

    def do_theme(self) -> None:
        choices = [Choice(name, lambda name=name: self._choose_theme(name)) for name in THEMES]
        self.push_screen(ChoiceScreen("Theme", choices, cursor=list(THEMES).index(self.look.theme)))

    def do_redraw(self) -> None:
        self._last_sent = ""
        self.top.refresh()

    def do_suspend(self) -> None:
        self.action_suspend_process()

    def do_quit(self) -> None:
        self.exit()

    def _resumed(self, _: object) -> None:
        self.do_redraw()

    def _end(self, status: int) -> None:
        if self._loop is None:
            raise SystemExit(status)
        self._loop.call_soon_threadsafe(self.exit, None, status)

    def _on_behalf_of_thread(self, callback: Callable[[], object]) -> None:
        if self.screen_stack and not self._exit:
            callback()
            self.top.rearrange()
            self._press_typed()

    def _press_typed(self) -> None:
        """Keys that were typed ahead wait, in order, for what they act on. Ctrl-C never does."""
        while self._typed:
            top, event = self.top, self._typed[0]
            if not top.footer.prompt and top.must_wait(top.action_for(event)):
                if self._typed[-1].key == "ctrl+c":
                    self.exit()
                return
            top.press(self._typed.popleft())
            if self.is_busy:
                asyncio.get_running_loop().call_later(1.2 * SLOW_SECONDS, self.from_thread, self.top.footer.redraw)

    def _choose_theme(self, name: str) -> None:
        self.look = replace(self.look, theme=name)
        self.top.refresh()
        try:
            remember_theme(name)
        except OSError as error:
            self.top.say(f"The theme could not be remembered. {failure_message(error)}", "warning")

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        # Textual sends a new screen three times over, which a slow link would feel.
        if isinstance(renderable, CompositorUpdate) and not self._batch_count and self._running:
            before, self._last_sent = self._last_sent, renderable.render_segments(self.console)
            renderable = None if self._last_sent == before else renderable
        super()._display(screen, renderable)  # pyright: ignore[reportUnknownMemberType]

    def _handle_exception(self, error: Exception) -> None:
        # Textual would print every frame's variables, and so the traces.
        self._return_code = 1
        self._exception = self._exception or error
        self._exception_event.set()  # pyright: ignore[reportUnknownMemberType]
        self._close_messages_no_wait()
