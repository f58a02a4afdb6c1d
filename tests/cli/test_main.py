import subprocess
import sys
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import pytest
from builders import recording
from command import run
from terminal import COMMAND

from agentsight_tui.cli.main import COMMANDS
from agentsight_tui.cli.setup import split_run
from agentsight_tui.store.query.moments import parse_moment


@pytest.mark.parametrize("words", [[], *([name] for name in COMMANDS)], ids=" ".join)
def test_every_help_has_examples(words):
    examples = run(*words, "--help").stdout.partition("Examples:")[2]

    assert " ".join(["agentsight-tui", *words]) in examples


def test_version():
    assert version("agentsight-tui") in run("--version").stdout


def test_bash_completes_a_command():
    script = (
        'eval "$(agentsight-tui completions bash)"; COMP_WORDS=(agentsight-tui che); COMP_CWORD=1;'
        '_agentsight_tui_completion agentsight-tui; echo "${COMPREPLY[@]}"'
    )
    path = f"{Path(sys.executable).parent}:/usr/bin:/bin"

    assert subprocess.run(["bash", "-c", script], env={"PATH": path}, capture_output=True).stdout == b"check\n"


def test_a_crash_shows_where_it_happened_but_no_payload(monkeypatch):
    payload = "the customer's address"

    def fail(*_):
        raise KeyError(payload)

    monkeypatch.setattr("agentsight_tui.cli.check.print_json", fail)

    result = run("check", recording("pydantic_ai/clean"), "--json")

    assert result.exit_code == 2
    assert "KeyError" in result.stderr and "check.py" in result.stderr
    assert payload not in result.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no /dev/full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_full_disk_gets_one_line(unbuffered, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([COMMAND, "check", recording("pydantic_ai/loop")], stdout=full, stderr=subprocess.PIPE)

    assert (done.returncode, done.stderr) == (2, b"agentsight-tui: No space left on device\n")


@pytest.mark.parametrize("seconds", ["nan", "inf", "0", "soon"])
def test_stall_after_takes_only_a_number_of_seconds(seconds):
    result = run("check", recording("pydantic_ai/loop"), "--stall-after", seconds)

    assert result.exit_code == 2
    assert "Invalid value for '--stall-after'" in result.stderr


def test_the_demo_prints_its_findings_without_a_terminal():
    assert "11 runs, 8 flagged" in run("demo").stdout


@pytest.mark.parametrize(
    ("argument", "parts"),
    [
        ("traces/::7f3a", ("traces/", "7f3a")),
        ("prod-1:a.jsonl::7f3a", ("prod-1:a.jsonl", "7f3a")),
        ("me@[::1]:a.jsonl", ("me@[::1]:a.jsonl", None)),
        ("clickhouse://[::1]/otel", ("clickhouse://[::1]/otel", None)),
    ],
)
def test_a_run_is_split_from_its_source(argument, parts):
    assert split_run(argument) == parts


@pytest.mark.parametrize(
    ("text", "moment"),
    [("1h30m", "02T10:30"), ("9:15", "02T09:15"), ("14:30", "01T14:30"), ("2027-01-01T08:00+02:00", "01T06:00")],
)
def test_moments_are_read_as_people_type_them(text, moment):
    noon = int(datetime(2027, 1, 2, 12, tzinfo=UTC).timestamp()) * 10**9

    assert parse_moment(text, noon) == datetime.fromisoformat(f"2027-01-{moment}Z").timestamp() * 10**9
