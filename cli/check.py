"""`check`: findings as text or JSON, once or as they arise."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from queue import SimpleQueue

import click

from ..analysis.finding import Finding
from ..loaders.problems import InputError, Problem
from ..report import run_text
from ..report.run_json import finding_object, run_object
from ..store.summary import RunSummary, Snapshot
from .options import analysis_options, examples, json_option, pass_setup, source_options, sources_argument
from .output import complain, print_json, print_lines, terminal_width
from .setup import Setup, split_run


@click.command(
    epilog=examples(
        "agentsight-tui check traces/",
        "agentsight-tui check traces/ --since 1h --json",
        "agentsight-tui check run.jsonl --reference parts.csv --fail-on error",
        "agentsight-tui check traces/ --follow --since 0s | ./page-someone",
    )
)
@sources_argument
@click.option("--follow", is_flag=True, help="Keep reading, and print each finding once as it arises.")
@click.option(
    "--fail-on",
    type=click.Choice(["warning", "error", "never"]),
    default="warning",
    show_default=True,
    help="The least severity that gives exit status 1.",
)
@click.option("--all", "everything", is_flag=True, help="Print quiet runs and notes too.")
@json_option
@analysis_options
@source_options
@pass_setup
def check(setup: Setup, sources: tuple[str, ...], follow: bool, fail_on: str, everything: bool, as_json: bool) -> None:
    """Print each flagged run's likely cause and findings, oldest run first.

    The exit status is 1 if something was found, and 2 if nothing could be read.
    """
    if follow:
        follow_findings(setup, sources, as_json=as_json, notes=everything)
        return
    with _read(setup, sources) as snapshot:  # the index is written while this prints
        if as_json:
            print_json(map(run_object, sorted((*snapshot.runs, *snapshot.hidden), key=lambda run: run.start_ns)))
        else:
            print_runs(snapshot, everything=everything)
    failed = any(run.severity == "error" for run in snapshot.runs) if fail_on == "error" else snapshot.flagged > 0
    raise click.exceptions.Exit(int(failed and fail_on != "never"))


@contextmanager
def _read(setup: Setup, sources: Sequence[str]) -> Generator[Snapshot]:
    if len(sources) == 1 and split_run(sources[0])[1]:
        run, _ = setup.one_run(sources[0])
        yield Snapshot(runs=[run], flagged=int(run.is_flagged))
    else:
        with setup.read(sources) as store:
            yield store.snapshot()


def print_runs(snapshot: Snapshot, *, everything: bool = False) -> None:
    shown = (run for run in reversed(snapshot.runs) if everything or run.is_flagged or run.failure)
    rows = chain.from_iterable(run_text.run_rows(run, notes=everything) for run in shown)
    print_lines(run_text.text_lines(rows, terminal_width()))
    print_lines(run_text.text_lines([run_text.totals(snapshot)], terminal_width()))


def follow_findings(
    setup: Setup, sources: Sequence[str], *, listen: str | None = None, as_json: bool = False, notes: bool = False
) -> None:
    """Runs until it is interrupted, or its sources have ended."""
    snapshots = SimpleQueue[Snapshot]()
    news = _News(notes)
    with setup.store(sources, follow=True, listen=listen) as store:
        store.start(snapshots.put)
        while True:
            snapshot = snapshots.get()
            if not snapshots.empty():  # a later one holds all that this one does
                continue
            if snapshot.error:
                raise InputError(snapshot.error)
            for message in news.messages(snapshot):
                complain(message)
            found = list(news.findings(snapshot))
            if as_json:
                print_json({"id": run.id, "source": run.source} | finding_object(one) for run, one in found)
            else:
                print_lines(run_text.alert(run, finding) for run, finding in found)
            if snapshot.ended:
                raise click.exceptions.Exit(int(snapshot.flagged > 0))


class _News:
    """What a snapshot holds that the ones before it did not."""

    def __init__(self, notes: bool) -> None:
        self._notes = notes
        self._revisions: dict[str, int] = {}
        self._printed: set[tuple[str, str, str, str | None, bool]] = set()
        self._problems: set[Problem] = set()
        self._notices: tuple[str, ...] = ()

    def messages(self, snapshot: Snapshot) -> list[str]:
        new = [str(problem) for problem in snapshot.problems if problem not in self._problems]
        new += [notice for notice in snapshot.notices if notice not in self._notices]
        self._problems, self._notices = set(snapshot.problems), snapshot.notices
        return new

    def findings(self, snapshot: Snapshot) -> Iterator[tuple[RunSummary, Finding]]:
        for run in reversed(snapshot.runs):
            if not run.findings or self._revisions.get(run.id) == run.revision:
                continue
            self._revisions[run.id] = run.revision
            for finding in run.findings:
                identity = (run.id, finding.kind, finding.span_id, finding.text, finding.is_alarm)
                if (finding.is_alarm or self._notes) and identity not in self._printed:
                    self._printed.add(identity)
                    yield run, finding
