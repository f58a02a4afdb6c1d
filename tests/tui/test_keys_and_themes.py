import re
from pathlib import Path

import pytest
from builders import recording
from rich.color import Color
from screens import exploring

from agentsight_tui.report.styles import TERMINAL_STYLES
from agentsight_tui.themes.palettes import THEMES, style_of
from agentsight_tui.themes.plain_glyphs import in_ascii
from agentsight_tui.tui.keys import ACTIONS
from agentsight_tui.tui.settings import ScreenSettings

ROOT = Path(__file__).parents[2]
CUT = recording("pydantic_ai/truncation_zh")
PAINTED = [name for name in THEMES if name != "terminal"]


async def test_help_lists_the_keys_of_the_pane_in_focus():
    async with exploring(CUT, recording("pydantic_ai/clean"), size=(160, 60)) as user:
        await user.press("?")
        in_list = user.text
        await user.press("q", "enter", "?")

        assert "Sort the runs" in in_list
        assert "Sort the runs" not in user.text
        assert "Fold this branch" in user.text


async def test_a_remapped_key_acts_and_is_named_in_the_footer():
    async with exploring(CUT, keys={"next_step": "d", "previous_step": "f2"}) as user:
        await user.press("n")
        assert "Step 3 of 4" in user.text

        await user.press("d")
        assert "Step 4 of 4" in user.text
        assert "d next  F2 prev" in user.footer
        assert "diff" not in user.footer


@pytest.mark.parametrize(("keys", "named"), [({"nxt": "n"}, "keys.nxt"), ({"quit": "control-q"}, "control-q")])
def test_a_mistake_in_the_keys_is_named(keys, named):
    with pytest.raises(ValueError, match=named):
        ScreenSettings(keys=keys)


async def test_the_palette_runs_a_command_by_its_words():
    async with exploring(CUT) as user:
        await user.press("ctrl+p")
        await user.type("all attr")

        assert "Span execute_tool" in user.text


def test_every_action_has_a_handler_and_a_line_in_the_manual():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "tui").rglob("*.py"))
    manual = (ROOT / "docs/explorer.md").read_text(encoding="utf-8")

    assert set(re.findall(r"def do_(\w+)", source)) == set(ACTIONS)
    assert [action for action in ACTIONS if f"`{action}`" not in manual] == []


async def test_the_theme_that_was_picked_is_remembered_unless_the_settings_name_one():
    async with exploring(CUT) as user:
        dark = user.style_of("Raw").bgcolor
        await user.type("tlight")
        light = user.style_of("Raw").bgcolor
    async with exploring(CUT) as user:
        assert user.style_of("Raw").bgcolor == light != dark
    async with exploring(CUT, theme="dark") as user:
        assert user.style_of("Raw").bgcolor == dark


async def test_without_colour_the_cursor_and_an_unmatched_value_still_stand_out(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with exploring(CUT) as user:
        styles = [segment.style for strip in user.strips for segment in strip]

        assert not any(style.color or style.bgcolor for style in styles)
        assert user.style_of("(city").reverse
        assert any(one.text == "24" and one.style.reverse for strip in user.strips for one in strip)


def test_every_glyph_that_the_screen_draws_has_a_stand_in():
    files = [*(ROOT / "tui").rglob("*.py"), *(ROOT / "report").rglob("*.py")]
    glyphs = {one for path in files for one in path.read_text(encoding="utf-8") if not (one.isascii() or one.isalpha())}

    assert [glyph for glyph in glyphs if in_ascii(glyph) == "?"] == []


def luminance(colour: Color):
    parts = [
        one / 12.92 if one <= 0.04045 else ((one + 0.055) / 1.055) ** 2.4 for one in colour.get_truecolor().normalized
    ]
    return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2]


@pytest.mark.parametrize("theme", PAINTED)
@pytest.mark.parametrize("ground", ["", "bar", "cursor", "selected"])
def test_all_text_has_the_contrast_that_wcag_asks_for(theme, ground):
    assert THEMES[theme].keys() == {"", *TERMINAL_STYLES}
    for name in TERMINAL_STYLES.keys() - {"rule"}:
        style = style_of(theme, f"{name} {ground}")
        dark, light = sorted([luminance(style.color), luminance(style.bgcolor)])

        assert (light + 0.05) / (dark + 0.05) >= (7 if theme == "high-contrast" else 4.5), name
