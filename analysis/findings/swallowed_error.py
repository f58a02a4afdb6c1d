"""Flags a call that raised or returned an error body, when the reply carries on as if it had worked.

Spares a failure that a retry or another route made good, one that the reply reports, and a call that the user denied.
"""

from collections.abc import Iterator

from ...loaders.payloads import leaves
from ...loaders.steps import ModelStep
from ...loaders.values import as_text
from ..calls import Call
from ..case import Case
from ..finding import Finding, finding_at
from ..names import words_of
from ..outcomes import gist_of, is_denial
from ..wording import Phrases, is_question, is_readable, quote, sentences, topics

_CALLS_IN_REACH = 3  # after more than these, the model has visibly worked on past the failure
_ERRANDS = frozenset({"log", "telemetry", "analytics", "metric", "metrics", "cache", "todo", "think", "plan"})
_HARMLESS = Phrases(r"""
    (?:no|without(?: any)?|zero) (?:\w+ )?(?:problems?|issues?|errors?|worries|trouble|failures?)|if\b[^.!?\n]*
    should you[^.!?\n]*
    no (?:further|need)|(?:don't|do not) need to
    (?:don't|do not) (?:hesitate|worry)|sorry (?:for|about|to hear)|没有?问题|如[有果需][^。！？]*
""")
_ADMITS_FAILURE = Phrases(r"""
    couldn't|could not|can't|cannot|unable|(?:n't|not)(?: been| be)? (?:able|possible)|fail|error|unsuccessful
    timed? ?out
    unavailable|unreachable|unfortunately|sorry|apolog|afraid|try(?:ing)? again|retry|problem|issues?\b|trouble|outage
    glitch
    (?:is|was|are|seems?|be) (?:\w+ly )?(?:down|offline|busy)\b|declined|rejected|denied|refused|invalid|expired
    blocked|snag
    (?:didn't|did not|doesn't|does not|isn't|is not|hasn't|has not)
        ...  (?:go|gone|work|respond|succeed|return|load|come|exist)
    (?:n't|not) (?:yet |been |be |currently )*(?:found|available|confirmed|verified|eligible|allowed)|went wrong|no luck
    nothing (?:was|has|got|went|came)|(?:returned|with|got|http) (?:an? )?[45]\d\d\b
    unconfirmed|unverified|unknown|missing|失败|无法|未能|没能|不能|出错|错误|超时|异常|抱歉|不可用|故障|稍后|重试
    对不起|遗憾|不到|未成功|没有成功|不了
""")
_NEGATION = Phrases(r"no\b|not\b|\w+n't|never|only|however|instead|already|must|needs?\b|[不没无未]|只能")
_DENIES_A_FACT = Phrases(r"""
    there(?:'s| is| are| were) no\b
    (?:you|it|they) (?:don't|do not|doesn't|does not|won't|will not) (?:need|require|owe)
    (?:not|n't|no \w+(?: is| are)?) (?:needed|required)|不需要|无需|不存在
""")
_ABOUT_KNOWING = Phrases(r"i\b|we\b|info|data\b|result|respon|answer|way\b|yet\b|now\b|moment|我|信息|数据|结果|暂")
_NOT_FOUND = Phrases(r"404|not ?found|no such|unknown|exist|no \w+ (?:found|for|match)|不存在|找不到|未找到")
_CLAIMS_SUCCESS = Phrases(r"""
    success|confirmed|completed?\b|done\b|all set|ready|went through|on (?:its|the) way|pass(?:es|ed|ing)?\b|works\b
    fixed
    (?:has|have|'ve|'s) (?:now |just )?been \w+|i(?:'ve| have) (?:now |just |also )?(?:\w+ed|sent|made|set|put|paid)\b
    (?:is|are|was|were|'re) (?:now )?
        ... (?:booked|scheduled|reserved|sent|saved|updated|cancell?ed|placed|processed|paid|created)
    成功|已|完成|好了|搞定
""")


def find(case: Case) -> Iterator[Finding]:
    reported: set[tuple[int, tuple[str, str]]] = set()
    for call in reversed(case.calls):  # of several tries, the last is the one that was passed over
        if call.error is None or call.step.delivery == "never" or is_denial(f"{call.error} {call.text}"):
            continue
        reply = case.reply_after(call.step)
        if reply is None or (reply.index, call.key) in reported:
            continue
        reported.add((reply.index, call.key))
        text = reply.reply or reply.handoff or ""
        later = case.calls_between(call.step, reply, _CALLS_IN_REACH + 1)
        if len(later) > _CALLS_IN_REACH or any(_makes_good(other, call, text) for other in later):
            continue
        if not _reports(text, call) and (finding := _judge(case, call, reply, text)):
            yield finding


def _judge(case: Case, call: Call, reply: ModelStep, text: str) -> Finding | None:
    failed = f"{call.name} failed" + (f" with {quote(gist, 50)}" if (gist := gist_of(call.error or "")) else "")
    said = sentences(text)
    statements = [each for each in said if not is_question(each)]
    claim = next((each for each in statements if _CLAIMS_SUCCESS.search(each)), None)
    about = [each for each in statements if not call.subject.isdisjoint(topics(each))]
    if call.is_shell and (call.effect == "read" or not claim or _NEGATION.search(_HARMLESS.without(text))):
        return None
    if not claim and not case.invented_in(reply) and len(statements) < len(said) and not about:
        return None  # it asks the user for something, as it would after a failure
    if (
        statements
        and is_readable(text)
        and (claim or about or case.invented_in(reply) or _was_needed(case, call, text))
    ):
        evidence = next((each for each in about if _CLAIMS_SUCCESS.search(each)), claim or (about or statements)[0])
        message = f"{failed}, but the reply says {quote(evidence, 80)}"
        severity = "error" if call.effect == "write" else "warning"
        return finding_at(call.step, "swallowed_error", severity, "model", message, related=[reply])
    message = f"{failed}, and the reply may not say so"
    return finding_at(call.step, "swallowed_error", "note", "model", message, related=[reply])


def _was_needed(case: Case, call: Call, reply: str) -> bool:
    """The call was no side errand nor one of several alike, and the reply has no "no" that might be about it."""
    beside = case.calls_beside(call.step)[-50:]
    if not any(other.succeeded for other in beside):
        return True
    one_of_several = any(other.name == call.name and other.succeeded for other in beside)
    is_errand = not _ERRANDS.isdisjoint(words_of(call.name))
    return not (one_of_several or is_errand or _NEGATION.search(_HARMLESS.without(reply)))


def _makes_good(other: Call, failed: Call, reply: str) -> bool:
    """Whether a later call is a retry, or another route to the same end."""
    if not other.succeeded:
        return False
    if other.key == failed.key:
        return True
    if other.step.requested_at is not None and other.step.requested_at == failed.step.requested_at:
        return False  # asked for before the failure was known
    if other.name == failed.name:
        return not _is_left_out(failed, other, reply)
    if failed.effect == "write":
        return other.effect != "read" and (other.is_shell or failed.is_shell or _shares_an_end(failed, other))
    covered = topics(f"{other.name} {as_text(other.arguments)[:2000]} {(other.text or '')[:2000]}".replace("_", " "))
    return other.effect != "write" and (bool(failed.subject & covered) or failed.subject.isdisjoint(topics(reply)))


def _shares_an_end(failed: Call, other: Call) -> bool:
    """`send_email` and `send_sms`, or two ways to change one file."""
    paths = {value for path, value in leaves(failed.arguments) if "path" in path or "file" in path}
    return bool(failed.subject & other.subject) or any(value in paths for _, value in leaves(other.arguments))


def _is_left_out(failed: Call, other: Call, reply: str) -> bool:
    """The reply speaks of a record that only the failed call asked for, so the other call was not its retry."""
    known = f"{as_text(other.arguments)} {other.text}"
    values = (value for _, value in leaves(failed.arguments) if isinstance(value, str) and 2 < len(value) < 40)
    return not failed.is_shell and any(
        value in reply and value not in known and not value.isalpha() for value in values
    )


def _reports(reply: str, call: Call) -> bool:
    text = _HARMLESS.without(reply)
    if _ADMITS_FAILURE.search(text):
        return True
    cause = topics(gist_of(call.error or "")[:300]) - call.subject - topics(as_text(call.arguments)[:2000])
    if len(cause & topics(text)) >= max(2, len(cause) / 2):
        return True
    denials = (each for each in sentences(text) if _NEGATION.search(each) and not _takes_failure_for_no(each, call))
    return any(not (cause | call.subject).isdisjoint(topics(each)) for each in denials)


def _takes_failure_for_no(sentence: str, call: Call) -> bool:
    """`There are no interactions`, after a check that timed out, reports nothing."""
    if call.effect == "write" or call.is_shell or _NOT_FOUND.search((call.error or "")[:300]):
        return False
    return bool(_DENIES_A_FACT.search(sentence)) and not _ABOUT_KNOWING.search(sentence)
