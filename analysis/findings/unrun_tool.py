"""Flags a tool that the model asked for, or says that it used, and that never ran.

Spares a request in a stack that records no tool spans, and one that the run ended on, which may await approval.
"""

import re
from collections.abc import Iterator

from ...loaders.steps import ModelStep
from ..case import Case
from ..effects import effect_of, subject_of
from ..finding import Finding, finding_at
from ..names import words_of
from ..unanswered import came_back, unanswered_requests
from ..wording import Phrases, quote, sentences, show_call, stem, topics

_SAYS_USED = Phrases(r"""
    (?:i|we)(?:'ve| have)? (?:just |also |then |already )?
        ... (?:used|called|ran|run|invoked|queried|executed|checked|consulted)\b
    according to|(?:tool|function) (?:returned|shows|says|confirm|report)|我(?:已经?|刚刚?)?(?:调用|使用|运行|通过|用)
""")
_SAYS_DID = Phrases(r"""
    (?:i|we)(?:'ve| have)(?: (?:just|now|also|successfully|gone ahead and))* (?P<verb>[a-z]+ed|sent|paid|set|made)\b
    (?:has|have) (?:now |just )?been (?:successfully )?(?P<passive>[a-z]+ed|sent|paid)\b
    已经?(?:成功)?[为帮给替][您你](?:成功)?(?P<chinese>[\u4e00-\u9fff]{2})
""")
_VERBS = {"sent": "send", "paid": "pay", "made": "make", "发送": "send", "取消": "cancel", "退款": "refund",
          "预订": "book", "预约": "book", "创建": "create", "删除": "delete", "修改": "update",
          "更新": "update", "提交": "submit"}  # fmt: skip
_DOING = {stem(verb) for verb in ("process", "issue", "initiate", "submit", "place", "create", "open", "file")}
_WRITTEN_CALL = re.compile(r"""(?:<tool_call>\s*|^\s*)\{\s*"(?:name|tool)":\s*"([\w.-]+)"|<function=([\w.-]+)>""")
_HEDGED = Phrases(r"if\b|once\b|after\b|when\b|until|not\b|\w+n't|previous|earlier|already|如果|之前")


def find(case: Case) -> Iterator[Finding]:
    run = case.run
    if any(call.step.has_span for call in case.calls) and not run.lacks("no_tool_spans"):
        yield from _requests(case)
    if not run.lacks("no_content") and not run.lacks("dropped_attributes") and not run.lacks("cut_values"):
        yield from _claims(case)


def _requests(case: Case) -> Iterator[Finding]:
    answered: dict[int | None, int] = {}
    for call in case.calls:
        answered[call.step.requested_at] = answered.get(call.step.requested_at, 0) + came_back(call.step)
    for step in case.run.model_steps:
        if not step.output or step.reply or answered.get(step.index, 0) >= len(step.output.requests):
            continue
        following = case.models_after(step, 1)
        went_on = bool(following) and following[0].context_is_whole
        if not went_on and (following or case.run.status != "complete" or step.handoff):
            continue
        for request in unanswered_requests(case.run, step)[:1]:
            message = f"The model asked for {show_call(request.name, request.arguments)}, which never ran"
            severity = "warning" if went_on else "note"
            yield finding_at(step, "unrun_tool", severity, "model", message, related=[case.reply_after(step)])


def _claims(case: Case) -> Iterator[Finding]:
    run = case.run
    ran = {call.name for call in (*run.earlier_calls, *case.history)}
    may_have_written = any(call.effect != "read" for call in case.history)
    may_have_written = may_have_written or len(run.earlier_calls) > len(case.history) - len(case.calls)
    for step in run.model_steps:
        if not step.reply or not step.tools:
            continue
        unused = [tool.name for tool in step.tools if tool.name not in ran]
        if unused and (message := _claim_in(step, unused, bool(ran), may_have_written)):
            yield finding_at(step, "unrun_tool", "warning", "model", message)


def _claim_in(step: ModelStep, unused: list[str], any_ran: bool, may_have_written: bool) -> str | None:
    reply = step.reply or ""
    if (written := _WRITTEN_CALL.search(reply)) and (name := written[1] or written[2]) in unused:
        return f"The model wrote a call to {name} as text, so it never ran"
    for name in unused:
        if name in reply or f"{name.replace('_', ' ')} tool" in reply:
            named = (each for each in sentences(reply) if _names_tool(each, name) and not _HEDGED.search(each))
            if sentence := next(filter(_SAYS_USED.search, named), None):
                return f"{name} never ran, but the reply says {quote(sentence, 80)}"
    writes = [name for name in unused if effect_of(name) == "write"]
    if may_have_written or not writes or not _SAYS_DID.search(reply):
        return None
    for sentence in sentences(reply):
        found = _SAYS_DID.search(sentence)
        # "It has been cancelled" may pass on what a read, or the prompt, said.
        if (
            not found
            or _HEDGED.search(sentence)
            or (found["passive"] and (any_ran or _was_told(step, found["passive"])))
        ):
            continue
        if name := next((name for name in writes if _does(name, found, sentence)), None):
            return f"{name} never ran, but the reply says {quote(sentence, 80)}"
    return None


def _names_tool(sentence: str, name: str) -> bool:
    """A name such as `search` is an everyday word too."""
    if name.isalpha() and name[1:].islower():
        return f"`{name}`" in sentence or f"{name} tool" in sentence
    return name in sentence or f"{name.replace('_', ' ')} tool" in sentence


def _was_told(step: ModelStep, word: str) -> bool:
    return any(word in message.text for message in step.context[-20:])


def _does(name: str, found: re.Match[str], sentence: str) -> bool:
    said = found["verb"] or found["passive"] or found["chinese"]
    verb, does = stem(_VERBS.get(said, said)), topics(" ".join(words_of(name)))
    nouns = topics(subject_of(name)) - {verb}
    if verb in does:
        return bool(found["chinese"]) or not nouns or not nouns.isdisjoint(topics(sentence))
    return verb in _DOING and bool(nouns - _DOING) and nouns - _DOING <= topics(sentence)
