"""One line for a step, an area or a change."""

from msgspec.structs import replace

from ...analysis.diff.changes import Area, Change, Diff
from ...analysis.diff.words import word_parts
from ...analysis.wording import quote, shorten, show, show_call
from ...loaders.envelopes import Action, Call, Entry, Envelope, Input, Reply, Search
from ...loaders.values import Json, as_dict, as_text
from ..ids import short_id
from ..labels import call_label
from ..lines import Line, line

_WHAT_HAPPENED: dict[Area, str] = {
    "input": "the user said something else",
    "retrieval": "other documents came back",
    "tool_arguments": "it was called with other arguments",
    "result_schema": "its result has another shape",
    "tool_result": "it gave another result",
    "delivery": "the model was given something else of its result",
    "harness": "the harness acted differently",
    "handoff": "an agent passed on something else",
    "answer": "the model said something else",
}
_SHORT = 24  # values up to this long are shown whole


def area_name(area: str) -> str:
    return area.replace("_", " ")


def run_name(run: Envelope) -> str:
    return short_id(run.run_id, 24)


def step_label(step: Entry) -> Line:
    match step:
        case Input():
            return line(("user", "user"), " ", shorten(step.text))
        case Reply():
            return line(("reply" if step.to == "user" else "hand-off", "model"), " ", shorten(step.text))
        case Call():
            failed = [] if step.error is None else [(" failed", "error")]
            return line(*call_label(step.name, step.arguments), *failed)
        case Search():
            return line(("retrieve ", "retrieval"), quote(step.query or step.name))
        case Action():
            return line((step.name, "harness"), " ", shorten(step.detail))


def divergence_line(diff: Diff) -> Line:
    if diff.first is None:
        known = "" if {"path", "tool_result"}.isdisjoint(diff.unknown) else ", as far as both were recorded"
        return line(f"none: both runs took the same steps to the same results{known}")
    row = diff.rows[diff.first]
    change = row.changes[0]
    if row.a is None or row.b is None:
        happened = f"only {'A' if row.a else 'B'} has this step"
    elif change.area == "path":
        happened = "it came in another order"
    elif change.path == "query":
        happened = "the query is another"
    else:
        happened = _WHAT_HAPPENED[change.area]
    return line(f"step {row.step.index + 1}, ", *step_label(row.step), f": {happened}")


def readable(change: Change) -> Change:
    """A document that came or went is known by its text."""
    if change.area != "retrieval" or change.how not in ("added", "removed"):
        return change
    before, after = (as_dict(document).get("text", document) for document in (change.before, change.after))
    return replace(change, before=before, after=after)


def change_line(change: Change) -> Line:
    where = line(*([(f"{change.agent}: ", "dim")] if change.agent else []), (change.path and f"{change.path} ", "key"))
    if change.area == "path":
        call = as_dict(change.after or change.before)
        return line(show_call(change.path, call.get("arguments", call.get("query"))), " ", (change.how, "strong"))
    if change.area == "result_schema" and change.how == "changed":
        return line(*where, "became ", (as_text(change.after), "added"))
    change = readable(change)
    match change.how:
        case "added":
            return line(*where, ("added ", "strong"), (_briefly(change.after), "added"))
        case "removed":
            return line(*where, ("removed ", "strong"), (_briefly(change.before), "lost"))
        case "moved":
            return line(*where, "in another order")
        case "reworded":
            return line(*where, ("reworded, with the same values", "dim"))
        case "changed":
            return line(*where, *_transition(change.before, change.after))


def _briefly(value: Json) -> str:
    """The start of a long object says nothing."""
    return "" if isinstance(value, (dict, list)) and len(as_text(value)) > _SHORT else show(value)


def _transition(before: Json, after: Json) -> Line:
    """Of two long texts, the first words that differ."""
    more = 0
    if isinstance(before, str) and isinstance(after, str) and max(len(before), len(after)) > _SHORT:
        differing = [(old.strip(), new.strip()) for is_same, old, new in word_parts(before, after) if not is_same]
        (before, after), more = differing[0], len(differing) - 1
        rest = [(f" and {more} more", "dim")] if more else []
        if not (as_text(before) and as_text(after)):
            how, style = ("added ", "added") if after else ("removed ", "lost")
            return line((how, "strong"), (show(before or after), style), *rest)
        return line((show(before, 28), "lost"), " → ", (show(after, 28), "added"), *rest)
    return line((show(before, 28), "lost"), " → ", (show(after, 28), "added"))
