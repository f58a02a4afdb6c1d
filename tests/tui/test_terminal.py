"""The installed command, in a real pseudo-terminal."""

import base64
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from builders import RECORDINGS, Script, recording
from command import run
from terminal import COMMAND, Terminal

CUT = recording("pydantic_ai/truncation")


def test_a_run_grows_and_its_finding_appears_while_a_real_sdk_writes_it(tmp_path):
    agent_command = [sys.executable, Path(__file__).with_name("live_agent.py"), tmp_path / "spans.jsonl"]
    with Terminal("tail", tmp_path, size=(160, 45)) as terminal:
        terminal.sees("Waiting for traces")
        with subprocess.Popen(agent_command, stdin=subprocess.PIPE, bufsize=0) as agent:
            terminal.sees("Is tomorrow good for a hike?", "→ get_weather", "running")
            assert "thunderstorms" not in terminal.text

            agent.stdin.write(b"\n")
            terminal.sees("thunderstorms after noon")
            assert "✂" not in terminal.text

            agent.stdin.write(b"\n\n")
            terminal.sees("invoke_agent guide", "Likely cause", "✂ cut here", "? 31", "1 flagged")
        terminal.send("q")

        assert terminal.exit_status() == 0
        assert terminal.is_restored


def test_the_first_paint_does_not_wait_for_the_analysis_to_be_imported():
    program = "import sys, agentsight_tui.tui.app; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()

    assert "agentsight_tui.tui.explorer.screen" in modules
    assert not {"agentsight_tui.analysis.findings", "agentsight_tui.analysis.entities", "rapidfuzz"} & set(modules)


def test_an_idle_screen_writes_nothing_and_a_key_writes_little():
    with Terminal("open", CUT, size=(80, 24)) as terminal:
        terminal.sees("✂ cut here", "1 run, 1 flagged", "n next")
        terminal.until(lambda: "%" not in terminal.text and terminal.read(0.5) == b"")
        before = len(terminal.written)
        terminal.read(1)
        assert len(terminal.written) == before

        terminal.send("n")
        terminal.sees("Its values")
        assert len(terminal.written) - before < 4000

        terminal.send("?")
        terminal.sees("Next finding")
        terminal.until(lambda: terminal.read(0.3) == b"")
        assert terminal.written.count(b"Next finding") == 1


def test_escape_sequences_in_a_trace_never_reach_the_terminal(tmp_path):
    nasty = "\x1b]0;owned\x07"
    Script(agent=nasty).user(nasty).reply(nasty).write(tmp_path / f"{nasty}.jsonl")
    with Terminal("open", tmp_path / f"{nasty}.jsonl", PAGER="cat") as terminal:
        terminal.sees("Reply", r"\x1b]0;owned")
        terminal.send("oq")

        assert terminal.exit_status() == 0
        assert b"\x1b]0;" not in terminal.written


def test_the_screen_follows_a_resize():
    with Terminal("open", CUT, recording("pydantic_ai/clean"), size=(80, 24)) as terminal:
        terminal.sees("✂ cut here")
        assert "invoke_agent" not in terminal.text

        terminal.resize(160, 45)
        terminal.sees("invoke_agent", "✂ cut here")


def test_a_payload_goes_to_the_clipboard_the_pager_and_the_editor(tmp_path):
    file = Script().user("Go").call("get_part", {}, {"price": 5}).reply("Done.").write(tmp_path / "a.jsonl")
    programs = {"PAGER": "tee paged", "EDITOR": "sh -c 'cp \"$0\" edited'", "VISUAL": ""}
    with Terminal("open", file, cwd=tmp_path, **programs) as terminal:
        terminal.sees("Reply")
        terminal.send("py")
        terminal.sees("Copied")
        copied = base64.b64decode(re.search(rb"\x1b]52;c;([^\x07]*)", terminal.written)[1])
        for key, name in (("o", "paged"), ("E", "edited")):
            resumed = terminal.written.count(b"?1049h")
            terminal.send(key)
            terminal.until(lambda: terminal.written.count(b"?1049h") > resumed)  # noqa: B023
            assert json.loads((tmp_path / name).read_text()) == json.loads(copied) == {"price": 5}

        terminal.send("n")
        terminal.sees("Step 4 of 4")


def session_of(terminal):
    """The processes that are alive in the program's session."""
    listed = subprocess.run(["ps", "-o", "stat=", "-s", str(terminal.child.pid)], capture_output=True, check=False)
    return [state for state in listed.stdout.split() if not state.startswith(b"Z")]


@pytest.mark.parametrize("way_out", ["ctrl-c", "terminate", "hang-up"])
def test_every_way_out_leaves_the_terminal_clean_and_no_process_behind(way_out):
    with Terminal("tail", RECORDINGS, "--no-cache") as terminal:
        terminal.sees("flagged")
        if way_out == "hang-up":
            terminal.child.ptyproc.fileobj.close()
            terminal.read = lambda: b""
        else:
            terminal.send("\x03") if way_out == "ctrl-c" else terminal.child.kill(signal.SIGTERM)
            assert terminal.exit_status() == (0 if way_out == "ctrl-c" else 143)
            assert terminal.is_restored

        terminal.until(lambda: not session_of(terminal))


def test_a_terminal_that_takes_no_more_output_does_not_hold_up_the_exit():
    program = (
        "import os; from agentsight_tui.cli.main import main\n"
        "from agentsight_tui.tui.explorer.screen import ExplorerScreen\n"
        "def flood(screen):\n"
        "    os.dup2(os.open('/dev/full', os.O_WRONLY), 1)\n"
        "    for _ in range(100): screen.app.copy_to_clipboard('x' * 10_000)\n"
        "ExplorerScreen.do_summary = flood\n"
        "main()"
    )
    with Terminal("-c", program, "open", CUT, program=sys.executable) as terminal:
        terminal.sees("✂ cut here")
        terminal.send("iq")

        assert terminal.exit_status() == 0


def test_the_screen_is_drawn_even_if_errors_go_to_a_log(tmp_path):
    with Terminal("-c", f"{COMMAND} open {CUT} 2>{tmp_path}/log", program="sh") as terminal:
        terminal.sees("✂ cut here")


def test_ctrl_z_gives_the_shell_back_and_fg_resumes():
    with Terminal("--norc", "-i", program="bash", PS1="ready> ", HISTFILE=os.devnull) as terminal:
        terminal.send(f"{COMMAND} open {CUT}\n")
        terminal.sees("✂ cut here")
        terminal.send("\x1a")
        terminal.until(lambda: b"Stopped" in terminal.written)
        assert terminal.is_restored

        terminal.screen.reset()
        terminal.send("fg\n")
        terminal.sees("✂ cut here")
        terminal.send("n")
        terminal.sees("Its values")


def test_a_locale_that_is_not_utf8_gets_ascii():
    with Terminal("open", recording("pydantic_ai/truncation_zh"), LC_ALL="C") as terminal:
        terminal.sees("X cut", "Raw: the tool returned")

        assert terminal.written.isascii()


def test_a_crash_report_holds_no_trace_text(tmp_path):
    file = Script().user("my card is 4111").reply("Noted.").write(tmp_path / "a.jsonl")
    program = (
        "from agentsight_tui.cli.main import main\n"
        "from agentsight_tui.tui.explorer.screen import ExplorerScreen\n"
        "ExplorerScreen.do_summary = lambda screen: int(screen.run.story.run.prompt)\n"
        "main()"
    )
    with Terminal("-c", program, "open", file, program=sys.executable) as terminal:
        terminal.sees("Reply")
        terminal.send("i")

        assert terminal.exit_status() == 2
        report = terminal.written.rpartition(b"?1049l")[2]
        assert b"ValueError" in report
        assert b"4111" not in report
        assert terminal.is_restored


@pytest.mark.parametrize("name", ["missing.jsonl", "notes.txt"])
def test_a_path_that_holds_no_trace_gets_one_line_and_status_2(tmp_path, name):
    (tmp_path / "notes.txt").write_text("buy milk\n")
    with Terminal("open", name, cwd=tmp_path) as terminal:
        assert terminal.exit_status() == 2
        assert terminal.written.decode().splitlines()[-1].count(f"{name}: ") == 1


def test_without_a_terminal_open_prints_the_run_or_the_findings_of_several():
    assert run("open", CUT).stdout == run("show", CUT).stdout
    assert run("open", CUT.parent).stdout == run("check", CUT.parent).stdout
