"""What differs in the outcome of one call: its result, that result's shape, and what the model was given."""

import re

from msgspec.structs import replace

from ...loaders.envelopes import Call
from ...loaders.values import Json, as_text
from ..drift import Drift, drift
from ..outcomes import error_in, is_empty
from ..shapes import Shape, shape_of
from ..volatile import steady
from .changes import Change
from .values import join, value_changes


def result_changes(a: Call, b: Call, has_one_recorder: bool) -> list[Change] | None:
    """None if a side did not record the outcome."""
    if a.error is not None or b.error is not None:
        return _error_changes(a, b, has_one_recorder)
    if not (a.has_result and b.has_result) or _is_cut_copy(a, b) or _is_cut_copy(b, a):
        return None
    changes = value_changes("tool_result", a.name, a.result, b.result)
    if not changes or not all(isinstance(call.result, (dict, list)) and not error_in(call.result) for call in (a, b)):
        return changes
    before, after = shape_of(steady(a.result)), shape_of(steady(b.result))
    drifts = _drifts(before, after)
    changes = _without_renames(a.name, changes, [each for each in drifts if each.kind == "renamed"])
    if not (is_empty(a.result) or is_empty(b.result)):
        # A field that one result has nowhere is a matter of shape. One that only some items lack is not.
        lone = {join(a.name, path) for path in before.keys() ^ after.keys() if not path.endswith("[]")}
        changes = [
            replace(change, area="result_schema") if change.how != "changed" and _field(change.path) in lone else change
            for change in changes
        ]
    return [_schema_change(a.name, each) for each in drifts] + changes


def delivery_changes(a: Call, b: Call, *, compares_text: bool) -> list[Change]:
    before, after = _delivery(a), _delivery(b)
    if "unknown" in (before, after):
        return []
    if before != after:
        return [Change("delivery", a.name, before, after)]
    if compares_text and a.injected is not None and b.injected is not None:
        return value_changes("delivery", join(a.name, "injected"), a.injected, b.injected)
    return []


def _delivery(call: Call) -> str:
    return "whole" if call.delivery in ("same", "reformatted") else call.delivery


def _is_cut_copy(call: Call, other: Call) -> bool:
    """The other run's result was cut too, and this one has only the model's copy, which is no rival to a raw result."""
    is_copy = call.injected is None and call.delivery in ("cut", "unknown") and isinstance(call.result, str)
    return is_copy and other.injected is not None


def _error_changes(a: Call, b: Call, has_one_recorder: bool) -> list[Change] | None:
    """Frameworks word an error in their own ways, and one without tool spans shows it only as a result."""
    if not all(call.has_result or call.error is not None for call in (a, b)):
        return None
    before, after = _failure(a), _failure(b)
    if before is not None and after is not None:
        return value_changes("tool_result", join(a.name, "error"), before, after) if has_one_recorder else []
    outcomes: list[Json] = [
        call.result if error is None else {"error": error} for call, error in ((a, before), (b, after))
    ]
    return [Change("tool_result", a.name, outcomes[0], outcomes[1])]


def _failure(call: Call) -> str | None:
    if call.error is None:
        return error_in(call.result)
    lines = (call.error.strip() or as_text(call.result).strip()).splitlines() or ["the call failed"]
    return lines[-1] if lines[0].startswith("Traceback") else lines[0]


def _drifts(before: Shape, after: Shape) -> list[Drift]:
    """Renamed and retyped fields. Asked both ways round, so that swapping the sides mirrors the answer."""
    back = {(each.now, each.path) for each in drift(after, before) if each.kind == "renamed"}
    retyped = {each.path for each in drift(after, before) if each.kind == "retyped"}
    return [
        each
        for each in drift(before, after)
        if (each.kind == "retyped" and each.path in retyped) or (each.path, each.now) in back
    ]


def _schema_change(tool: str, change: Drift) -> Change:
    if change.kind == "renamed":
        return Change("result_schema", join(tool, change.path), change.path, change.now)
    return Change("result_schema", join(tool, change.path), change.was, change.now)


def _without_renames(tool: str, changes: list[Change], renames: list[Drift]) -> list[Change]:
    """A renamed field is not also one removed and one added; what it holds is compared across the two names."""
    for rename in renames:
        gone, new = (
            [change for change in changes if change.how == how and _field(change.path) == join(tool, path)]
            for how, path in (("removed", rename.path), ("added", rename.now))
        )
        if len(gone) == len(new):
            paired = {id(change) for change in gone + new}
            changes = [change for change in changes if id(change) not in paired]
            for old, now in zip(gone, new, strict=True):
                changes += value_changes("tool_result", now.path, old.before, now.after)
    return changes


def _field(path: str) -> str:
    """As a shape writes it: `items[2].price` is `items[].price`."""
    return re.sub(r"\[\d+\]", "[]", path)
