"""`demo`: the live explorer on the bundled recordings."""

import sys
from tempfile import TemporaryDirectory

import click

from .check import print_runs
from .options import config_option, examples, pass_setup
from .player import RECORDINGS, playing
from .setup import Setup
lazy from .explore import explore


@click.command(epilog=examples("agentsight-tui demo"))
@config_option
@pass_setup
def demo(setup: Setup) -> None:
    """Try the live explorer on recordings of real agent frameworks, played as if they were arriving.

    The agents' model was scripted, and most runs have a planted fault.
    """
    setup.no_cache = True
    if not sys.stdout.isatty():
        with setup.read([str(RECORDINGS)]) as store:
            print_runs(store.snapshot())
        return

    with TemporaryDirectory(prefix="agentsight-demo-") as folder, playing(folder):
        store, settings = setup.store([folder], follow=True), setup.settings
        explore(store, settings.screen, title="demo", live=True, redaction=settings.redaction)
