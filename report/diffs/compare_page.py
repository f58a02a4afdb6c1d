"""A comparison as a page: the odd one out, then the runs grouped by path, by answer and by envelope."""

from collections.abc import Callable
from itertools import groupby

from ...analysis.compare import Comparison, Groups, answer_of
from ...analysis.diff.changes import Change
from ...analysis.plurals import counted
from ...analysis.wording import listing, shorten, show_call
from ...loaders.envelopes import Call, Search
from ..lines import Line, line
from ..page import Page, Row, Section, row
from .wording import area_name, change_line, divergence_line, run_name

_LONGEST_ANSWER = 130
_MOST_ODD = 5
_MOST_GROUPS = 20
_FOR_A_GROUP = 3  # changes that are named


def compare_page(comparison: Comparison) -> Page:
    """A row links to the place of its run, or of the first run of its group."""
    title = ", ".join(
        counted(len(groups), noun)
        for groups, noun in (
            (comparison.paths, "path"),
            (comparison.answers, "answer"),
            (comparison.envelopes, "envelope"),
        )
    )
    sections = [
        Section(line(("Odd one out", "heading")), _odd(comparison)),
        _section("Tool paths", comparison, comparison.paths, _path),
        _section("Answers, by the values that they state", comparison, comparison.answers, _answer),
        _section("Envelopes", comparison, comparison.envelopes, _envelope),
    ]
    return Page(line(f"{counted(len(comparison.runs), 'run')}: {title}"), sections, opens_at=(sections[0], 0))


def _odd(comparison: Comparison) -> list[Row]:
    rows: list[Row] = []
    for run in comparison.odd[:_MOST_ODD]:
        diff = comparison.against_typical(run)
        lead = line("  ", (run_name(diff.b), "error"), "  ")
        changes = diff.settings if diff.first is None else diff.rows[diff.first].changes
        where = line("its settings differ") if diff.first is None and changes else divergence_line(diff)
        rows.append(row(*where, lead=lead, link=run))
        rows += [row(*change_line(change), lead=line("      ")) for change in changes[:_FOR_A_GROUP]]
    if len(comparison.odd) > _MOST_ODD:
        rows.append(_remark(f"and {len(comparison.odd) - _MOST_ODD:,} more"))
    if comparison.odd:
        rows.append(_remark(f"held against {run_name(comparison.runs[comparison.typical])}, a typical run (A)"))
    elif max(len(comparison.paths), len(comparison.answers), len(comparison.envelopes)) == 1:
        rows.append(_remark("none: the runs agree"))
    else:
        rows.append(_remark("none: the runs differ, but no way is the usual one"))
    if len(comparison.inputs) > 1:
        warning = f"The runs had {len(comparison.inputs):,} different inputs. If they are not one task, use --filter."
        rows.append(row((warning, "warning"), lead=line("  ")))
    return rows


def _remark(text: str) -> Row:
    return row((text, "dim"), lead=line("  "))


def _section(
    title: str, comparison: Comparison, groups: Groups, describe: Callable[[Comparison, int], Line]
) -> Section:
    rows: list[Row] = []
    width = len(counted(len(groups[0]), "run")) + 2
    for group in groups[:_MOST_GROUPS]:
        example = comparison.typical if comparison.typical in group else group[0]
        lead = line("  ", (counted(len(group), "run").ljust(width), "strong"))
        rows.append(row(*describe(comparison, example), lead=lead, link=example))
        names = listing([run_name(comparison.runs[run]) for run in group], 5)
        rows.append(row((names, "dim"), lead=line(" " * (width + 2))))
    if len(groups) > _MOST_GROUPS:
        rows.append(_remark(f"and {len(groups) - _MOST_GROUPS:,} more"))
    return Section(line((title, "heading")), rows)


def _path(comparison: Comparison, run: int) -> Line:
    """The usual path by its tools' names, and any other by how it departs from that."""
    if run != comparison.typical and (departure := _changes(comparison, run, ("path", "tool_arguments"))):
        return departure
    calls = [step for step in comparison.runs[run].steps if isinstance(step, (Call, Search))]
    if len(calls) == 1 and isinstance(calls[0], Call):
        return line((show_call(calls[0].name, calls[0].arguments), "tool"))
    counts = [(name, len(list(same))) for name, same in groupby(call.name for call in calls)]
    path = " → ".join(name if count == 1 else f"{name} ×{count}" for name, count in counts)
    return line((shorten(path, 300), "tool") if calls else ("no calls", "dim"))


def _answer(comparison: Comparison, run: int) -> Line:
    answer = answer_of(comparison.runs[run])
    if answer is None:
        return line(("no answer", "dim"))
    usual = answer_of(comparison.runs[comparison.typical])
    if run == comparison.typical or usual is None:
        return line(shorten(answer, _LONGEST_ANSWER))
    return line(shorten(answer, _LONGEST_ANSWER), "\n", *change_line(Change("answer", "", usual, answer)))


def _envelope(comparison: Comparison, run: int) -> Line:
    if run == comparison.typical:
        return line("the typical one")
    areas = ("model", "sampling", "system_prompt", "tools", "harness", "input", "retrieval", "result_schema")
    return _changes(comparison, run, (*areas, "tool_result", "delivery")) or line("its tools read other things")


def _changes(comparison: Comparison, run: int, areas: tuple[str, ...]) -> Line:
    changes = [change for change in comparison.against_typical(run).changes if change.area in areas]
    pieces = [
        piece
        for number, change in enumerate(changes[:_FOR_A_GROUP])
        for piece in line("\n" if number else "", (f"{area_name(change.area)}: ", "dim"), *change_line(change))
    ]
    more = [(f"\nand {len(changes) - _FOR_A_GROUP:,} more", "dim")] if len(changes) > _FOR_A_GROUP else []
    return (*pieces, *more)
