"""Calling the command in this process, as a shell would."""

import json

from click.testing import CliRunner

from agentsight_tui.cli.main import main


def run(*words, **options):
    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False, **options)


def run_json(*words):
    result = run(*words, "--json")
    assert result.exit_code in (0, 1), result.stderr
    return [json.loads(line) for line in result.stdout_bytes.split(b"\n") if line]
