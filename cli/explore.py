"""`tail` and `open`: the explorer, on sources that grow and on saved ones."""

import gc
import os
import re
import sys
from collections.abc import Callable, Sequence

import click

from ..analysis.redaction.settings import RedactionSettings
from ..loaders.problems import InputError
from ..tui.settings import ScreenSettings
from .options import analysis_options, examples, pass_setup, source_options, sources_argument
from .setup import Setup, resolve, split_run
lazy from ..store.store import Store
lazy from ..store.summary import Snapshot
lazy from ..tui.app import Explorer
lazy from ..tui.explorer.session import Session
lazy from .check import follow_findings, print_runs
lazy from .show import print_diagnosis

_redact_option = click.option("--redact", is_flag=True, help="Mask personal data and secrets, to share the screen.")


@click.command(
    epilog=examples(
        "agentsight-tui tail traces/",
        "agentsight-tui tail traces/ --listen 4318",
        "agentsight-tui tail ~/.claude/projects --since 1d",
        "agentsight-tui tail prod-1:/var/log/otel --filter is:flagged",
    )
)
@sources_argument
@click.option("--listen", metavar="[HOST:]PORT", help="Also receive OTLP there, and save it in the first folder.")
@_redact_option
@analysis_options
@source_options
@pass_setup
def tail(setup: Setup, sources: tuple[str, ...], listen: str | None, redact: bool) -> None:
    """Follow files and folders in the live explorer. Press ? there for the keys.

    Without a terminal, print each finding as it arises.
    """
    setup.redact = redact
    if not sys.stdout.isatty():
        follow_findings(setup, sources, listen=listen)
        return
    store = setup.store(sources, follow=True, listen=listen)
    explore(
        store,
        setup.settings.screen,
        title=_title(sources),
        live=True,
        terms=setup.filter,
        redaction=setup.settings.redaction,
    )


@click.command(
    "open",
    epilog=examples(
        "agentsight-tui open run.jsonl",
        "agentsight-tui open traces/::7f3a91c2",
        "agentsight-tui open traces/ --reference parts.csv --redact",
    ),
)
@click.argument("sources", metavar="SOURCE[::RUN]...", nargs=-1, required=True, type=click.Path(readable=False))
@_redact_option
@analysis_options
@source_options
@pass_setup
def open_(setup: Setup, sources: tuple[str, ...], redact: bool) -> None:
    """Explore saved runs, starting at the likeliest cause. Press ? there for the keys.

    Without a terminal, print the run, or the findings of several.
    """
    setup.redact = redact
    named = [split_run(source) for source in sources]
    paths, prefix = [path for path, _ in named], next((run for _, run in named if run), None)
    if sys.stdout.isatty():
        settings = setup.settings
        explore(
            setup.store(paths),
            settings.screen,
            title=_title(paths),
            run=prefix,
            terms=setup.filter,
            redaction=settings.redaction,
        )
        return

    with setup.read(paths) as store:
        if prefix or len(store.snapshot().runs) == 1:
            summary = store.resolve(prefix)
            print_diagnosis(summary, store.diagnose(summary.id))
        else:
            print_runs(store.snapshot())


def explore(
    store: Store,
    settings: ScreenSettings,
    *,
    title: str,
    live: bool = False,
    run: str | None = None,
    terms: str | None = None,
    redaction: RedactionSettings | None = None,
) -> None:
    """Start a store, show it until the user quits, and close it. `run` is the start of the id of a run to open."""
    listeners: list[Callable[[], None]] = []

    def changed(_: Snapshot) -> None:
        for listener in listeners:
            listener()

    sys.setswitchinterval(0.001)  # a key waits for any thread that holds the interpreter
    with store:
        # First, so that the store reads while Textual is imported, and so that ssh can prompt.
        store.start(changed)
        run_id = resolve(store, run).id if run else None
        app = Explorer(Session(store, title, live, terms=terms or ""), settings, redaction, run_id)
        if error := store.snapshot().error:
            raise InputError(error)
        listeners.append(app.store_changed)
        _take_keyboard()
        gc.freeze()
        gc.set_threshold(20_000, 5, 10)  # a key waits for any collection, so each is kept short
        app.run()
    if app.input_error:
        raise InputError(app.input_error)
    if app.return_code:
        raise click.exceptions.Exit(app.return_code)


def _title(sources: Sequence[str]) -> str:
    """A URL may hold a password."""
    names = ["standard input" if one == "-" else re.sub(r"(?<=://)[^/]*@|(?<=\w)\?\w+=.*", "", one) for one in sources]
    return names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1} more"


def _take_keyboard() -> None:
    """Standard input may be a pipe, which the store has a copy of by now."""
    if os.isatty(0):
        return
    try:
        terminal = os.open("/dev/tty", os.O_RDWR)
    except OSError:
        raise InputError("there is no keyboard to read; `agentsight-tui check` prints the findings as text") from None
    os.dup2(terminal, 0)
    os.close(terminal)
