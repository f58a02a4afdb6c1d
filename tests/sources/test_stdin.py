import gzip
import json
import os
import pty
import select
import signal
import subprocess

import pytest
from builders import recording
from source_checks import checked, command, files_of, until
from terminal import COMMAND

RUN = recording("pydantic_ai/truncation_zh")


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("pydantic_ai/truncation_zh", bytes),
        ("pydantic_ai/truncation_zh", gzip.compress),
        ("formats/pydantic_ai_truncation.binpb", bytes),
        ("formats/pydantic_ai_truncation.console.json", bytes),
    ],
)
def test_a_piped_file_gives_what_the_file_gives(name, pack):
    assert checked("-", input=pack(recording(name).read_bytes())) == checked(recording(name))


def test_a_problem_names_its_line_of_the_input():
    first, *rest = RUN.read_bytes().splitlines(keepends=True)
    result = command("check", "-", input=b"".join([first, first[:50] + b"\n", *rest]))
    assert result.stderr.startswith(b"stdin:2: ")


@pytest.mark.parametrize("content", [b"", b"hello\n"])
def test_input_that_is_no_trace_is_an_error(content):
    result = command("check", "-", input=content)
    assert (result.returncode, b"stdin" in result.stderr) == (2, True)


def test_a_terminal_is_not_waited_on():
    ours, theirs = pty.openpty()
    result = command("check", "-", stdin=theirs)
    os.close(ours), os.close(theirs)
    assert (result.returncode, b"nothing is piped in" in result.stderr) == (2, True)


@pytest.mark.parametrize("ending", [None, signal.SIGHUP, signal.SIGKILL], ids=["end of input", "hang-up", "kill"])
def test_an_endless_pipe_is_followed_through_a_private_copy_that_never_outlives_the_command(tmp_path, ending):
    environment = {**os.environ, "TMPDIR": str(temporary := tmp_path / "temporary")}
    temporary.mkdir()
    arguments = [COMMAND, "check", "-", "--follow", "--json"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as following:
        following.stdin.write(RUN.read_bytes())
        following.stdin.flush()
        assert select.select([following.stdout], [], [], 60)[0]
        assert json.loads(following.stdout.readline())["source"] == "stdin"
        [copy] = [path for path in files_of(temporary) if path.name == "stdin"]
        assert copy.parent.stat().st_mode & 0o777 == 0o700
        if ending:
            following.send_signal(ending)
        following.communicate(timeout=60)
    until(lambda: not copy.parent.parent.exists())
