"""`show`: one run as text or JSON."""

import click

from ..analysis.diagnosis import Diagnosis
from ..report.run_json import run_with_steps
from ..report.show_text import run_lines
from ..store.summary import RunSummary
from .options import analysis_options, examples, json_option, pass_setup, source_options
from .output import print_json, print_lines, terminal_width
from .setup import Setup

_PIPED_WIDTH = 120


@click.command(
    epilog=examples(
        "agentsight-tui show run.jsonl",
        "agentsight-tui show traces/::7f3a91c2 --full | less",
        "agentsight-tui show run.jsonl --json | jq '.steps[] | select(.delivery == \"cut\")'",
    )
)
@click.argument("source", metavar="SOURCE[::RUN]", type=click.Path(readable=False))
@click.option("--full", is_flag=True, help="Print whole payloads and every span.")
@json_option
@analysis_options
@source_options
@pass_setup
def show(setup: Setup, source: str, full: bool, as_json: bool) -> None:
    """Print one run: its likely cause, findings, tree and steps."""
    summary, diagnosis = setup.one_run(source)
    if as_json:
        print_json([run_with_steps(summary, diagnosis)])
    else:
        print_diagnosis(summary, diagnosis, full=full)


def print_diagnosis(summary: RunSummary, diagnosis: Diagnosis, *, full: bool = False) -> None:
    print_lines(run_lines(summary, diagnosis, terminal_width() or _PIPED_WIDTH, full=full))
