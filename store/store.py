"""The runs of some sources, kept up to date."""

import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

from ..analysis.conversation import Conversation
from ..analysis.diagnosis import Diagnosis, Options, diagnose
from ..loaders.assembly import assemble
from ..loaders.formats.format import Origin
from ..loaders.problems import InputError, Problem
from ..loaders.reading import FileReader
from ..loaders.runs import Run
from ..loaders.sources.feed import Window
from ..loaders.spans import Record
from .settings import StoreSettings
from .summary import Progress, RunSummary, Snapshot


class Store:
    def __init__(
        self,
        sources: Sequence[str],
        *,
        options: Options | None = None,
        settings: StoreSettings | None = None,
        follow: bool = False,
        window: Window = Window(),  # noqa: B008
        listen: str | None = None,
    ) -> None:
        self._sources = [Path(source) for source in sources]
        self._options = options or Options()
        self._follow = follow
        self._readers: dict[Path, FileReader] = {}
        self._records: dict[str, tuple[str, list[Record]]] = {}
        self._runs: dict[str, Run] = {}
        self._summaries: dict[str, RunSummary] = {}
        self._problems: list[Problem] = []
        self._snapshot = Snapshot(progress=Progress("reading", 0))
        self._caught_up = threading.Event()
        self._closed = threading.Event()
        self._revision = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self, on_change: Callable[[Snapshot], None] | None = None) -> None:
        """`on_change` is called on the store's own thread with each new snapshot."""
        for source in self._sources:
            if not source.exists():
                raise InputError(f"{source}: no such file or folder")
        threading.Thread(target=self._ingest, args=(on_change,), daemon=True).start()

    def snapshot(self) -> Snapshot:
        return self._snapshot

    def wait(self, on_progress: Callable[[Progress], None] | None = None) -> Snapshot:
        self._caught_up.wait()
        return self._snapshot

    def diagnose(self, run_id: str) -> Diagnosis:
        run = self._runs[run_id]
        turns = [self._runs[turn.id] for turn in self._turns(run)]
        place = turns.index(run)
        return diagnose(run, self._options, Conversation(tuple(turns[:place]), tuple(turns[place + 1 :])))

    def conversation(self, run_id: str) -> Sequence[RunSummary]:
        """The turns of the run's conversation, oldest first, itself among them."""
        return [self._summaries[turn.id] for turn in self._turns(self._runs[run_id])]

    def resolve(self, prefix: str | None) -> RunSummary:
        snapshot = self.wait()
        runs = snapshot.runs
        if prefix:
            runs = [run for run in (*runs, *snapshot.hidden) if run.id.startswith(prefix)]
        if len(runs) != 1:
            raise InputError(f"{len(runs)} runs match; add ::RUN, one of: {', '.join(run.id[:8] for run in runs)}")
        return runs[0]

    def close(self) -> None:
        self._closed.set()

    def _turns(self, run: Run) -> list[Run]:
        if run.conversation_id is None:
            return [run]
        turns = [other for other in list(self._runs.values()) if other.conversation_id == run.conversation_id]
        return sorted(turns, key=lambda turn: turn.start_ns)

    def _ingest(self, on_change: Callable[[Snapshot], None] | None) -> None:
        try:
            while True:
                if self._poll() or not self._caught_up.is_set():
                    self._publish()
                    self._caught_up.set()
                    if on_change:
                        on_change(self._snapshot)
                if not self._follow or self._closed.wait(0.05):
                    return
        finally:
            self._caught_up.set()

    def _poll(self) -> bool:
        changed: set[str] = set()
        for source in self._sources:
            for path in sorted(source.rglob("*")) if source.is_dir() else [source]:
                if not path.is_file():
                    continue
                if path not in self._readers:
                    self._readers[path] = FileReader(
                        Origin(path, source if source.is_dir() else path.parent), str(path)
                    )
                for item in self._readers[path].read(final=not self._follow):
                    if isinstance(item, Problem):
                        self._problems.append(item)
                    else:
                        self._records.setdefault(item.trace_id, (str(path), []))[1].append(item)
                        changed.add(item.trace_id)
        for run_id in changed:
            source, records = self._records[run_id]
            self._runs[run_id] = assemble(run_id, records, source=source, following=self._follow)
        self._revision += 1
        for run_id in {turn.id for run_id in changed for turn in self._turns(self._runs[run_id])}:
            self._summaries[run_id] = _summarise(self.diagnose(run_id), self._revision)
        return bool(changed)

    def _publish(self) -> None:
        runs = sorted(self._summaries.values(), key=lambda run: -run.start_ns)
        active = [run for run in runs if run.has_activity]
        self._snapshot = Snapshot(
            runs=active or runs,
            hidden=[run for run in runs if not run.has_activity] if active else (),
            flagged=sum(run.is_flagged for run in active),
            problems=tuple(self._problems),
            last_arrival_ns=time.time_ns() if self._follow else None,
        )


def _summarise(diagnosis: Diagnosis, revision: int) -> RunSummary:
    run = diagnosis.run
    return RunSummary(
        id=run.id,
        source=run.source,
        name=run.name,
        status=run.status,
        start_ns=run.start_ns,
        end_ns=run.end_ns,
        spans=len(run.spans),
        has_activity=run.has_activity,
        revision=revision,
        analysed=True,
        prompt=run.prompt,
        answer=run.answer,
        model_calls=len(run.model_steps),
        tool_calls=len(run.tool_steps),
        input_tokens=run.input_tokens,
        output_tokens=run.output_tokens,
        cost=diagnosis.cost,
        conversation_id=run.conversation_id,
        findings=diagnosis.findings if run.has_activity else (),
        hypotheses=diagnosis.hypotheses if run.has_activity else (),
    )
