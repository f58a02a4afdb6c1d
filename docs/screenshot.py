"""Draws docs/screenshot.svg from the real app, on the demo's recordings.

    python docs/screenshot.py

Textual's own export loads a font from the web and misplaces wide characters, so the cells are written out here.
"""

import asyncio
import os
import re
import time
from collections.abc import Iterator
from html import escape
from pathlib import Path

from rich.cells import cell_len
from rich.color import Color
from textual.strip import Strip

from agentsight_tui.store.settings import StoreSettings
from agentsight_tui.store.store import Store
from agentsight_tui.store.summary import RunSummary
from agentsight_tui.tui.app import Explorer
from agentsight_tui.tui.explorer.session import Session
from agentsight_tui.tui.settings import ScreenSettings

ROOT = Path(__file__).parent.parent
COLUMNS, LINES = 140, 32
CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 18, 10


async def photograph() -> list[Strip]:
    with Store([str(ROOT / "cli/recordings")], settings=StoreSettings(cache=False)) as store:
        store.start()
        runs = store.wait().runs
        cut = next(run for run in runs if (run.prompt or "").isascii() and _is_cut(run))
        session = Session(store, "traces/", now=lambda: cut.end_ns)
        app = Explorer(session, ScreenSettings(theme="dark", ascii=False), run_id=cut.id)
        async with app.run_test(size=(COLUMNS, LINES)) as pilot:
            await pilot.pause()
            while app.is_busy:
                await pilot.pause()
            await pilot.pause()
            return app.screen._compositor.render_strips()


def _is_cut(run: RunSummary) -> bool:
    return any(finding.kind == "truncation" and finding.is_alarm for finding in run.findings)


def hex_of(colour: Color) -> str:
    return colour.get_truecolor().hex


def shapes(strips: list[Strip]) -> Iterator[str]:
    for y, strip in enumerate(strips):
        x = 0
        for text, style, _ in strip:
            ink, paper = (style.bgcolor, style.color) if style.reverse else (style.color, style.bgcolor)
            left, top, width = x * CELL_WIDTH, y * CELL_HEIGHT, cell_len(text) * CELL_WIDTH
            yield f'<rect x="{left:.1f}" y="{top}" width="{width:.1f}" height="{CELL_HEIGHT}" fill="{hex_of(paper)}"/>'
            weight = ' font-weight="bold"' * bool(style.bold)
            for word in re.finditer(r"[!-~]+|[─━]+|\S", text):
                start = left + cell_len(text[: word.start()]) * CELL_WIDTH
                length = f' textLength="{len(word[0]) * CELL_WIDTH:.1f}"' * (len(word[0]) > 1)
                place = f'x="{start:.1f}" y="{top + 13.5}"'
                yield f'<text {place} fill="{hex_of(ink)}"{weight}{length}>{escape(word[0])}</text>'
            x += cell_len(text)


def main() -> None:
    os.environ["TZ"] = "UTC"
    os.environ.pop("NO_COLOR", None)
    time.tzset()
    strips = asyncio.run(photograph())
    width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, LINES * CELL_HEIGHT + 2 * MARGIN
    paper = hex_of(next(iter(strips[2])).style.bgcolor)
    svg = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height}" role="img">',
        "<title>The explorer on a run whose tool result was cut before the model saw it</title>",
        f'<rect width="100%" height="100%" rx="8" fill="{paper}"/>',
        f'<g transform="translate({MARGIN} {MARGIN})" shape-rendering="crispEdges" font-size="14"'
        " font-family=\"'DejaVu Sans Mono', Menlo, Consolas, monospace\">",
        *shapes(strips),
        "</g></svg>\n",
    ]
    (ROOT / "docs/screenshot.svg").write_text("\n".join(svg), encoding="utf-8")


if __name__ == "__main__":
    main()
