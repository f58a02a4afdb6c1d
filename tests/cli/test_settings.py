import os
from pathlib import Path

import pytest
from builders import recording
from command import run, run_json

LOOP = recording("pydantic_ai/loop")


def test_the_file_in_the_users_folder_is_read(tmp_path):
    path = Path(os.environ["XDG_CONFIG_HOME"], "agentsight-tui", "config.toml")
    path.parent.mkdir(parents=True)
    assert run("check", LOOP).exit_code == 1

    path.write_text('[analysis]\nignore = ["loop"]\n')

    assert run("check", LOOP).exit_code == 0


def test_a_file_saved_on_windows_sets_a_price(tmp_path):
    path = tmp_path / "config.toml"
    path.write_bytes('\ufeff[analysis.prices."gpt-4o-mini"]\r\ninput = 1e6\r\noutput = 0\r\n'.encode())

    (checked,) = run_json("check", LOOP, "--config", path)

    assert checked["cost"] == checked["input_tokens"]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[analysis]\nstal_after = 5", "stal_after"),
        ('[analysis]\nstall_after = "soon"', "analysis.stall_after"),
        ('[analysis]\nignore = ["loops"]', "'loops' is no finding"),
        ("[colours]", "colours"),
        ('[screen]\ntheme = "pink"', "screen.theme"),
        ('[screen.keys]\nleave = "x"', "keys.leave"),
        ('[redaction.patterns]\nticket = "("', "ticket"),
        ("[analysis", "line 1"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(tmp_path, text, named):
    path = tmp_path / "config.toml"
    path.write_text(text + "\n")

    result = run("check", LOOP, "--config", path)

    assert result.exit_code == 2
    assert result.stderr.startswith(f"{path}: ") and named in result.stderr


def test_a_named_file_must_exist(tmp_path):
    assert "No such file" in run("check", LOOP, "--config", tmp_path / "config.toml").stderr
