"""How lines become cells on this terminal."""

import locale
import os
from functools import lru_cache

from msgspec import Struct
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from ..report.lines import Line
from ..themes.palettes import style_of
from ..themes.plain_glyphs import in_ascii
from ..themes.remembered import recall_theme
from .settings import ScreenSettings


class Look(Struct, frozen=True):
    theme: str
    coloured: bool
    ascii: bool

    @classmethod
    def of(cls, settings: ScreenSettings) -> Look:
        is_utf8 = locale.getencoding().upper() == "UTF-8"
        return cls(
            theme=settings.theme or recall_theme() or "dark",
            coloured="NO_COLOR" not in os.environ,
            ascii=not is_utf8 if settings.ascii is None else settings.ascii,
        )


def strip_of(styled: Line, look: Look) -> Strip:
    """A new one each time: a strip refers to itself, so one that is kept for long waits for a full collection."""
    return Strip(_segments(styled, look))


@lru_cache(1024)
def _segments(styled: Line, look: Look) -> tuple[Segment, ...]:
    """In as few segments as will do, since each costs an escape sequence on the wire."""
    segments: list[Segment] = []
    for text, names in styled:
        style = style_of(look.theme, names, look.coloured)
        text = in_ascii(text) if look.ascii else text
        if segments and _can_join(segments[-1].style, style, text):
            segments[-1] = Segment(segments[-1].text + text, segments[-1].style)
        elif text:
            segments.append(Segment(text, style))
    return tuple(segments)


def _can_join(before: Style | None, style: Style, text: str) -> bool:
    if before is None or not text.isspace():
        return before == style
    return before.bgcolor == style.bgcolor and not (
        before.reverse or before.underline or style.reverse or style.underline
    )
