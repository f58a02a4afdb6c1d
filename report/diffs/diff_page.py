"""A diff as a page: the summary, then the settings that changed, then the two runs' steps side by side."""

from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from ...analysis.diff.changes import AREAS, Change, Diff
from ...analysis.diff.changes import Row as StepRow
from ...analysis.plurals import counted
from ...loaders.envelopes import Call, Entry
from ..lines import Line, line, restyle
from ..page import Cell, Page, Row, Section, row
from .sides import Sides
from .wording import area_name, change_line, divergence_line, readable, run_name, step_label

_LABEL_WIDTH = 18
_LINES_FOR_AN_AREA = 3
_MOST_CHANGES = 25  # of one step, while it is folded
_INDENT = "    "


class Spot(Struct, frozen=True):
    """A changed setting, by its place in `Diff.settings`, or a step, by its place in `Diff.rows`."""

    is_step: bool
    place: int


class Jump(Struct, frozen=True):
    to: Spot


class Fold(Struct, frozen=True):
    """Steps that are the same, from this place in `Diff.rows`."""

    place: int


class DiffPage:
    def __init__(
        self, diff: Diff, *, in_columns: bool, is_folded: bool = True, opened: frozenset[Fold] = frozenset()
    ) -> None:
        self._diff, self._opened = diff, opened
        self._sides = Sides(in_columns=in_columns, is_folded=is_folded)
        self.page = Page(line(_verdict(diff)), [Section((), self._summary()), *self._settings(), self._steps()])
        links = ((self.page[index].link, index) for index in range(len(self.page)))
        self.places = {link: index for link, index in links if isinstance(link, Spot)}
        self.changes = [at for spot, at in self.places.items() if not spot.is_step or diff.rows[spot.place].changes]

    def _summary(self) -> list[Row]:
        diff = self._diff
        first = None if diff.first is None else Jump(Spot(True, diff.first))
        rows = [_labelled("first divergence", divergence_line(diff), first, "strong")]
        changes = [(change, Spot(False, place), False) for place, change in enumerate(diff.settings)]
        changes += [
            (change, Spot(True, place), each.is_downstream)
            for place, each in enumerate(diff.rows)
            for change in each.changes
        ]
        same: list[str] = []
        for area in AREAS:
            of_area = [each for each in changes if each[0].area == area]
            rows += _area_rows(area, of_area)
            if not of_area and area not in (*diff.unknown, "delivery", "handoff"):
                same.append(area)
        if same:
            rows.append(_labelled("the same", line((", ".join(map(area_name, same)), "dim"))))
        if diff.unknown:
            unknown = ", ".join(map(area_name, diff.unknown))
            rows.append(_labelled("unknown", line((f"{unknown}: not recorded, or only in part", "dim"))))
        if diff.a.is_redacted:
            rows.append(_labelled("redacted", line(("a masked value that changed everywhere cannot be seen", "dim"))))
        return rows

    def _settings(self) -> list[Section]:
        sections: list[Section] = []
        for (agent, area), group in groupby(enumerate(self._diff.settings), lambda each: (each[1].agent, each[1].area)):
            rows: list[Row] = []
            for place, change in group:
                of_change = self._sides.of_change(change, change.path)
                rows += _linked(of_change, Spot(False, place))
            sections.append(self._section(area_name(area).capitalize() + (f" of {agent}" if agent else ""), rows))
        return sections

    def _steps(self) -> Section:
        rows: list[Row] = []
        for has_changes, group in groupby(enumerate(self._diff.rows), lambda each: bool(each[1].changes)):
            steps = list(group)
            fold = Fold(steps[0][0])
            if not has_changes and len(steps) > 1 and self._sides.is_folded and fold not in self._opened:
                is_known = all(step.a and step.b for _, step in steps)
                text = f"⋯ {counted(len(steps), 'step')} {'the same' if is_known else 'with no known change'}"
                rows.append(self._sides.same(line((text, "dim")), link=fold))
            else:
                rows += [shown for place, step in steps for shown in self._step(place, step)]
        return self._section("Steps", rows)

    def _step(self, place: int, step: StepRow) -> list[Row]:
        remark: Line = ()
        if place == self._diff.first:
            remark = line((" ◀ first" if self._sides.in_columns else " ◀ first divergence", "error"))
        elif step.is_downstream:
            remark = line((" ↳ downstream", "dim"))
        a, b = _step_cell(step, step.a, "-", remark if step.b is None else ()), _step_cell(step, step.b, "+", remark)
        if self._sides.in_columns:
            rows = [Row(a, b, Spot(True, place))]
        else:
            rows = [Row(b if step.b else a, link=Spot(True, place))]
        changes = [change for change in step.changes if change.area != "path"]
        shown = changes[:_MOST_CHANGES] if self._sides.is_folded and self._sides.in_columns else changes
        for change in shown:
            rows += self._sides.of_change(readable(change), _label(change, step.step), _INDENT)
        if len(shown) < len(changes):
            rows.append(self._sides.same(line((f"⋯ {len(changes) - len(shown):,} more are folded", "dim")), _INDENT))
        return rows

    def _section(self, title: str, rows: list[Row]) -> Section:
        if not self._sides.in_columns:
            return Section(line((title, "heading")), rows)
        a, b = run_name(self._diff.a), run_name(self._diff.b)
        return Section(line((title, "heading"), ("  A ", "lost"), (a, "dim")), rows, line(("B ", "added"), (b, "dim")))


def _verdict(diff: Diff) -> str:
    count = len(diff.changes)
    following = sum(len(each.changes) for each in diff.rows if each.is_downstream)
    return counted(count, "change") + (f", {following:,} downstream" if following else "") if count else "No changes"


def _area_rows(area: str, changes: list[tuple[Change, Spot, bool]]) -> list[Row]:
    """The first few, with those that read alike as one."""
    groups: dict[Line, list[tuple[Spot, bool]]] = {}
    rows: list[Row] = []
    for place, (change, spot, is_downstream) in enumerate(changes):
        text = change_line(change)
        if text not in groups and len(groups) == _LINES_FOR_AN_AREA:
            rows.append(_labelled("", line((f"and {len(changes) - place:,} more", "dim")), Jump(spot)))
            break
        groups.setdefault(text, []).append((spot, is_downstream))
    for number, (text, ((spot, is_downstream), *others)) in enumerate(groups.items()):
        remark = (f" ×{len(others) + 1:,}" if others else "") + (" ↳ downstream" if is_downstream else "")
        label = "" if number else area_name(area)
        rows.insert(number, _labelled(label, line(*text, (remark, "dim")), Jump(spot), "accent"))
    return rows


def _labelled(label: str, text: Line, link: object = None, style: str = "dim") -> Row:
    return row(*text, lead=line((label.ljust(_LABEL_WIDTH), style)), link=link)


def _linked(rows: list[Row], link: Spot) -> list[Row]:
    """The link goes on the first row that says what changed, not on the unchanged lines before it."""
    first = next((place for place, each in enumerate(rows) if each.left != each.right), 0)
    return [replace(each, link=link) if place == first else each for place, each in enumerate(rows)]


def _step_cell(pair: StepRow, step: Entry | None, sign: str, remark: Line) -> Cell:
    if step is None:
        return Cell(() if pair.changes else line(("  not recorded", "dim")))
    if not pair.changes:
        return Cell(restyle(step_label(step), "dim"), line("  ", (f"{step.index + 1} ", "dim")))
    label = step_label(step)
    if not isinstance(step, Call) and pair.changes[0].area != "path" and pair.changes[0].area != "retrieval":
        label = label[:1]  # the rows below have its text
    mark = (sign, "lost" if sign == "-" else "added") if pair.a is None or pair.b is None else ("~", "strong")
    moved = line((" moved", "strong")) if pair.changes[0].how == "moved" and pair.changes[0].area == "path" else ()
    return Cell((*label, *moved, *remark), line(mark, (f" {step.index + 1} ", "dim")))


def _label(change: Change, step: Entry) -> str:
    """The row above names the tool, so its changes need not."""
    if not isinstance(step, Call):
        return change.path if change.area == "retrieval" else ""
    field = change.path.removeprefix(step.name).removeprefix(".")
    match change.area:
        case "tool_arguments":
            return f"argument {field}".strip()
        case "result_schema" if change.how == "changed":
            return "field name" if field == change.before else f"type of {field or 'the result'}"
        case "delivery":
            return field or "delivery"
        case _:
            return field or "result"
