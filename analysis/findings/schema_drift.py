"""Flags a result whose shape departs from the tool's output schema, the baseline's results or its own earlier ones.

Spares optional fields, error bodies, and tools such as a SQL runner whose arguments decide the shape.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...loaders.values import Json, as_dict, as_text, encode
from ..calls import Call
from ..case import Case
from ..drift import Drift, drift
from ..finding import Finding, Severity, finding_at
from ..names import words_of
from ..redaction.placeholders import PLACEHOLDER
from ..schemas import departures
from ..shapes import Shape, shape_of
from ..wording import listing

_SHAPING_ARGUMENTS = frozenset({
    "sql", "statement", "url", "uri", "path", "file", "filename", "code", "script", "command", "cmd", "endpoint",
    "expression", "fields", "select", "columns", "table", "collection", "resource", "method", "action", "operation",
    "format", "key", "tool", "function", "view", "mode", "verbose", "include", "expand", "graphql",
})  # fmt: skip
_ANY_TYPE = ("value", "result", "output", "content", "answer", "default")
_SHAPES_KEPT = 8


def find(case: Case) -> Iterator[Finding]:
    calls = [call for call in case.history if isinstance(call.value, (dict, list)) and call.error is None]
    counts = Counter(call.name for call in calls)
    baseline = case.options.baseline or {}
    catalog = next((step.tools for step in reversed(case.run.model_steps) if step.tools), ())
    schemas = {tool.name: tool.output_schema for tool in catalog if tool.output_schema}
    seen: dict[tuple[str, str], list[tuple[Shape, Call]]] = {}
    reported: set[tuple[str, tuple[Drift, ...]]] = set()
    for call in calls:
        if counts[call.name] == 1 and call.name not in baseline and call.name not in schemas:
            continue
        if call.step.raw is None and call.step.delivery == "cut":
            continue
        shape, selection = shape_of(call.value), _selection(call)
        earlier = seen.setdefault((call.name, selection), [])
        if any(shape == known for known, other in earlier if other.is_own) and call.name not in schemas:
            continue
        if call.is_own:
            good = baseline.get(call.name, ()) if not selection else ()
            changes, finding = _judge(case, call, shape, schemas.get(call.name), good, earlier)
            if finding and (call.name, changes) not in reported:
                reported.add((call.name, changes))
                yield finding
        earlier[:] = [*earlier[1 - _SHAPES_KEPT :], (shape, call)]


def _judge(
    case: Case, call: Call, shape: Shape, schema: Json, good: Sequence[Shape], earlier: list[tuple[Shape, Call]]
) -> tuple[tuple[Drift, ...], Finding | None]:
    before: Call | None = None
    severity: Severity = "warning"
    if changes := [change for change in departures(call.value, schema) if not _is_masked(call, change)]:
        standard = "its output schema"
    elif good and (changes := _closest(call, shape, good)):
        standard = "the baseline"
    elif earlier and shape not in good and (changes := _closest(call, shape, [known for known, _ in earlier])):
        standard, before = "its earlier result", earlier[-1][1]
    elif good and (changes := _missing(shape, good)):
        reply = case.reply_after(call.step)
        standard, severity = (
            "the baseline",
            "warning" if case.invented_in(reply) or case.objection_to(reply) else "note",
        )
    else:
        return (), None
    return tuple(changes), finding_at(
        call.step,
        "schema_drift",
        severity,
        "tool",
        f"{call.name}'s result departs from {standard}: {listing([str(change) for change in changes], 2)}",
        related=[before and before.own_step, case.reply_after(call.step)],
        related_run=before and before.run_id,
        paths=[change.now if change.kind == "renamed" else change.path for change in changes],
    )


def _closest(call: Call, shape: Shape, known: Sequence[Shape]) -> list[Drift]:
    """Nothing, if the result fits a known shape that has something to compare it with."""
    options = [[change for change in drift(other, shape) if _counts(call, change)] for other in _fullest(known)]
    return min(options, key=len)


def _fullest(shapes: Sequence[Shape]) -> list[Shape]:
    """A shape with an empty list or a null fits almost anything, so one that fills it in stands for it."""
    return [shape for shape in shapes if not any(shape.keys() < other.keys() for other in shapes)]


def _missing(shape: Shape, good: Sequence[Shape]) -> list[Drift]:
    """Fields that every good result has. They may yet be optional."""
    gone = [[change for change in drift(other, shape) if change.kind == "gone"] for other in good]
    return [change for change in gone[0] if all(change in others for others in gone)]


def _counts(call: Call, change: Drift) -> bool:
    if change.kind == "renamed":
        return change.now.rpartition(".")[2] not in as_text(call.arguments)  # else the caller asked for it by name
    takes_any_type = change.path.rpartition(".")[2] in _ANY_TYPE and {change.was, change.now} != {"array", "object"}
    return change.kind == "retyped" and not takes_any_type and not _is_masked(call, change)


def _is_masked(call: Call, change: Drift) -> bool:
    return change.kind == "retyped" and change.now == "string" and bool(PLACEHOLDER.search(call.text or ""))


def _selection(call: Call) -> str:
    """The arguments that decide the result's shape. Only results with the same selection are compared."""
    chosen: dict[str, Json] = {
        key: value
        for key, value in as_dict(call.arguments).items()
        if (not _SHAPING_ARGUMENTS.isdisjoint(words_of(key)[-1:]) and words_of(key)[1:] != ("code",))
        or (
            key == "query" and as_text(value).lstrip().lower().startswith(("select ", "with ", "{", "query ", "match "))
        )
    }
    return encode(chosen, sort_keys=True) if chosen else ""
