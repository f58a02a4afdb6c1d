"""What the tests of non-local sources share: waiting, reading a feed's folder, and running the command."""

import json
import subprocess
import time

from terminal import COMMAND


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return result


def files_of(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def lines_of(folder):
    """Every line under a folder, sorted, so that a lost or doubled one shows."""
    return sorted(line for path in files_of(folder) for line in path.read_bytes().splitlines())


def span_lines(first, count, padding=""):
    """OTLP JSON Lines with one numbered span each."""
    lines = []
    for number in range(first, first + count):
        span = {"traceId": f"{number + 1:032x}", "spanId": f"{number + 1:016x}", "name": f"span {number}{padding}"}
        lines.append(json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}) + "\n")
    return "".join(lines).encode()


def command(*arguments, **options):
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, timeout=120, **options)


def checked(*arguments, **options):
    """What `check --json` says of each run, by id, apart from where the run came from."""
    result = command("check", "--json", *arguments, **options)
    assert result.returncode in (0, 1) and not result.stderr, result.stderr.decode()
    return without_sources(result.stdout.splitlines())


def without_sources(lines):
    runs = [json.loads(line) for line in lines]
    return {run["id"]: {**run, "source": None} for run in runs}
