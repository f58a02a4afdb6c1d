"""`search`: the runs that hold some text, and where."""

from collections.abc import Iterator

import click

from ..loaders.problems import InputError
from ..report import hits
from ..report.run_text import text_lines
from ..store.query.filter import parse_filter
from ..store.query.probe import Found
from ..store.summary import Snapshot
from .options import analysis_options, examples, json_option, pass_setup, source_options, sources_argument
from .output import print_json, print_lines, terminal_width
from .setup import Setup, progress_line

_MOST_ANALYSED = 20  # a common word must not cost an analysis of every run


@click.command(
    epilog=examples(
        "agentsight-tui search ORD-88213 traces/",
        "agentsight-tui search '\"arrives on Friday\" -refund' traces/ --since 2d",
        "agentsight-tui search 'kind:loop tool:get_part tokens:>50k' traces/ --json",
    )
)
@click.argument("text")
@sources_argument
@json_option
@analysis_options
@source_options
@pass_setup
def search(setup: Setup, text: str, sources: tuple[str, ...], as_json: bool) -> None:
    """Print the runs that match TEXT, oldest first, with where each word was found.

    TEXT is words, "quoted phrases" and terms, each of which a - before it negates: is:flagged, kind:, cause:, tool:,
    model:, user:, session:, service:, version:, agent:, run:, source:, attr.KEY=VALUE, since:1h, until:, started:,
    tokens:>50k, cost:, duration: and calls:.

    The exit status is 0 whether or not a run matches, and 2 for a bad term or if nothing could be read.
    """
    if not text.strip():
        raise InputError("there is nothing to search for; give a word, or a term such as is:flagged")
    wanted = parse_filter(text, setup.filter or "")
    with setup.started(sources) as store:
        store.narrow(wanted)
        with progress_line() as on_progress:
            analysed = wanted.accepts is not None
            snapshot = store.wait(on_progress, analysed=analysed)
            if not as_json and len(snapshot.runs) + len(snapshot.hidden) <= _MOST_ANALYSED:
                snapshot, analysed = store.wait(on_progress), True
        matches = list(_matches(snapshot, store.found()))
    if as_json:
        print_json(map(hits.match_object, matches))
    else:
        print_lines(
            text_lines(hits.match_rows(matches, snapshot.total_with_hidden, analysed=analysed), terminal_width())
        )


def _matches(snapshot: Snapshot, found: dict[str, object]) -> Iterator[hits.Match]:
    for run in sorted((*snapshot.runs, *snapshot.hidden), key=lambda run: run.start_ns):
        yield hits.Match(run, own.hits if isinstance(own := found.get(run.id), Found) else ())
