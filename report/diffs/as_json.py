"""What `diff --json` and `compare --json` print."""

from ...analysis.compare import Comparison, Groups, answer_of
from ...analysis.diff.changes import Change, Diff, Row
from ...loaders.envelopes import Call, Search
from ...loaders.values import Json


def diff_json(diff: Diff) -> dict[str, Json]:
    changes = [_change(change, None) for change in diff.settings]
    changes += [_change(change, row) for row in diff.rows for change in row.changes]
    return {
        "a": diff.a.run_id,
        "b": diff.b.run_id,
        "redacted": diff.a.is_redacted,
        "changes": changes,
        "unknown": [*diff.unknown],
        "first_divergence": _first_divergence(diff),
    }


def compare_json(comparison: Comparison) -> dict[str, Json]:
    runs = comparison.runs

    def ids(group: tuple[int, ...]) -> Json:
        return [runs[run].run_id for run in group]

    def tools(run: int) -> Json:
        return [step.name for step in runs[run].steps if isinstance(step, (Call, Search))]

    def plain(groups: Groups) -> Json:
        return [{"runs": ids(group)} for group in groups]

    odd: Json = None
    if len(comparison.odd) == 1:
        diff = comparison.against_typical(comparison.odd[0])
        odd = {"id": diff.b.run_id, "first_divergence": _first_divergence(diff), "changes": diff_json(diff)["changes"]}
    return {
        "runs": len(runs),
        "inputs": plain(comparison.inputs),
        "paths": [{"runs": ids(group), "tools": tools(group[0])} for group in comparison.paths],
        "answers": [{"runs": ids(group), "answer": answer_of(runs[group[0]])} for group in comparison.answers],
        "envelopes": plain(comparison.envelopes),
        "typical": runs[comparison.typical].run_id,
        "odd": ids(comparison.odd),
        "odd_one_out": odd,
    }


def _change(change: Change, row: Row | None) -> Json:
    fields: dict[str, Json] = {"area": change.area, "path": change.path, "before": change.before, "after": change.after}
    if change.how != "changed":
        fields["how"] = change.how
    if change.agent:
        fields["agent"] = change.agent
    if row:
        fields["a_span_id"], fields["b_span_id"] = row.a and row.a.span_id, row.b and row.b.span_id
        fields["downstream"] = row.is_downstream
    return fields


def _first_divergence(diff: Diff) -> Json:
    if diff.first is None:
        return None
    change = diff.rows[diff.first].changes[0]
    a, b = diff.steps_near(diff.first)
    return {"area": change.area, "path": change.path, "a_span_id": a and a.span_id, "b_span_id": b and b.span_id}
