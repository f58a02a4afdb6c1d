"""The commands, settings and links in the README and under docs/ are true."""

import re
import shlex
import subprocess
from itertools import takewhile
from pathlib import Path

import pytest
from builders import load, recording
from command import run
from terminal import COMMAND

from agentsight_tui.cli.main import main
from agentsight_tui.cli.settings import read_settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These need a host, a port, a model or a pipe's other end, which the tests of each feature provide.
ELSEWHERE = re.compile(r"prod-\d:|clickhouses?://|/var/|~/|--listen|--base-url| - |\$")


def blocks(page, *languages):
    return re.findall(rf"^```(?:{'|'.join(languages)})\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(page):
    """Each command's words, with the output that the page shows for it."""
    for block in blocks(page, "sh"):
        for line in re.findall(r"(?:^|\| |&& )agentsight-tui (.*)", block.replace("\\\n", ""), re.MULTILINE):
            yield words_of(line), ""
    for block in blocks(page, "console"):
        if "$ cd examples/" in block:  # tests/harness/test_example.py takes that walk
            continue
        for line, shown in re.findall(r"^\$ agentsight-tui (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            yield words_of(line), shown


def words_of(line):
    return list(takewhile(lambda word: word not in ("|", ">"), shlex.split(line, comments=True)))


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """The files that the manual's examples name."""
    good, bad, cut = (recording(f"pydantic_ai/{name}") for name in ("clean", "corrupt_record", "truncation"))
    good_id, cut_id = load(good)[0].id, load(cut)[0].id
    files = {
        "good.jsonl": good.read_text("utf-8"),
        "bad.jsonl": bad.read_text("utf-8"),
        "run.jsonl": cut.read_text("utf-8").replace(cut_id, "7f3a91c2" + cut_id[8:]),
        "parts.json": '[{"sku": "P-5310", "unit_price": 64.2}]',
        "parts.csv": "part_id,unit_price\nP-1042,18.75\nP-5310,64.20\n",
    }
    files |= {f"traces/{name}": text for name, text in files.items() if name.endswith(".jsonl")}
    files |= {f"reruns/{n}.jsonl": files["good.jsonl"].replace(good_id, f"{n}{good_id[1:]}") for n in range(4)}
    files |= {"today.jsonl": files["bad.jsonl"], "reruns/bad.jsonl": files["bad.jsonl"]}
    files["traces/loop.jsonl"] = recording("pydantic_ai/loop").read_text("utf-8")
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if list(commands(page))], ids=lambda page: page.name)
def test_the_commands_run_and_print_what_the_page_shows(page, desk):
    for words, shown in commands(page):
        if ELSEWHERE.search(f"{' '.join(words)} "):
            main.get_command(None, words[0]).make_context(words[0], words[1:])
        elif words[0] == "tail" or "--follow" in words:
            with subprocess.Popen([COMMAND, *words], stdout=subprocess.PIPE) as process:
                first = process.stdout.readline()
                process.terminate()
            assert b"warning" in first or b"error" in first, words
        else:
            if "-o" in words:
                Path(words[words.index("-o") + 1]).unlink(missing_ok=True)
            result = run(*words)
            assert result.exit_code in (0, 1), (words, result.stderr)
            for line in shown.splitlines():
                assert line.removesuffix("…").strip() in result.stdout, (words, result.stdout)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "toml")], ids=lambda page: page.name)
def test_the_settings_are_accepted_and_set_something(page, tmp_path):
    for block in blocks(page, "toml"):
        (tmp_path / "config.toml").write_text(block, "utf-8")
        assert read_settings(tmp_path / "config.toml") != read_settings(None)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
