"""What one call of a command was asked to work with, and the stores that it opens."""

from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from ..loaders.problems import InputError
from ..loaders.sources.feed import Window
from .output import complain, show_progress
from .settings import Settings, read_settings
lazy from ..analysis.baseline import Baseline
lazy from ..analysis.diagnosis import Diagnosis
lazy from ..analysis.options import Options
lazy from ..loaders.references import Reference, read_reference
lazy from ..store.query.filter import parse_filter
lazy from ..store.store import Store
lazy from ..store.summary import Progress, RunSummary
lazy from .sides import baseline_of

_PROBLEMS_SHOWN = 50


def split_run(argument: str) -> tuple[str, str | None]:
    """`SOURCE::RUN` as its two parts. A file's name or an IPv6 address may hold `::` too."""
    source, separator, run = argument.rpartition("::")
    if not separator or "/" in run or "]" in run or Path(argument).exists():
        return argument, None
    return source, run or None


class Setup:
    config: Path | None = None
    since: int | None = None
    until: int | None = None
    filter: str | None = None
    no_cache: bool = False
    stall_after: float | None = None
    reference: Path | None = None
    reference_key: str | None = None
    baseline: str | None = None
    redact: bool = False

    def __init__(self) -> None:
        self._kept: list[object] = []

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.config)

    @cached_property
    def options(self) -> Options:
        analysis = self.settings.analysis
        return Options(
            settings=analysis if self.stall_after is None else replace(analysis, stall_after=self.stall_after),
            reference=self._read_reference(),
            baseline=self._read_baseline(self.baseline) if self.baseline else None,
            redaction=self.settings.redaction if self.redact else None,
        )

    def _read_reference(self) -> Reference | None:
        if self.reference is None:
            if self.reference_key:
                raise InputError("--reference-key needs --reference FILE")
            return None

        return read_reference(self.reference, self.reference_key)

    def _read_baseline(self, argument: str) -> Baseline:
        unfiltered = Setup()
        unfiltered.config, unfiltered.no_cache = self.config, self.no_cache
        return baseline_of(unfiltered, argument)

    def store(self, sources: Sequence[str], *, follow: bool = False, listen: str | None = None) -> Store:
        """A store that has not been started."""
        settings = replace(self.settings.store, cache=False) if self.no_cache else self.settings.store
        window = Window(self.since, self.until)
        store = Store(sources, options=self.options, settings=settings, follow=follow, window=window, listen=listen)
        # In a cycle it lasts until the exit, which frees its runs at once, and not one by one.
        self._kept.append((self, store))
        if self.filter:
            store.narrow(parse_filter(self.filter))
        return store

    @contextmanager
    def started(self, sources: Sequence[str]) -> Generator[Store]:
        """A store that analyses only the runs that it is asked for. The problems with its input are reported last."""
        with self.store(sources) as store:
            store.start()
            try:
                yield store
            finally:
                report_problems(store)

    @contextmanager
    def read(self, sources: Sequence[str]) -> Generator[Store]:
        """A store with every run read and analysed."""
        with self.started(sources) as store:
            with progress_line() as on_progress:
                store.wait(on_progress)
            yield store

    def one_run(self, argument: str) -> tuple[RunSummary, Diagnosis]:
        """The run that `SOURCE[::RUN]` names."""
        source, prefix = split_run(argument)
        with self.started([source]) as store:
            summary = resolve(store, prefix)
            return summary, store.diagnose(summary.id)

    def diagnose(self, argument: str) -> Diagnosis:
        return self.one_run(argument)[1]


def resolve(store: Store, prefix: str | None) -> RunSummary:
    with progress_line() as on_progress:
        return store.resolve(prefix, on_progress)


@contextmanager
def progress_line() -> Generator[Callable[[Progress], None]]:
    try:
        yield lambda progress: show_progress(f"{progress.stage} {progress.fraction:.0%}")
    finally:
        show_progress("")


def report_problems(store: Store) -> None:
    snapshot = store.snapshot()
    for problem in snapshot.problems[:_PROBLEMS_SHOWN]:
        complain(str(problem))
    if len(snapshot.problems) > _PROBLEMS_SHOWN:
        complain(f"… and {len(snapshot.problems) - _PROBLEMS_SHOWN:,} more problems")
    if count := len(snapshot.passed_over):
        files = "1 file that is not a trace" if count == 1 else f"{count:,} files that are not traces, such as"
        complain(f"passed over {files}: {snapshot.passed_over[0].source}")
