"""Gathers the rows of the runs that a store lists, analysing again those whose rows were not kept."""

from collections.abc import Callable, Collection, Generator
from contextlib import ExitStack, contextmanager
from functools import partial

lazy from duckdb import DuckDBPyConnection

from ..ingest import Ingest
from ..summary import Progress
from .rows import ROWS
from .tables import CurrentFile, CurrentRun, DamagedTables, RowSources, connect

type _Gathered = tuple[RowSources, list[CurrentRun], list[CurrentFile]]


@contextmanager
def connect_to(
    ingest: Ingest, tables: Collection[str] | None, on_progress: Callable[[Progress], None] | None
) -> Generator[DuckDBPyConnection]:
    names = ROWS if tables is None else tables
    with ExitStack() as stack:
        try:
            database = stack.enter_context(connect(*ingest.ask(partial(_gather, ingest), on_progress), names))
        except DamagedTables:
            ingest.tell(lambda: ingest.saving and ingest.saving.forget_tables())
            database = stack.enter_context(connect(*ingest.ask(partial(_gather, ingest), on_progress), names))
        yield database


def _gather(ingest: Ingest) -> _Gathered | None:
    pipeline = ingest.pipeline
    pipeline.judging.everything = pipeline.judging.wants_rows = True
    if not ingest.has_finished():
        return None
    snapshot = ingest.publish()
    rows = (*snapshot.runs, *snapshot.hidden)
    entries = [pipeline.catalog.entries[row.id] for row in rows]
    missing = [
        entry for entry, row in zip(entries, rows, strict=True) if not (entry.rows or entry.indexed or row.failure)
    ]
    if missing:
        for entry in missing:
            entry.basis = None
        pipeline.judging.hurry(missing)
        return None
    pipeline.judging.wants_rows = False
    kept = [entry.id for entry in entries if entry.indexed]
    fresh = [entry.rows for entry in entries if entry.rows and not entry.indexed]
    files = {file.token: file.label for file in pipeline.reading.files.values()}
    return (
        RowSources(ingest.saving and ingest.saving.tables, kept, fresh, pipeline.examiner.scratch.spool),
        [CurrentRun(row.id, row.source, row.prompt) for row in rows],
        [CurrentFile(token, label) for token, label in files.items()],
    )
