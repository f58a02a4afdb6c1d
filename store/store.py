"""The runs of some sources, kept up to date."""

import itertools
import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from typing import Self

from msgspec import Struct
from msgspec.structs import replace
lazy from duckdb import DuckDBPyConnection

from ..analysis.options import Options
from ..loaders.listing.fetching import Scratch, Stored
from ..loaders.listing.stretches import Stretch, refuse_unless_trace
from ..loaders.problems import InputError
from ..loaders.sources.feed import Window
from ..loaders.sources.spool import Ring, Spool, nameless_file
from .catalog import Entry
from .choosing import choose
from .completion import MOST_STRETCHES, complete
from .examination import Examiner, Turn
from .filtering import Filter
from .ingest import Ingest
from .judging import unanalysed
from .price_notes import NotesFile
from .settings import StoreSettings
from .sources import Sources
from .summary import Progress, RunSummary, Snapshot
lazy from ..analysis.diagnosis import Diagnosis
lazy from .index.connecting import connect_to
lazy from .loading import load
lazy from .verdicts import diagnose_turn, without_findings

type OnProgress = Callable[[Progress], None] | None


class _Request(Struct, frozen=True):
    """What it takes to diagnose a run. `unread` is None once all is listed."""

    turns: list[Turn]
    place: int
    conversation_id: str | None
    unread: list[Stretch] | None
    searchable: bool
    ready: "Diagnosis | None"


class Store:
    """Every method may be called from any thread, once the store is started.

    Runs are analysed only as they are asked for, unless the store follows its sources, has an `on_change` or is
    waited for.
    """

    def __init__(
        self,
        sources: Sequence[str],
        *,
        options: Options | None = None,
        settings: StoreSettings | None = None,
        follow: bool = False,
        window: Window | None = None,
        listen: str | None = None,
    ) -> None:
        self._stack = ExitStack()
        self._options = options or Options()
        self._settings = settings or StoreSettings()
        self._window = window or Window()
        self._open = partial(Sources, sources, self._stack, follow=follow, window=self._window, listen=listen)
        self._filter = Filter()
        self._started: Ingest | None = None
        self._interactive = False
        self._requests = itertools.count()
        self._latest_request = 0
        self._searching = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._interactive |= kind is KeyboardInterrupt
        self.close()

    def start(self, on_change: Callable[[Snapshot], None] | None = None) -> None:
        """Returns at once, but for a remote source's prompts. Raises InputError.

        `on_change` is called on the store's own thread with each new snapshot, and must not wait for the store.
        """
        self._interactive = on_change is not None
        try:
            sources = self._open()
            for root in sources.roots:
                if not root.is_folder and (self._interactive or sources.follow):
                    refuse_unless_trace(root.path, final=not sources.follow)
            spool, ring = (self._stack.enter_context(nameless_file()) for _ in range(2))
        except BaseException:
            self._stack.close()
            raise
        scratch = Scratch(Spool(spool), Ring(ring, self._settings.copy_megabytes << 20))
        cache = None if sources.feeds else self._settings.usable_cache_folder()
        options = replace(self._options, price_notes=NotesFile(str(cache / "prices.json"))) if cache else self._options
        examiner = Examiner(options, scratch, sources.follow)
        self._started = Ingest(sources, examiner, self._settings, self._window, self._filter, on_change)

    def close(self) -> None:
        if self._started:
            self._started.close(patiently=not self._interactive)
        self._stack.close()

    def snapshot(self) -> Snapshot:
        return self._started.snapshot if self._started else Snapshot(progress=Progress("reading", 0))

    def wait(self, on_progress: OnProgress = None, *, analysed: bool = True) -> Snapshot:
        """Until all that is known is read, filtered and `analysed`. Raises InputError if nothing could be read."""
        ingest = self._ingest

        def finished() -> Snapshot | None:
            ingest.pipeline.judging.everything |= analysed
            return ingest.publish() if ingest.has_finished(analysed=analysed) else None

        return ingest.ask(finished, on_progress)

    def unfiltered(self) -> list[RunSummary]:
        """Every run within the window, analysed and newest first, whatever the filter says."""
        ingest = self._ingest

        def summaries() -> list[RunSummary] | None:
            pipeline = ingest.pipeline
            if not ingest.is_listed:
                return None
            entries = [e for e in pipeline.catalog.entries.values() if e.outline.spans and e.is_within(self._window)]
            if waiting := [entry for entry in entries if entry.basis is None]:
                pipeline.judging.hurry(waiting)
                return None
            entries.sort(key=lambda entry: entry.time_ns, reverse=True)
            return [entry.summary for entry in entries if entry.summary]

        return ingest.ask(summaries)

    def resolve(self, prefix: str | None, on_progress: OnProgress = None) -> RunSummary:
        """The run whose id starts so, or with no prefix the only one with activity. InputError lists the candidates."""
        ingest, listed = self._ingest, False

        def chosen() -> RunSummary | None:
            nonlocal listed
            if not listed and (listed := ingest.pipeline.is_listed):
                ingest.raise_if_unread()
            if (summary := choose(ingest.pipeline, prefix)) is not None:
                ingest.publish()
            return summary

        return ingest.ask(chosen, on_progress)

    def conversation(self, run_id: str) -> Sequence[RunSummary]:
        """The turns of the run's conversation that are known so far, oldest first, itself among them."""
        ingest = self._ingest

        def turns() -> list[RunSummary] | None:
            if (entry := self._entry(run_id)) is None:
                return None
            following = ingest.pipeline.examiner.following
            return [turn.summary or unanalysed(turn, following) for turn in ingest.pipeline.catalog.turns(entry)]

        return ingest.ask(turns)

    def diagnose(self, run_id: str) -> Diagnosis:
        """Reads the whole run, even while the backlog is being listed.

        It has no findings if some of what they could rest on cannot be read yet; the row's revision then grows later.
        """
        ingest = self._ingest
        examiner = ingest.pipeline.examiner
        for retry in (True, False):
            request = ingest.ask(partial(self._request, run_id))
            if request.ready:
                return request.ready
            turns = [turn.stored for turn in request.turns]
            certain = request.unread is None
            if request.unread is not None:
                turns[request.place], certain = self._complete(request, examiner)
            loaded = [load(stored, examiner.scratch, examiner.following) for stored in turns]
            own = loaded[request.place]
            if retry and (own.lost or (not certain and ingest.is_listed)):
                ingest.ask(partial(self._refresh, own.lost))
            elif certain and (request.unread is None or own.run.conversation_id == request.conversation_id):
                options = examiner.options if request.unread is None else _sparing_the_price_table(examiner.options)
                return diagnose_turn(loaded, request.place, request.turns[request.place].silent_ns, options)[0]
            else:
                return without_findings(own, examiner.options)
        raise AssertionError

    def narrow(self, wanted: Filter | None) -> None:
        """Snapshots list only the runs that match from now on. It may be called before `start`."""
        self._filter = wanted = wanted or Filter()
        if ingest := self._started:
            ingest.tell(lambda: ingest.pipeline.filtering.narrow(wanted))

    def found(self) -> dict[str, object]:
        """What the filter's probe has returned for each run that passed it."""
        ingest = self._ingest
        return ingest.ask(lambda: dict(ingest.pipeline.filtering.found))

    def connect(
        self, tables: Collection[str] | None = None, on_progress: OnProgress = None
    ) -> AbstractContextManager[DuckDBPyConnection]:
        """A DuckDB database with these tables, or all four, of the runs that are listed or hidden now."""
        return connect_to(self._ingest, tables, on_progress)

    @property
    def _ingest(self) -> Ingest:
        if self._started is None:
            raise RuntimeError("the store has not been started")
        return self._started

    def _entry(self, run_id: str) -> Entry | None:
        pipeline = self._ingest.pipeline
        if (entry := pipeline.catalog.entries.get(run_id)) is None and pipeline.is_listed:
            raise InputError(f"there is no run {run_id}")
        return entry

    def _request(self, run_id: str) -> _Request | None:
        if (entry := self._entry(run_id)) is None:
            return None
        pipeline = self._ingest.pipeline
        if pipeline.judging.everything and not pipeline.judging.is_current(entry):
            pipeline.judging.hurry([entry])
        around = pipeline.catalog.around(entry)
        return _Request(
            [Turn(turn.stored(), silent_ns=turn.silent_ns) for turn in around],
            around.index(entry),
            entry.outline.conversation_id,
            None if self._ingest.is_listed else pipeline.reading.unread(MOST_STRETCHES + 1),
            pipeline.sources.caught_up and len(around) == 1 and not any(file.unusual for file, _ in entry.parts),
            pipeline.judging.kept.get(run_id) if pipeline.judging.is_current(entry) else None,
        )

    def _complete(self, request: _Request, examiner: Examiner) -> tuple[Stored, bool]:
        """Of several searches that wait their turn, as when an arrow key is held, only the latest goes on."""
        self._latest_request = number = next(self._requests)
        stored = request.turns[request.place].stored

        def wanted() -> bool:
            return number == self._latest_request and not self._ingest.is_listed

        with self._searching:
            completed = complete(stored, request.conversation_id, request.unread or (), examiner.scratch.spool, wanted)
        return completed.stored, completed.certain and request.searchable

    def _refresh(self, lost: Sequence[int]) -> bool:
        reading = self._ingest.pipeline.reading
        for number in lost:
            if number in reading.files:
                reading.refresh(reading.files[number])
        return True


def _sparing_the_price_table(options: Options) -> Options:
    """For a run that is opened early. A worker will soon note its prices, and the table would stay with us for good."""
    notes = options.price_notes
    return (
        replace(options, price_notes=NotesFile(notes.path, noted_only=True))
        if isinstance(notes, NotesFile)
        else options
    )
