"""`show`: one run as text or JSON."""

import click

from ..report import run_text
from ..report.run_json import run_with_steps
from .options import analysis_options, examples, json_option, pass_setup, source_options
from .output import print_json, print_lines, terminal_width
from .setup import Setup, split_run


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
    print_run(setup, source, full=full, as_json=as_json)


def print_run(setup: Setup, argument: str, *, full: bool = False, as_json: bool = False) -> None:
    source, prefix = split_run(argument)
    with setup.read([source]) as store:
        summary = store.resolve(prefix)
        diagnosis = store.diagnose(summary.id)
    if as_json:
        print_json([run_with_steps(summary, diagnosis)])
    else:
        print_lines(run_text.text_lines(run_text.run_rows(summary, notes=True), terminal_width()))
