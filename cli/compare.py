"""`compare`: many runs of one task."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from ..analysis import compare as analysis
from ..analysis.envelope import envelope_of
from ..loaders.envelopes import Envelope, read_envelope
from ..loaders.problems import InputError
from ..report.diffs.as_json import compare_json
from ..report.diffs.compare_page import compare_page
from .options import examples, json_option, pass_setup, source_options, sources_argument
from .output import print_json
from .pages import plain_option, print_page, run_app, wants_screen
from .setup import Setup, split_run
from .sides import Sides
lazy from ..store.store import Store
lazy from ..tui.diffing.alone import compare_app

_MOST_RUNS = 2000


@click.command(
    epilog=examples(
        "agentsight-tui compare reruns/",
        "agentsight-tui compare traces/ --filter 'P-5310' --since 1d",
        "agentsight-tui compare one.jsonl two.jsonl three.jsonl --json",
    )
)
@sources_argument
@plain_option
@json_option
@source_options
@pass_setup
def compare(setup: Setup, sources: tuple[str, ...], plain: bool, as_json: bool) -> None:
    """Group runs of one task by tool path, answer and envelope, and name the odd one out.

    A SOURCE may also be one SOURCE::RUN or a saved envelope.
    """
    with Sides(setup) as sides:
        found = list(_runs(setup, sides, sources))
        if len(found) < 2:
            raise InputError(f"compare needs two runs or more, and found {len(found)}; give a folder or more files")
        comparison = analysis.compare([envelope for envelope, _ in found])
        if as_json:
            print_json([compare_json(comparison)])
        elif wants_screen(plain):
            stores, settings = [store for _, store in found], setup.settings
            run_app(compare_app(comparison, stores, settings.screen, settings.redaction), settings.screen.mouse)
        else:
            print_page(compare_page(comparison))


def _runs(setup: Setup, sides: Sides, arguments: Sequence[str]) -> Iterator[tuple[Envelope, Store | None]]:
    """Whole sources are read together, since one run's spans may be in several of them."""
    whole: list[str] = []
    for argument in arguments:
        source, prefix = split_run(argument)
        if prefix or read_envelope(Path(source)):
            side = sides.open(argument)
            yield side.envelope, side.store
        else:
            whole.append(source)
    if whole:
        store = sides.enter_context(setup.read(whole))
        runs = store.snapshot().runs
        if len(runs) > _MOST_RUNS:
            raise InputError(f"compare takes {_MOST_RUNS:,} runs, not {len(runs):,}; narrow with --filter or --since")
        yield from ((envelope_of(store.diagnose(run.id).run), store) for run in reversed(runs))
