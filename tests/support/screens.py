"""Using the app without a terminal, and reading its screen."""

import asyncio
import os
from contextlib import asynccontextmanager
from pathlib import Path

from builders import START_NS
from textual import events
from textual.keys import _character_to_key

from agentsight_tui.store.store import Store
from agentsight_tui.tui.app import Explorer
from agentsight_tui.tui.explorer.session import Session
from agentsight_tui.tui.settings import ScreenSettings

SNAPSHOTS = Path(__file__).parents[1] / "tui" / "snapshots"
NOW_NS = START_NS + 2 * 3600 * 10**9
PATIENCE_SECONDS = 60


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def press(self, *keys):
        """All at once, as over a slow link, and then wait for the screen."""
        for key in keys:
            name, character = (_character_to_key(key), key) if len(key) == 1 else (key, " " if key == "space" else None)
            self.app.post_message(events.Key(name, character))
        await self.settle()

    async def type(self, text):
        await self.press(*text, "enter")

    async def click(self, text, times=1):
        y, found = next((y, line) for y, line in enumerate(self.lines) if text in line)
        await self.pilot.click(offset=(found.index(text), y), times=times)
        await self.settle()

    async def settle(self):
        await self.until(lambda: True)

    async def sees(self, text):
        await self.until(lambda: text in self.text)

    async def until(self, holds):
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                while True:
                    await self.pilot.pause(0)
                    was_idle = not self.app.is_busy
                    await self.pilot.pause(0.002)
                    if not self.app.is_running or (was_idle and not self.app.is_busy and holds()):
                        return
        except TimeoutError:
            raise AssertionError(f"the screen stayed like this:\n{self.text}") from None

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def lines(self):
        return [strip.text.rstrip() for strip in self.strips]

    @property
    def text(self):
        return "\n".join(self.lines) + "\n"

    @property
    def footer(self):
        return self.lines[-1]

    def line_with(self, text):
        assert text in self.text, self.text
        return next(line for line in self.lines if text in line)

    def style_of(self, text):
        styles = [segment.style for strip in self.strips for segment in strip if text in segment.text]
        assert styles, self.text
        return styles[0]

    def styled_text(self):
        """The screen with a letter for each style under each line, and then what the letters stand for."""
        letters, lines = {}, []
        for strip in self.strips:
            marks = (letters.setdefault(str(one.style), chr(97 + len(letters))) * one.cell_length for one in strip)
            lines += [strip.text.rstrip(), "".join(marks)]
        return "\n".join([*lines, "", *(f"{letter}  {style}" for style, letter in letters.items())]) + "\n"


@asynccontextmanager
async def using(app, size=(80, 24)):
    async with app.run_test(size=size) as pilot:
        user = User(pilot)
        await user.settle()
        yield user


@asynccontextmanager
async def exploring(*sources, size=(80, 24), live=False, options=None, now=lambda: NOW_NS, run=None, **settings):
    with Store([str(source) for source in sources], follow=live, options=options) as store:
        apps = []
        store.start(lambda _: [app.store_changed() for app in apps])
        store.wait()
        session = Session(store, "traces/", live, now)
        apps.append(Explorer(session, ScreenSettings(**{"ascii": False} | settings), run_id=run))
        async with using(apps[0], size) as user:
            yield user


def assert_snapshot(name, text):
    """`UPDATE_SNAPSHOTS=1 pytest tests/tui` rewrites the files; read their diff before you commit it."""
    path = SNAPSHOTS / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(text, encoding="utf-8")
    assert text == path.read_text(encoding="utf-8")
