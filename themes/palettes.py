"""How each theme draws the named styles.

The colours are of the 256-colour palette: they look the same in tmux and over SSH, and take half the bytes of true
colour. What is wrong is orange or yellow and what is new is blue, which all kinds of colour blindness tell apart.
"""

from functools import cache

from msgspec import Struct
from rich.style import Style

from ..report.styles import TERMINAL_STYLES


class Colours(Struct, frozen=True, kw_only=True):
    """Numbers in the 256-colour palette."""

    paper: int
    ink: int
    dim: int
    rule: int
    bar: int
    cursor: int
    accent: int
    error: int
    warning: int
    model: int
    tool: int
    literal: int


# fmt: off
_COLOURS = {
    "dark": Colours(
        paper=234, ink=253, dim=248, rule=239, bar=235, cursor=237,
        accent=117, error=209, warning=221, model=147, tool=116, literal=187,
    ),
    "light": Colours(
        paper=231, ink=234, dim=240, rule=249, bar=255, cursor=195,
        accent=25, error=124, warning=94, model=55, tool=23, literal=58,
    ),
    "high-contrast": Colours(
        paper=16, ink=231, dim=253, rule=250, bar=16, cursor=19,
        accent=51, error=216, warning=226, model=189, tool=123, literal=231,
    ),
}
# fmt: on


def _styles(colours: Colours) -> dict[str, str]:
    def ink(number: int) -> str:
        return f"color({number})"

    return {
        "": f"{ink(colours.ink)} on {ink(colours.paper)}",
        "dim": ink(colours.dim),
        "strong": "bold",
        "rule": ink(colours.rule),
        "heading": f"bold {ink(colours.literal)}",
        "accent": ink(colours.accent),
        "focus": f"bold {ink(colours.accent)}",
        "bar": f"on {ink(colours.bar)}",
        "cursor": f"on {ink(colours.cursor)}",
        "selected": f"on {ink(colours.bar)}",
        "match": f"bold reverse {ink(colours.accent)}",
        "error": f"bold {ink(colours.error)}",
        "warning": f"bold {ink(colours.warning)}",
        "note": ink(colours.dim),
        "user": "bold",
        "model": ink(colours.model),
        "tool": ink(colours.tool),
        "retrieval": ink(colours.tool),
        "harness": ink(colours.literal),
        "key": ink(colours.tool),
        "literal": ink(colours.literal),
        "lost": ink(colours.error),
        "added": ink(colours.accent),
        "found": "underline",
        "computed": f"underline italic {ink(colours.accent)}",
        "unmatched": f"bold reverse {ink(colours.warning)}",
    }


THEMES: dict[str, dict[str, str]] = {
    **{name: _styles(colours) for name, colours in _COLOURS.items()},
    "terminal": TERMINAL_STYLES | {"": ""},
}


@cache
def style_of(theme: str, names: str, coloured: bool = True) -> Style:
    """Several names, laid one over the other. Without colour, every theme is the terminal's."""
    styles = THEMES[theme if coloured else "terminal"]
    style = Style.chain(*(Style.parse(styles[name]) for name in ("", *names.split())))
    return style if coloured else style.without_color
