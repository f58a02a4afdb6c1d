"""Flags a tool result that was cut before the model saw it, and names the lost fields.

Spares a cut that the recorder made, and one that was announced to the model and had no sequel.
"""

import re
from collections.abc import Iterator
from itertools import groupby

from ...loaders.delivery import cut_marker
from ...loaders.payloads import opens_a_container, parse_start
from ...loaders.steps import ModelStep, Step
from ..calls import Call
from ..case import Case
from ..cuts import lost_fields
from ..finding import Finding, finding_at
from ..wording import listing, quote

_CALLS_IN_REACH = 10  # after this many more, a reply no longer rests on the cut result
_REPLIES_IN_REACH = 3


def find(case: Case) -> Iterator[Finding]:
    for call in case.calls:
        step = call.step
        if step.injected is None or (call.error is not None and step.delivery != "cut"):
            continue
        marker = cut_marker(step.injected)
        if step.raw is not None and step.delivery == "cut":
            paths = lost_fields(step.raw, step.injected)
            message, is_silent = _describe(call.name, step.raw, step.injected, paths), marker is None
        elif marker and (step.raw is None or (step.delivery != "unknown" and _marks_a_cut(marker))):
            paths, is_silent = [], False
            message = f"{call.name}'s result was cut before the model saw it: it says {quote(marker[0], 40)}"
        elif step.delivery == "cut":
            paths, is_silent, message = [], False, f"{call.name}'s result was cut before the model saw it"
        elif step.raw is None and _breaks_off(call) and not case.run.lacks("cut_values"):
            paths, is_silent = [], False
            message = f"{call.name}'s result breaks off at {quote('…' + step.injected[-24:])}"
        else:
            continue
        sequel = _sequel(case, call)
        severity = "error" if sequel and is_silent else "warning" if sequel or is_silent else "note"
        yield finding_at(step, "truncation", severity, "harness", message, related=sequel, paths=paths[:50])


def _describe(name: str, raw: str, injected: str, paths: list[str]) -> str:
    if not paths:
        return f"{name}'s result was cut from {len(raw):,} to {len(injected):,} characters before the model saw it"
    return f"{name}'s result was cut before the model saw {listing(_field_names(paths))}"


def _field_names(paths: list[str]) -> list[str]:
    """Whole fields by name, and what a list lost as one phrase."""
    names: list[str] = []
    lists: set[str] = set()
    for (holder, in_list), group in groupby(paths, key=lambda path: path.partition("[")[:2]):
        if not in_list:
            names.append(quote(holder, 30))
        elif holder not in lists:
            lists.add(holder)
            count = sum(path.endswith("]") and path.count("[") == 1 for path in group)
            whose = f" of {quote(holder, 30)}" if holder else ""
            names.append(f"{count:,} items{whose}" if count > 1 else f"the end{whose}")
    return names


def _marks_a_cut(marker: re.Match[str]) -> bool:
    """A marker that the raw result has too may be mere content, unless it ends the text or says how much went."""
    return len(marker.string) - marker.end() <= 5 or any(map(str.isdigit, marker[0]))


def _breaks_off(call: Call) -> bool:
    """It opens as JSON and never closes."""
    text = call.value
    if not isinstance(text, str) or not opens_a_container(text) or call.is_shell:
        return False
    unclosed = text.count("{") + text.count("[") > text.count("}") + text.count("]")
    return unclosed and bool(parse_start(text.rstrip(".… \n")))


def _sequel(case: Case, call: Call) -> list[Step]:
    """The replies that may have suffered: they hold a value with no support, or the user objected to them."""
    replies = [case.run.steps[index] for index in case.replies_quoting_raw.get(call.step.index, ())]
    calls = seen = 0
    is_announced = cut_marker(call.step.injected or "") is not None
    for step in case.run.steps[call.step.index + 1 : call.step.index + 1 + 4 * _CALLS_IN_REACH]:
        calls += step.kind == "tool"
        # Told of the cut, a model may ask the same tool for the part that it needs.
        looked_again = is_announced and step.name == call.name and _asks_otherwise(case.call_at(step.index), call)
        if calls > _CALLS_IN_REACH or seen >= _REPLIES_IN_REACH or looked_again:
            break
        if isinstance(step, ModelStep) and step.reply:
            seen += 1
            objection = case.objection_to(step)
            if case.invented_in(step) or (objection and objection.mood not in ("wants_person", "rephrases")):
                replies.append(step)
    return replies


def _asks_otherwise(other: Call | None, call: Call) -> bool:
    return other is not None and other.step.requested_at != call.step.requested_at and other.key != call.key
