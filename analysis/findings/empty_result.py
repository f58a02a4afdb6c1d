"""Flags a call that succeeded with null or nothing, when the reply states facts that only it could have supplied.

Spares a reply that says nothing was found, a tool that never returns anything, and a gap that a later call filled.
"""

from collections.abc import Iterator

from ...loaders.payloads import leaves
from ...loaders.steps import ModelStep
from ..calls import Call
from ..case import Case
from ..finding import Finding, Severity, finding_at
from ..names import words_of
from ..outcomes import is_empty
from ..wording import Phrases, is_question, is_readable, sentences, shorten, topics

_CALLS_IN_REACH = 5  # after more than these, the model has moved on
_SILENT_WORDS = frozenset({"think", "reflect", "plan", "log", "wait", "sleep", "noop", "todo", "transfer", "handoff"})
_SAYS_NOTHING_FOUND = Phrases(r"""
    (?:couldn't|could not|can't|cannot|unable to|(?:n't|not) able to|didn't|did not|don't|do not) (?:\w+ )?
        ... (?:find|locate|see|get)
    (?:couldn't|could not|can't|cannot|unable to|(?:n't|not) able to|don't|do not) (?:\w+ )?
        ... (?:have|retrieve|confirm|tell|know|say)
    (?:found|returned|shows?|lists?|has|have|had|there(?: \w+)?(?:'s| is| are| was| were| be)|see) (?:\w+ly )?
        ... (?:no|zero|0)\b(?! need)
    (?:^|[.:,] )no (?!problem|worries|need|further)\w|nothing|none\b|empty|unknown|unavailable|unfortunately
    (?:n't|not) (?:yet |been |currently )*
        ... (?:found|available|listed|recorded|known|scheduled|set|exist|any|return|show|on file)
    没有?(?:找到|查到|查询到|搜到|返回|相关|记录|结果|任何|可用)|没有(?!问题)|未(?:找到|查到|查询到|能|返回|知)
    [查找]不到|暂[无未]|无法|为空|不存在
""")
_NEGATION = Phrases(r"no\b|not\b|\w+n't|never|without|free\b|clear\b|sorry|[不没无未]")


def find(case: Case) -> Iterator[Finding]:
    for call in case.calls:
        if call.text is None or call.error is not None or call.effect == "write" or not _came_empty(call):
            continue
        reply = case.reply_after(call.step)
        if reply is None or not _SILENT_WORDS.isdisjoint(words_of(call.name)[:1]) or call.step.delivery == "never":
            continue
        if severity := _severity(case, call, reply):
            message = f"{call} returned {shorten(call.text, 30) or 'nothing'}, and the reply does not say so"
            yield finding_at(call.step, "empty_result", severity, "tool", message, related=[reply])


def _came_empty(call: Call) -> bool:
    return call.step.delivery != "changed" and is_empty(call.value, call.arguments)


def _severity(case: Case, call: Call, reply: ModelStep) -> Severity | None:
    text = reply.reply or reply.handoff or ""
    later = case.calls_between(call.step, reply, _CALLS_IN_REACH + 1)
    if len(later) > _CALLS_IN_REACH or _SAYS_NOTHING_FOUND.search(text):
        return None
    filled = [other for other in later if other.succeeded and not _came_empty(other)]
    asked_after = [other for other in filled if other.step.requested_at != call.step.requested_at]
    statements = [each for each in sentences(text) if not is_question(each) and _is_about(call, each)]
    if invented := case.invented_in(reply):
        is_named = any((finding.text or "") in each for finding in invented for each in statements)
        was_retried = any(other.name == call.name for other in asked_after)
        if (is_named and not was_retried) or (not asked_after and not call.is_shell and bool(call.arguments)):
            return "error"
        return "error" if len(case.calls_beside(call.step)) == 1 or (not later and call.effect == "read") else None
    # An empty list is an answer in itself, but a null tells the model nothing.
    is_null = "[]" not in (call.text or "") and not call.is_shell and call.effect == "read"
    if not is_null or filled or not statements or not is_readable(text) or _NEGATION.search(text):
        return None
    others = (other for other in case.calls_beside(call.step) if other.succeeded and not _came_empty(other))
    return None if any(others) else "warning"


def _is_about(call: Call, sentence: str) -> bool:
    values = (str(value) for _, value in leaves(call.arguments))
    return not call.subject.isdisjoint(topics(sentence)) or any(len(v) > 1 and v in sentence for v in values)
