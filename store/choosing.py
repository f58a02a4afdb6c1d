"""Picks the one run that a command was asked about, without waiting for all the others to be analysed."""

from ..loaders.problems import InputError
from .catalog import Entry
from .pipeline import Pipeline
from .summary import RunSummary

_CANDIDATES_NAMED = 10


def choose(pipeline: Pipeline, prefix: str | None) -> RunSummary | None:
    """None until enough is known. Raises InputError unless exactly one run fits."""
    if not pipeline.is_filtered:
        return None
    board, judging, entries = pipeline.board, pipeline.judging, pipeline.catalog.entries
    board.update_rows()
    if prefix:
        fitting = [entry for run_id, entry in entries.items() if run_id.startswith(prefix)]
        fitting = [entries[prefix]] if prefix in entries else fitting or _ignoring_case(pipeline, prefix)
    else:
        fitting = list(entries.values())
    fitting = [entry for entry in fitting if entry.outline.spans and pipeline.filtering.is_candidate(entry)]
    fitting.sort(key=lambda entry: (entry.outline.active, entry.time_ns), reverse=True)
    rows: list[RunSummary] = []
    for place, entry in enumerate(fitting):
        if not judging.is_current(entry) or entry.summary is None:
            judging.hurry(fitting[place : place + max(place, _CANDIDATES_NAMED + 1)])
            return None
        if pipeline.filtering.matches(entry, entry.summary):
            rows.append(entry.summary)
        if sum(row.has_activity for row in rows[-_CANDIDATES_NAMED - 1 :]) > _CANDIDATES_NAMED:
            break
    rows = rows if prefix else [row for row in rows if row.has_activity] or rows
    if len(rows) == 1:
        return rows[0]
    raise InputError(_why_not(pipeline.sources.name, prefix, rows))


def _ignoring_case(pipeline: Pipeline, prefix: str) -> list[Entry]:
    return [entry for run_id, entry in pipeline.catalog.entries.items() if run_id.lower().startswith(prefix.lower())]


def _why_not(source: str, prefix: str | None, rows: list[RunSummary]) -> str:
    if not rows:
        return f"{source}: no run's id starts with {prefix}" if prefix else f"{source}: no run matches"
    named = rows[:_CANDIDATES_NAMED]
    width = next(width for width in range(8, 10_000) if len({row.id[:width] for row in named}) == len(named))
    count = f"more than {_CANDIDATES_NAMED}" if len(rows) > len(named) else len(rows)
    lines = [f"  {row.id[:width]}  {' '.join((row.prompt or row.name).split())[:60]}" for row in named]
    fit = f"start with {prefix}" if prefix else "are here"
    return "\n".join([f"{source}: {count} runs {fit}; name one as SOURCE::RUN", *lines])
