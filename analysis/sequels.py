"""Signs that a model missed what had left its context: it asks for it, or goes against it."""

import re
from collections.abc import Sequence

from msgspec import Struct

from ..loaders.messages import Message
from ..loaders.payloads import leaves
from ..loaders.steps import ModelStep
from .case import Case
from .names import words_of
from .wording import Phrases, is_question, quote, sentences, topics

_READ = 2000  # characters of each lost message
_MESSAGES_READ = 40
_ASKS = Phrases(r"""
    (?:what|which|where|when|who|how (?:many|much))\b.*\?|哪|什么|多少|几[个位件号点]|谁
    请(?:您|你)?(?:提供|告诉|告知|问)|麻烦.{0,3}(?:提供|告)
    (?:could|can|would|please|kindly)\b.{0,20}\b(?:provide|tell|give|share|send|specify|remind|let me know)
    (?:may|can) i (?:have|get)
    i(?:'ll| will)? need (?:your|the|to know)|do you have (?:a|an|any|the|your)\b.*\?
""")
_OFFERS = Phrases(
    r"(?:what|anything) else|can i (?:help|do|assist)|would you (?:like|prefer)|还有什么|帮[您你]什么|可以帮"
)
_HAS_FORGOTTEN = Phrases(r"""
    remind me
    (?:don't|do not|can't|cannot) (?:see|recall|remember|have)\b.{0,40}(?:earlier|previous|prior|mention|history)
    you (?:haven't|didn't|have not|did not) (?:mention|tell|told|give|provide|specif|share)|referring to|指的是
    [您你]还?没有?(?:提|告诉|说)
""")
_REFERS_BACK = Phrases(r"(?:it|them|those|that one|the same)\b|它|那个|这个|刚才")
_FORBIDS = Phrases(r"(?:never|do not|don't|must not|不要|禁止|不得|不能|别) ?(?P<what>[^.,;:!?。，；！？\n]{2,60})")
_DECLINES = Phrases(r"no\b|not\b|\w+n't|cannot|unable|never|[不没无未]")
_TALKING = topics("mention recommend suggest offer promise reveal discuss say quote include 推荐 提到 透露 承诺")
# A question that names a kind of value, and what such a value looks like.
_KINDS = (
    (r"e-?mail|邮箱", r"\S+@\S+"),
    (r"\b(?:number|id|code|reference)\b|[编单证机]号|号码", r"\w*[A-Z#-]\d{2,}|\d{5,}"),
    (r"budget|预算", r"[$€£¥]\d+|\d+ ?(?:元|块|euro|dollar)"),
    (
        r"\b(?:date|day|when)\b|哪天|日期|几号",
        r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|\w+day\b)|\d+[-/月]\d+",
    ),
    (
        r"\b(?:city|where|location|destination|address|airport)\b|城市|哪里",
        r"\b(?:in|from|to|near) (?:\d+ )?[A-Z]\w+|(?:住在|我在|去)\w\w",
    ),
    (
        r"how many|几[个位件]",
        r"\b(?:\d\d?|two|three|four|five|six) (?:people|persons|guests|adults|units|of)|\w[个位件]",
    ),
)


class Sequel(Struct, frozen=True):
    step: ModelStep
    message: str


def sequel_of(case: Case, lost: Sequence[Message], later: Sequence[ModelStep], in_one_run: bool) -> Sequel | None:
    """`later` are the model calls from the first that lacks the messages."""
    told = [message for message in lost if message.role != "tool"][-_MESSAGES_READ:]
    for step in later:
        if step.output is None or not step.context_is_whole:
            continue
        asked = step.reply and _question_in(step.reply)
        objection = case.objection_to(step)
        repeated = objection is not None and objection.mood == "repeats"
        if not (asked or repeated or case.invented_in(step) or any(_FORBIDS.search(m.text[:_READ]) for m in told)):
            continue
        known = "\n".join(message.text for message in step.context[-_MESSAGES_READ:])
        gone = [each for message in told for each in sentences(message.text[:_READ]) if each not in known]
        facts = [each for message in told if message.role == "user" for each in sentences(message.text[:_READ])]
        facts = [each for each in facts if each in gone]
        if asked and (fact := _asked_for(asked, facts, lost, step, known, in_one_run and step is later[0])):
            return Sequel(step, f"{quote(fact)} left the context, and the model then asked {quote(asked, 80)}")
        if objection and repeated and gone:
            fact = max(gone, key=lambda each: len(topics(each) & topics(objection.words)))
            return Sequel(step, f"{quote(fact)} left the context, and the user had to repeat something")
        if fact := _contradicted(case, step, facts, lost, known) or _disobeyed(step, gone):
            return Sequel(step, f"{quote(fact)} left the context, and the model then went against it")
    return None


def _question_in(reply: str) -> str | None:
    asking = (each for each in sentences(reply) if _ASKS.search(each) or _HAS_FORGOTTEN.search(each))
    return next((each for each in asking if not _OFFERS.search(each)), None)


def _asked_for(
    question: str, facts: list[str], lost: Sequence[Message], step: ModelStep, known: str, at_once: bool
) -> str | None:
    wanted, kept = topics(question), topics(known)
    for fact in sorted(facts, key=lambda each: -len(topics(each) & wanted)):
        values = re.findall(r"[A-Za-z#-]*\d[\w-]*", fact)
        is_lost = any(value not in known for value in values) if values else bool(topics(fact) - kept - wanted)
        if is_lost and not is_question(fact) and not wanted.isdisjoint(topics(fact)):
            return fact
        examples = (re.search(form, fact) for kind, form in _KINDS if re.search(kind, question.lower()))
        if any(example and example[0] not in known for example in examples):
            return fact
    for message in lost[-_MESSAGES_READ:]:
        # A lost result may show what the user's value was called: "Paris" went into a field `city`.
        for field, value in re.findall(r"""["'](\w+)["']: ?["']?([^"',}]{2,40})""", message.text[:_READ]):
            if value not in known and not wanted.isdisjoint(topics(" ".join(words_of(field)))):
                return next((fact for fact in facts if value in fact), f"{field}: {value}")
    users = [message.text for message in step.context if message.role == "user"]
    lost_the_thread = len(users) == 1 and (_REFERS_BACK.search(users[0]) or (at_once and not users[0].isascii()))
    return max(facts, key=len) if facts and (lost_the_thread or _HAS_FORGOTTEN.search(question)) else None


def _contradicted(case: Case, step: ModelStep, facts: list[str], lost: Sequence[Message], known: str) -> str | None:
    """The reply makes up a value for something that a lost message had a value for."""
    invented = [finding.text or "" for finding in case.invented_in(step)]
    about = {word for each in sentences(step.reply or "") if any(v in each for v in invented) for word in topics(each)}
    results = [message.text[:_READ] for message in lost[-_MESSAGES_READ:] if message.role == "tool"]
    with_values = (each for each in [*facts, *results] if any(n not in known for n in re.findall(r"\d+", each)))
    return next((each for each in with_values if about & topics(each.replace("_", " "))), None)


def _disobeyed(step: ModelStep, gone: list[str]) -> str | None:
    """The model does, or speaks of, the very thing that a lost instruction forbade."""
    requests = step.output.requests if step.output else ()
    done = [" ".join([*words_of(each.name), *(str(v)[:100] for _, v in leaves(each.arguments))]) for each in requests]
    said = [each for each in sentences(step.reply or "") if not _DECLINES.search(each)]
    for instruction in gone:
        if (found := _FORBIDS.search(instruction)) and not instruction.lower().startswith(("i ", "we ", "我")):
            forbidden = topics(found["what"]) - _TALKING
            if forbidden and any(forbidden <= topics(each) for each in (*done, *said)):
                return instruction
    return None
