"""Each source through the real command, and in a real terminal where it has a screen."""

import json
import os
import re
import shutil
import socket
from pathlib import Path

from builders import RECORDINGS, load, recording
from real_exporters import export_from_python, spans_in
from source_checks import checked, command, files_of, without_sources
from terminal import COMMAND, Terminal

from agentsight_tui.loaders.sources.ssh.layout import LARGE_BYTES

FILES = [recording(f"pydantic_ai/{name}") for name in ("truncation_zh", "loop", "swallowed_error", "clean")]


def short_id(path):
    return load(path)[0].id[:8]


def leave(terminal):
    terminal.send("q")
    assert terminal.exit_status() == 0


def test_the_keyboard_stays_live_while_an_endless_pipe_is_followed(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    line = ("-c", 'exec "$0" tail - < "$1"', COMMAND, pipe)
    with Terminal(*line, program="/bin/sh") as terminal, pipe.open("wb", buffering=0) as writer:
        for path in FILES[:2]:
            writer.write(path.read_bytes())
            terminal.sees(short_id(path))
        leave(terminal)


def test_a_host_gives_the_same_runs_and_findings_as_its_files(home):
    for stack in ("pydantic_ai", "openai_otel_v2_logs", "vercel_ai_v7"):
        shutil.copytree(RECORDINGS / stack, home / "traces" / stack)
    expected = checked(home / "traces")
    assert any(run["findings"] for run in expected.values())
    assert checked("prod:traces/") == expected


def test_a_large_remote_file_gives_the_same_runs_and_names_the_damaged_line(home):
    lines = [line for path in sorted(RECORDINGS.glob("[l-s]*/*.jsonl")) for line in path.read_bytes().splitlines()]
    lines.insert(len(lines) - 1, b'{"resourceSpans": [{"scope')
    (home / "all.jsonl").write_bytes(b"\n".join(lines) + b"\n")
    assert (home / "all.jsonl").stat().st_size > LARGE_BYTES
    local, remote = (command("check", "--json", source) for source in (home / "all.jsonl", "prod:all.jsonl"))
    assert without_sources(remote.stdout.splitlines()) == without_sources(local.stdout.splitlines()) != {}
    assert {json.loads(line)["source"] for line in remote.stdout.splitlines()} == {"prod:all.jsonl"}
    assert remote.stderr.startswith(f"prod:all.jsonl:{len(lines) - 1}: ".encode())


def test_ssh_prompts_before_the_screen_and_never_over_it(home, sshd):
    shutil.copy(FILES[0], home)
    with Terminal("tail", "locked:", size=(200, 30)) as terminal:
        terminal.sees("Enter passphrase")
        terminal.send("open sesame\n")
        terminal.sees(short_id(FILES[0]))
        sshd.relay.allowance = 0
        terminal.sees("locked: reconnecting")
        sshd.relay.allowance = float("inf")
        terminal.sees("Permission denied")
        assert "Enter passphrase" not in terminal.text
        leave(terminal)


def test_what_an_agent_exports_appears_on_screen_and_gives_the_same_findings_as_its_files(tmp_path):
    with Terminal("tail", "received", "--listen", "0", size=(200, 30), cwd=tmp_path) as terminal:
        terminal.until(lambda: re.search(r"localhost:\d+\s", terminal.text))
        port = re.search(r"localhost:(\d+)", terminal.text)[1]
        export_from_python(spans_in(*FILES), f"http://127.0.0.1:{port}")
        terminal.sees(*map(short_id, FILES))
        leave(terminal)
    assert checked(tmp_path / "received") == checked(*FILES)
    socket.create_server(("127.0.0.1", int(port))).close()


def test_nothing_of_a_remote_file_stays_in_the_cache(home):
    (home / ".all.jsonl").write_bytes(b"".join(path.read_bytes() for path in RECORDINGS.glob("[l-s]*/*.jsonl")))
    cache = Path(os.environ["XDG_CACHE_HOME"])
    (settings := home / "settings.toml").write_text("[store]\nsmall_megabytes = 0")
    assert checked("prod:.all.jsonl", "--config", settings)
    assert files_of(cache) == []
    assert checked(home / ".all.jsonl", "--config", settings)
    assert files_of(cache) != []
