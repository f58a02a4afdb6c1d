"""Totals over many runs: findings by time, kind, tool and model, and the shapes of tools' results."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from msgspec import Struct
lazy from duckdb import DuckDBPyConnection

from ...analysis.finding import Finding
from ...loaders.spans import EARLIEST_REAL_TIME_NS
from ..store import Store
from ..summary import RunSummary
from .periods import Period, periods_of

# Several small queries, since DuckDB holds the parts of a large one in memory all at once.
_CALLS = """
    SELECT
        name,
        count(*),
        count(*) FILTER (failed),
        median(duration_ms) FILTER (started IS NOT NULL),
        quantile_disc(duration_ms, 0.95) FILTER (started IS NOT NULL),
        sum(input_tokens + coalesce(output_tokens, 0)::HUGEINT),
        sum(cost)
    FROM steps WHERE kind = '{kind}' GROUP BY name
"""
_RUNS = "SELECT name, count(DISTINCT run_id) FROM steps WHERE kind = '{kind}' GROUP BY name"
_FLAGGED = "SELECT {kind}, count(DISTINCT run_id) FROM findings WHERE severity != 'note' GROUP BY ALL"
_COMMONEST = """
    SELECT name, first(kind ORDER BY runs DESC, kind) FROM (
        SELECT {kind} AS name, kind, count(DISTINCT run_id) AS runs FROM findings WHERE severity != 'note' GROUP BY ALL
    ) GROUP BY name
"""
_SHAPES = "SELECT name, result_shape, any_value(result_fields) FROM steps WHERE result_shape IS NOT NULL GROUP BY ALL"
_SHAPED_CALLS = """
    SELECT name, result_shape, start_ns, run_id, step FROM steps WHERE result_shape IS NOT NULL
    ORDER BY start_ns, run_id, step
"""


class Occurrence(Struct, frozen=True, gc=False):
    """A run, and the first step of it that is meant."""

    run: RunSummary
    step: int | None
    finding: Finding | None = None


class KindTotals(Struct, frozen=True):
    kind: str
    runs: int
    flagged: int  # the runs in which it is more than a note
    first_ns: int
    last_ns: int
    tool: str | None  # the one that it is most often on


class Usage(Struct, frozen=True):
    """Of a tool or a model."""

    name: str
    runs: int
    calls: int
    failed: int
    flagged: int  # runs with a warning or an error on it
    commonest: str | None  # the kind of those
    median_ms: float | None
    p95_ms: float | None
    tokens: int | None
    cost: float | None  # of the calls whose price is known


class ResultShape(Struct, frozen=True):
    tool: str
    fields: Sequence[str]
    first_ns: int
    first_version: str | None
    occurrences: Sequence[Occurrence]  # newest first


class Findings(Struct, frozen=True):
    runs: Sequence[RunSummary]
    periods: Sequence[Period]
    kinds: Sequence[KindTotals]


class Calls(Struct, frozen=True):
    tools: Sequence[Usage]
    models: Sequence[Usage]
    shapes: Sequence[ResultShape]  # each tool's together, oldest first


def findings_of(runs: Sequence[RunSummary]) -> Findings:
    """Needs only the summaries, so it is quick. The kinds that flag the most runs come first."""
    by_kind: dict[str, list[Occurrence]] = defaultdict(list)
    for run in runs:
        alarms_last = sorted(run.findings, key=lambda finding: finding.is_alarm)
        for kind, finding in {finding.kind: finding for finding in alarms_last}.items():
            by_kind[kind].append(Occurrence(run, finding.step, finding))
    kinds = sorted(
        map(_kind_totals, by_kind, by_kind.values(), strict=True), key=lambda one: (-one.flagged, -one.runs, one.kind)
    )
    return Findings(runs, periods_of(runs), kinds)


def calls_of(store: Store) -> Calls:
    """Blocks until the runs that the store lists are analysed."""
    with store.connect(("steps", "findings")) as database:
        shapes = _shapes(database, {run.id: run for run in store.snapshot().runs})
        return Calls(_usage(database, "tool"), _usage(database, "model"), shapes)


def _usage(database: DuckDBPyConnection, kind: str) -> list[Usage]:
    def rows(query: str) -> list[Any]:
        return database.execute(query.format(kind=kind)).fetchall()

    runs, flagged, commonest = (dict[str, Any](rows(query)) for query in (_RUNS, _FLAGGED, _COMMONEST))
    usage = [
        Usage(name, runs[name], calls, failed, flagged.get(name, 0), commonest.get(name), *spent)
        for name, calls, failed, *spent in rows(_CALLS)
    ]
    return sorted(usage, key=lambda one: (-one.flagged, -one.calls, one.name))


def _shapes(database: DuckDBPyConnection, runs: dict[str, RunSummary]) -> list[ResultShape]:
    fields = {(tool, shape): names for tool, shape, names in database.execute(_SHAPES).fetchall()}
    first_ns: dict[tuple[str, str], int] = {}
    calls: dict[tuple[str, str], dict[str, Occurrence]] = defaultdict(dict)
    for tool, shape, start_ns, run_id, step in iter(database.execute(_SHAPED_CALLS).fetchone, None):
        if run := runs.get(run_id):
            first_ns.setdefault((tool, shape), start_ns)
            calls[tool, shape].setdefault(run.id, Occurrence(run, step))
    shapes: list[ResultShape] = []
    for key, by_run in calls.items():
        newest_first = list(reversed(by_run.values()))
        shapes.append(ResultShape(key[0], fields[key], first_ns[key], newest_first[-1].run.version, newest_first))
    return sorted(shapes, key=lambda shape: shape.tool)


def similar_to(finding: Finding, runs: Sequence[RunSummary]) -> list[Occurrence]:
    """The runs with that kind of finding on the same tool. A note is not like a warning or an error."""

    def is_alike(other: Finding) -> bool:
        return other.kind == finding.kind and finding.tool in (None, other.tool) and other.is_alarm >= finding.is_alarm

    alike = ((run, next(filter(is_alike, run.findings), None)) for run in runs)
    return [Occurrence(run, own.step, own) for run, own in alike if own]


def _kind_totals(kind: str, occurrences: list[Occurrence]) -> KindTotals:
    findings = [one.finding for one in occurrences if one.finding]
    times = [one.run.start_ns for one in occurrences if one.run.start_ns >= EARLIEST_REAL_TIME_NS] or [0]
    [(tool, _)] = Counter(finding.tool for finding in findings).most_common(1)
    return KindTotals(kind, len(findings), sum(one.is_alarm for one in findings), min(times), max(times), tool)
