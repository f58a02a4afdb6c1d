"""Flags a call that changes something and succeeds twice with the same arguments.

Spares reads, a failed first try, a change that was undone in between, and a repeat that the user asked for.
"""

from collections.abc import Iterator

from ...loaders.payloads import leaves
from ...loaders.steps import UserStep
from ..calls import Call
from ..case import Case
from ..finding import Finding, Severity, finding_at
from ..names import words_of
from ..wording import Phrases

_REACH = 100  # calls or steps between the two
_UNDOING = frozenset({"cancel", "delete", "remove", "revert", "undo", "reset", "rollback", "restore", "void", "clear"})
# These set a state, so doing one twice leaves things as doing it once did.
_SETTING = frozenset({"set", "put", "save", "write", "edit", "replace", "upsert", "update", "modify", "change", "patch",
                      "enable", "disable", "mark", "assign", "rename", "close", "lock", "unlock",
                      *_UNDOING})  # fmt: skip
_OWN_WORKSPACE = frozenset({"todo", "todos", "plan", "file", "memory", "stdin", "scratchpad"})
_ASKS_AGAIN = Phrases(r"""
    again|another|one more|once more|second|twice|re-?(?:send|try|run|do|submit|order)|same\b|repeat|as well|再|重新
    重发|两[次遍]
""")
_WAS_DEDUPLICATED = Phrases(r"already|duplicate\w*\W+true|no.?op\b|unchanged|no changes|已存在|重复")


def find(case: Case) -> Iterator[Finding]:
    if not any(call.effect == "write" for call in case.calls):
        return
    reported: set[tuple[str, str]] = set()
    looped = {step for each in case.findings if each.kind == "loop" for step in (each.step, *each.related_steps)}
    for earlier, later in case.repeats:
        before, call = case.history[earlier], case.history[later]
        if call.effect != "write" or call.is_shell or call.arguments is None or later - earlier > _REACH:
            continue
        if call.key in reported or call.step.index in looped or _was_asked_for(case, before, call):
            continue
        if severity := _severity(before, call, case.history[earlier + 1 : later]):
            reported.add(call.key)
            harm = "" if severity == "note" else ", and it changes something"
            message = f"{call} succeeded twice with the same arguments{harm}"
            related = [before.own_step]
            yield finding_at(
                call.step, "repeated_write", severity, "model", message, related=related, related_run=before.run_id
            )


def _severity(before: Call, call: Call, between: list[Call]) -> Severity | None:
    words = set(words_of(call.name))
    others = [other for other in between if other.effect != "read" and other.succeeded]
    if any(not _UNDOING.isdisjoint(words_of(other.name)) and other.name != call.name for other in others):
        return None
    on_a_file = any("path" in path for path, _ in leaves(call.arguments))
    if words & _SETTING or words & _OWN_WORKSPACE or on_a_file:
        if others or not before.is_own or before.step.invocation != call.step.invocation:
            return None  # the state may have been changed back since
        return "note" if words & _OWN_WORKSPACE or on_a_file else "warning"
    keys = [(path, value) for path, value in leaves(call.arguments) if "idempotency" in path.lower()]
    has_same_key = bool(keys) and set(keys) <= set(leaves(before.arguments))
    says_so = call.text != before.text and _WAS_DEDUPLICATED.search((call.text or "")[:300])
    return "note" if has_same_key or says_so else "error"


def _was_asked_for(case: Case, before: Call, call: Call) -> bool:
    start = max(before.step.index if before.is_own else 0, call.step.index - _REACH)
    said = [step.text for step in case.run.steps[start : call.step.index] if isinstance(step, UserStep)]
    return any(_ASKS_AGAIN.search(text[:1000]) for text in said)
