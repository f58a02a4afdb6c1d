"""Tools, models and the shapes of results. A row's link is the filter that lists its runs, or else the shape."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ...analysis.plurals import counted
from ...store.query.filter import term
from ...store.query.overview import Calls, ResultShape, Usage
from ..lines import Line, joined, line
from ..page import Page, Row, Section, remark, row
from ..safe import one_line
from .columns import Columns, Value, count, dollars, kind_label, milliseconds, moment

_TITLE = line("Tools and models")
_USAGE = (("calls", -5), ("failed", -6), ("flagged", -7), ("median", -7), ("p95", -7))
_TOOLS = Columns(("Tool", 20), *_USAGE, (" commonest", 19))
_MODELS = Columns(("Model", 22), *_USAGE, ("tokens", -6), ("cost", -9))
_SHAPES = Columns(("Result shape", 20), ("runs", -5), (" first seen", 12), ("version", 8), ("fields", 28))
_COMMONEST_SHAPES = 4
_NEWEST_SHAPES = 3


def waiting_page() -> Page:
    return Page(_TITLE, [Section((), [remark("Adding up the calls…")])])


def calls_page(calls: Calls, now_ns: int) -> Page:
    tools = (
        _TOOLS.row(
            *_usage(tool),
            [(" ", ""), *kind_label(tool.commonest, "warning")] if tool.commonest else "",
            link=term("tool", tool.name),
        )
        for tool in calls.tools
    )
    models = (
        _MODELS.row(
            *_usage(model), count(model.tokens or 0), dollars(model.cost), link=term("model", model.name, exactly=True)
        )
        for model in calls.models
    )
    return Page(
        _TITLE,
        [
            _TOOLS.section(tools, "No tool calls."),
            _MODELS.section(models, "No model calls."),
            _SHAPES.section(_shape_rows(calls.shapes, now_ns), "No tool returned an object or a list."),
        ],
    )


def _usage(usage: Usage) -> list[Value]:
    return [
        one_line(usage.name, 80) or ("unnamed", "dim"),
        count(usage.calls),
        count(usage.failed),
        count(usage.flagged, "warning"),
        milliseconds(usage.median_ms),
        milliseconds(usage.p95_ms),
    ]


def _shape_rows(shapes: Sequence[ResultShape], now_ns: int) -> Iterator[Row]:
    """The tool whose results changed last comes first. A later shape is told as its difference from the first."""
    by_tool = [list(own) for _, own in groupby(shapes, lambda shape: shape.tool)]
    for first, *later in sorted(by_tool, key=lambda own: -own[-1].first_ns if len(own) > 1 else 1):
        yield _shape_row(
            first, one_line(first.tool, 80), line((_listed(_outermost(first.fields)) or "empty", "dim")), now_ns
        )
        shown = _telling(later)
        yield from (_shape_row(shape, ("  then", "dim"), _difference(first, shape), now_ns) for shape in shown)
        if rarer := len(later) - len(shown):
            yield row((f"  and {counted(rarer, 'rarer shape')}", "dim"), link=term("tool", first.tool))


def _telling(shapes: Sequence[ResultShape]) -> list[ResultShape]:
    """The commonest and the newest, since optional fields can give a tool hundreds of shapes."""
    commonest = sorted(shapes, key=lambda shape: -len(shape.occurrences))[:_COMMONEST_SHAPES]
    kept = {id(shape) for shape in (*commonest, *shapes[-_NEWEST_SHAPES:])}
    return [shape for shape in shapes if id(shape) in kept]


def _shape_row(shape: ResultShape, name: Value, fields: Line, now_ns: int) -> Row:
    seen = (f" {moment(shape.first_ns, now_ns)}", "dim")
    version = one_line(shape.first_version or "", 40)
    return _SHAPES.row(name, count(len(shape.occurrences)), seen, version, list(fields), link=shape)


def _difference(before: ResultShape, after: ResultShape) -> Line:
    added = _listed(_outermost([field for field in after.fields if field not in before.fields]))
    lost = _listed(_outermost([field for field in before.fields if field not in after.fields]))
    parts = [
        line((f"{sign} {text}", style)) for sign, text, style in (("+", added, "added"), ("−", lost, "lost")) if text
    ]
    return joined("  ", parts) or line(("differs further in", "dim"))


def _outermost(fields: Sequence[str]) -> list[str]:
    """`items` says all that `items[].price` would. The entries of a list are told by their fields."""
    named = [field for field in fields if not field.endswith("[]")] or fields
    return [field for field in named if not field.startswith(tuple(f"{other}{to}" for other in named for to in ".["))]


def _listed(fields: Sequence[str]) -> str:
    return one_line(", ".join(fields), 200)
