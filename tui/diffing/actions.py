"""What the explorer's keys for envelopes, diffs, comparisons and exports do."""

import re
from functools import partial
from pathlib import Path

from ...analysis.compare import Comparison, compare
from ...analysis.diff import diff
from ...analysis.diff.baselines import is_clean, likeness, nearest_baselines, same_answer, same_task
from ...analysis.diff.changes import Diff
from ...analysis.envelope import envelope_of
from ...analysis.wording import shorten
from ...loaders.envelopes import BaseEntry, Entry, Envelope
from ...report.diffs.envelope_page import envelope_page
from ...report.export import FORMATS, Export, export
from ...report.export.files import write_new
from ...report.ids import short_id
from ...report.lines import line
from ...report.outline import payload_rows
from ...report.page import Page, Section, row
from ...report.units import clock
from ...store.store import Store
from ...store.summary import RunSummary
from ..crash import failure_message
from ..prompt import Prompt
from ..screens.choice import Choice, ChoiceScreen
from ..screens.page_screen import PageScreen
from .compare_screen import CompareScreen
from .diff_screen import DiffScreen
lazy from ..explorer.screen import ExplorerScreen

_MOST_OFFERED = 50
_MOST_COMPARED = 200


def open_envelope(screen: ExplorerScreen, store: Store, run: RunSummary) -> None:
    def show(envelope: Envelope) -> None:
        def choose(link: object) -> None:
            screen.go_to(run.id, link.index if isinstance(link, BaseEntry) else None)

        screen.shell.push_screen(PageScreen(envelope_page(envelope), "envelope", choose))

    screen.errands.submit(lambda: envelope_of(store.diagnose(run.id).run), show)


def open_diff(screen: ExplorerScreen, store: Store, run: RunSummary, marked: RunSummary | None) -> None:
    """The marked run is A. With none, the user picks it, the likeliest first."""
    if marked is None or marked.id == run.id:
        offer = partial(_offer, screen, store, run)
        screen.errands.submit(lambda: nearest_baselines(run, store.snapshot().runs, _MOST_OFFERED), offer)
        return

    def between(a: str, b: str) -> Diff:
        return diff(store.diagnose(a), store.diagnose(b), screen.redaction)

    def show(result: Diff) -> None:
        enter = partial(_go_to, screen, marked.id), partial(_go_to, screen, run.id)
        screen.shell.push_screen(DiffScreen(result, enter, partial(between, run.id, marked.id)))

    screen.errands.submit(partial(between, marked.id, run.id), show)


def _offer(screen: ExplorerScreen, store: Store, run: RunSummary, others: list[RunSummary]) -> None:
    if not others:
        screen.say("There is no other run to diff against. Open a folder, or use `agentsight-tui diff A B`.")
        return
    choices = [
        Choice(
            f"{short_id(other.id, 24)}  {clock(other.start_ns, '%m-%d %H:%M')}  {_fitness(run, other)}",
            partial(open_diff, screen, store, run, other),
            (f"{other.name}: " if other.name != run.name else "") + shorten(other.prompt or "", 200),
        )
        for other in others
    ]
    screen.shell.push_screen(ChoiceScreen(f"Diff {short_id(run.id)} against", choices))


def _fitness(run: RunSummary, other: RunSummary) -> str:
    alike = "same input" if other.prompt == run.prompt else f"{min(likeness(run, other), 99):.0f}% alike"
    if same_answer(run, other):
        alike = "same input and answer"
    state = "quiet" if is_clean(other) else "flagged" if other.is_flagged else "unfinished"
    later = ", later" if other.start_ns > run.start_ns else ""
    return f"{state}, {alike}{later}"


def open_compare(screen: ExplorerScreen, store: Store, run: RunSummary) -> None:
    def work() -> Comparison | None:
        runs = sorted(same_task(run, store.snapshot().runs, _MOST_COMPARED), key=lambda each: each.start_ns)
        return compare([envelope_of(store.diagnose(each.id).run) for each in runs]) if len(runs) > 1 else None

    def show(comparison: Comparison | None) -> None:
        if comparison is None:
            screen.say("No other run of this agent has much the same input.")
        else:
            runs = comparison.runs
            screen.shell.push_screen(CompareScreen(comparison, lambda at, step: _go_to(screen, runs[at].run_id, step)))

    screen.errands.submit(work, show)


def _go_to(screen: ExplorerScreen, run_id: str, step: Entry | None) -> None:
    screen.go_to(run_id, step and step.index)


def export_run(screen: ExplorerScreen, store: Store, run: RunSummary) -> None:
    def prepare(format_name: str) -> None:
        name = "run-" + re.sub(r"[^\w-]", "_", short_id(run.id)) + FORMATS[format_name].suffix
        screen.errands.submit(
            lambda: export(store.diagnose(run.id), format_name, screen.redaction),
            lambda exported: _ask_for_file(screen, "Export to:", name, exported),
        )

    choices = [Choice(name, partial(prepare, name), each.description) for name, each in FORMATS.items()]
    screen.shell.push_screen(ChoiceScreen(f"Export {short_id(run.id)}, redacted, as", choices))


def _ask_for_file(screen: ExplorerScreen, label: str, name: str, exported: Export) -> None:
    def write(typed: str) -> None:
        try:
            path = Path(typed).expanduser()
            write_new(path, exported.text)
        except FileExistsError:
            _ask_for_file(screen, "That file exists. Export to:", typed, exported)
        except (OSError, RuntimeError) as error:
            screen.say(failure_message(error), "error")
        else:
            screen.shell.push_screen(PageScreen(_receipt(path, exported), "export"))

    screen.ask(Prompt(label, write, name))


def _receipt(path: Path, exported: Export) -> Page:
    """What was written stays on screen, to be read before it is shared, or copied."""
    said = [row(("Wrote ", "strong"), str(path.absolute())), row(exported.notice)]
    text = Section(line((path.name, "heading")), payload_rows(exported.text, exact=True))
    return Page(line("Exported"), [Section((), said), text], text=exported.text)
