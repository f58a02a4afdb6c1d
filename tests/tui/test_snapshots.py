"""Whole screens, as plain files that can be read in a diff."""

import pytest
from builders import RECORDINGS, recording
from screens import assert_snapshot, exploring

from agentsight_tui.themes.palettes import THEMES

SIZES = pytest.mark.parametrize("size", [(80, 24), (160, 45)], ids=["80x24", "160x45"])
SCENARIOS = ["truncation_zh", "loop", "context_drop", "clean"]


@pytest.fixture(autouse=True)
def short_paths(monkeypatch):
    monkeypatch.chdir(RECORDINGS)


def name_of(screen, size):
    return f"{screen}_{size[0]}x{size[1]}"


@SIZES
async def test_one_run(size):
    async with exploring("pydantic_ai/truncation_zh.jsonl", size=size) as user:
        for screen, keys in {"cause": [], "reply": ["n", "enter"], "summary": ["i"], "help": ["?"]}.items():
            await user.press(*keys)
            assert_snapshot(name_of(screen, size), user.text)


@SIZES
async def test_several_runs(size):
    async with exploring(*(f"pydantic_ai/{name}.jsonl" for name in SCENARIOS), size=size) as user:
        for screen, keys in {"runs": [], "context_drop": ["f", "enter"], "quiet": ["escape", "G", "enter"]}.items():
            await user.press(*keys)
            assert_snapshot(name_of(screen, size), user.text)


@SIZES
async def test_an_empty_folder(tmp_path, size):
    async with exploring(tmp_path, live=True, size=size) as user:
        assert_snapshot(name_of("empty", size), user.text)


@pytest.mark.parametrize("theme", THEMES)
async def test_each_theme(theme):
    async with exploring(recording("pydantic_ai/truncation_zh"), theme=theme) as user:
        assert_snapshot(f"theme_{theme}", user.styled_text())


async def test_ascii():
    async with exploring(recording("pydantic_ai/truncation"), ascii=True) as user:
        assert user.text.isascii()
        assert_snapshot("ascii", user.text)
