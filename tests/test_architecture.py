"""Data flows one way, and the core runs without a screen."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FOLDERS = ["loaders", "analysis", "store", "report", "harness", "themes", "tui", "cli"]


def imports_of(folder):
    """Each file of the folder, with the folder or the outside package that one of its imports names."""
    for path in (ROOT / folder).rglob("*.py"):
        package = path.relative_to(ROOT).parts[:-1]
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name.split(".")[0]) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                above = package[: len(package) - node.level + 1] if node.level else ()
                names = [node.module] if node.module else [alias.name for alias in node.names]
                yield from ((path, (*above, *name.split("."))[0]) for name in names)


@pytest.mark.parametrize("folder", FOLDERS)
def test_imports_point_only_up_the_list_of_folders(folder):
    forbidden = {*FOLDERS[FOLDERS.index(folder) + 1 :], "agentsight_tui"}
    if folder in ("themes", "tui"):
        forbidden.add("harness")
    else:
        forbidden.add("textual")
    imports = list(imports_of(folder))

    assert imports
    assert [(str(path.relative_to(ROOT)), name) for path, name in imports if name in forbidden] == []


def test_checking_a_small_file_imports_nothing_heavy():
    program = (
        "import sys; from agentsight_tui.cli.main import main;"
        "main(['check', '--json', sys.argv[1]], standalone_mode=False);"
        "print(*sys.modules, file=sys.stderr)"
    )
    recording = ROOT / "tests/recordings/pydantic_ai/clean.jsonl"
    done = subprocess.run([sys.executable, "-c", program, recording], capture_output=True, text=True, check=True)

    assert "agentsight_tui.store.store" in done.stderr.split()
    assert not {"textual", "duckdb", "google.protobuf", "aiohttp", "opentelemetry.sdk"} & set(done.stderr.split())


def test_the_first_paint_does_not_wait_for_the_rules():
    program = "import sys, agentsight_tui.cli.explore, agentsight_tui.tui.app; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()

    assert "agentsight_tui.store.store" in loaded
    assert not {"agentsight_tui.analysis.findings", "agentsight_tui.analysis.entities", "duckdb"} & set(loaded)
