"""What differs between aligned steps, which difference came first, and which follow from it."""

import re

from msgspec.structs import replace
from rapidfuzz.fuzz import token_sort_ratio

from ...loaders.envelopes import Action, Call, Entry, Envelope, Input, Reply, Search
from ...loaders.values import Json, as_text
from ..effects import effect_of
from ..entities import entities_in
from ..volatile import steady, steady_arguments
from .alignment import Arguments, Match, align
from .changes import Area, Change, Row
from .documents import document_changes
from .results import delivery_changes, result_changes
from .values import fingerprint, value_changes

_NEGATION = re.compile(r"(?i)\b(?:no|not|never|cannot|unable|none|nothing)\b|n['’]t\b|[不没未无]")
_FROM_OUTSIDE: frozenset[Area] = frozenset({"tool_result", "result_schema", "retrieval", "delivery"})


def compare_steps(a: Envelope, b: Envelope) -> tuple[list[Row], set[Area]]:
    """A row for each pair of steps, and the areas that could not be compared in full."""
    comparison = _Comparison(a, b)
    rows = [Row(match.a, match.b, tuple(comparison.changes(match))) for match in align(a, b, comparison.arguments)]
    if not any(isinstance(step, Search) for step in a.steps + b.steps):
        comparison.unknown.add("retrieval")
    return rows, comparison.unknown


def mark_divergence(rows: list[Row]) -> tuple[list[Row], int | None]:
    """Whatever the model did after the first divergence follows from it.

    A second tool that gives another result to the same arguments is a change of its own, unless the runs have by then
    written different things.
    """
    first = next((place for place, row in enumerate(rows) if row.differs_in_substance), None)
    if first is None:
        return rows, None
    marked = rows[:first]
    has_written = False
    for row in rows[first:]:
        from_outside = all(change.area in _FROM_OUTSIDE and change.path != "query" for change in row.changes)
        follows = bool(row.changes) and not _are_together(row, rows[first]) and (has_written or not from_outside)
        marked.append(replace(row, is_downstream=True) if follows else row)
        has_written = has_written or (not from_outside and (_may_write(row.a) or _may_write(row.b)))
    return marked, first


def _are_together(row: Row, other: Row) -> bool:
    return row is other or any(
        isinstance(one, Call) and isinstance(two, Call) and one.round == two.round
        for one, two in ((row.a, other.a), (row.b, other.b))
    )


def _may_write(step: Entry | None) -> bool:
    return isinstance(step, Call) and effect_of(step.name, step.arguments) != "read"


class _Comparison:
    def __init__(self, a: Envelope, b: Envelope) -> None:
        self.arguments = Arguments(a, b)
        self._has_one_recorder = a.recorders == b.recorders
        self._unrecorded = {*a.unrecorded, *b.unrecorded}
        if not self._has_one_recorder:
            for area, kind in (("retrieval", Search), ("harness", Action)):
                if not all(any(isinstance(step, kind) for step in side.steps) for side in (a, b)):
                    self._unrecorded.add(area)
        self.unknown: set[Area] = {
            area for area in ("input", "path", "tool_arguments", "answer") if area in self._unrecorded
        }

    def changes(self, match: Match) -> list[Change]:
        match match.a, match.b:
            case Call() as a, Call() as b:
                changes = self._of_calls(a, b)
            case Search() as a, Search() as b:
                changes = document_changes(a, b, self.unknown)
            case Input() as a, Input() as b:
                changes = value_changes("input", "", a.text, b.text, steady_arguments)
            case Reply() as a, Reply() as b:
                changes = _reply_changes(a, b)
            case Action() as a, Action() as b:
                changes = value_changes("harness", a.name, a.detail, b.detail) if self._has_one_recorder else []
            case a, b:
                return self._of_lone_step(a, b)
        return [Change("path", _name(a), _gist(a), _gist(b), "moved"), *changes] if match.is_moved else changes

    def _of_lone_step(self, a: Entry | None, b: Entry | None) -> list[Change]:
        step = a or b
        assert step is not None
        area = _area(step)
        if area in self._unrecorded:
            self.unknown.add(area)
            return []
        area = "path" if isinstance(step, Search) else area
        return [Change(area, _name(step), a and _gist(a), b and _gist(b), "removed" if a else "added")]

    def _of_calls(self, a: Call, b: Call) -> list[Change]:
        changes: list[Change] = []
        if (a.arguments is None) != (b.arguments is None) and (a.arguments or b.arguments):
            self.unknown.add("tool_arguments")
        elif a.arguments or b.arguments:
            changes = value_changes("tool_arguments", a.name, a.arguments, b.arguments, self.arguments.in_substance)
        outcome = result_changes(a, b, self._has_one_recorder)
        if outcome is None:
            self.unknown.update(("tool_result", "result_schema"))
        return changes + (outcome or []) + delivery_changes(a, b, compares_text=self._has_one_recorder and not outcome)


def _area(step: Entry) -> Area:
    match step:
        case Input():
            return "input"
        case Reply():
            return "answer" if step.to == "user" else "handoff"
        case Call():
            return "path"
        case Search():
            return "retrieval"
        case Action():
            return "harness"


def _name(step: Entry) -> str:
    return "" if isinstance(step, (Input, Reply)) else step.name


def _gist(step: Entry) -> Json:
    match step:
        case Call():
            return {"name": step.name, "arguments": step.arguments}
        case Search():
            return {"name": step.name, "query": step.query}
        case Action():
            return step.detail or step.name
        case _:
            return step.text


def _reply_changes(a: Reply, b: Reply) -> list[Change]:
    if a.text == b.text:
        return []
    before, after = as_text(steady(a.text)), as_text(steady(b.text))
    if fingerprint(before) == fingerprint(after):
        return []
    values = entities_in(before)
    says_the_same = (
        values == entities_in(after)
        and bool(_NEGATION.search(before)) == bool(_NEGATION.search(after))
        and (bool(values) or token_sort_ratio(before[:2000], after[:2000]) >= 60)
    )
    return [Change(_area(a), "", a.text, b.text, "reworded" if says_the_same else "changed")]
