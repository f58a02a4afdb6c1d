"""`diff`: two runs or envelopes, on a screen, as text or as JSON."""

import click

from ..analysis import diff as analysis
from ..analysis.diff.changes import Diff
from ..report.diffs.as_json import diff_json
from ..report.diffs.diff_page import DiffPage
from ..report.diffs.wording import run_name
from ..report.lines import line
from .options import examples, json_option, pass_setup, source_options
from .output import print_json, print_lines
from .pages import plain_option, print_page, run_app, wants_screen
from .setup import Setup
from .sides import Side, Sides
lazy from ..tui.diffing.alone import diff_app


@click.command(
    epilog=examples(
        "agentsight-tui diff good.jsonl bad.jsonl",
        "agentsight-tui diff traces/::0be41d77 traces/::7f3a91c2",
        "agentsight-tui diff baseline.envelope.json today.jsonl --json",
        "agentsight-tui diff good.jsonl bad.jsonl --all | less",
    )
)
@click.argument("a", type=click.Path(readable=False))
@click.argument("b", type=click.Path(readable=False))
@click.option("--all", "everything", is_flag=True, help="Print what is unchanged too.")
@click.option("--redact", is_flag=True, help="Mask personal data and secrets on both sides.")
@plain_option
@json_option
@source_options
@pass_setup
def diff(setup: Setup, a: str, b: str, everything: bool, redact: bool, plain: bool, as_json: bool) -> None:
    """Show what changed from A to B, and the first step at which they part.

    A and B are each a SOURCE[::RUN] or a saved envelope. The exit status is 1 if they differ.
    """
    setup.redact = redact  # for going into either run
    with Sides(setup) as sides:
        before, after = sides.open(a), sides.open(b)

        def between(one: Side, other: Side) -> Diff:
            return analysis.diff(one.content, other.content, setup.settings.redaction, always_masked=redact)

        result = between(before, after)
        if as_json:
            print_json([diff_json(result)])
        elif wants_screen(plain):
            stores, settings = (before.store, after.store), setup.settings
            app = diff_app(result, lambda: between(after, before), stores, settings.screen, settings.redaction)
            run_app(app, settings.screen.mouse)
        else:
            names = (("--- A ", "lost"), a, result.a), (("+++ B ", "added"), b, result.b)
            print_lines(line(sign, name, (f"  {run_name(run)} {run.name}", "dim")) for sign, name, run in names)
            print_page(DiffPage(result, in_columns=False, is_folded=not everything).page)
    raise click.exceptions.Exit(int(bool(result.changes)))
