"""How the user took a reply: said that it was wrong, corrected it, doubted it, or gave up on it."""

import re
from typing import Literal

from msgspec import Struct

from ..loaders.runs import Run
from ..loaders.steps import ModelStep, UserStep
from .conversation import Conversation
from .wording import Phrases, is_question, sentences, stem, topics

type Mood = Literal["wrong", "repeats", "corrects", "gives_up", "wants_person", "doubts", "rephrases"]

_OPENING = 400  # characters; an objection comes first, and what follows is often pasted
_TYPED_AGAIN = 60  # a longer opening that repeats to the letter is a harness's template
_LONE_NO = re.compile(r"^(no|nope)[.!]+\s+", re.IGNORECASE)  # it belongs to the sentence after it
_ADVERB = r"(?:(?:still|just|all|so|also|simply|totally|completely|clearly|definitely|plain|actually|again) )*"
_WRONG = r"(?:wrong|incorrect|inaccurate|false|untrue|outdated|nonsense|made up|(?:way )?off(?: by|[.,!]|$))"
_RIGHT = r"(?:quite |even )?(?:right(?! now| away)|correct|true|accurate)\b"
_IS_WRONG = (
    rf"(?:(?:'s|'re| is| are| was| were| looks?| seems?) {_ADVERB}(?:{_WRONG}|not {_RIGHT})"
    rf"| (?:isn't|aren't|wasn't|(?:can't|cannot) be|(?:doesn't|does not|don't) (?:look|seem|sound)) {_RIGHT}"
    r"| (?:doesn't|does not|don't|do not) (?:add up|match))"
)
_SAYS_WRONG = Phrases(rf"""
    (?:that|this|it|these|those|you|your(?: [\w$.,-]+){{1,3}}){_IS_WRONG}
    ^(?:(?:no|nope|hmm+|sorry|but)\W+)?(?:still )?(?:wrong|incorrect|not (?:right|correct|true))(?: again| answer)? ?
        ... (?:[.,!:;—-]|$)
    you(?:'ve| have|'re| are)? (?:just )?
        ... (?:made (?:a mistake|an error|(?:that|this|it) up)|mistaken|miscalculated|misread)
    you(?:'ve| have|'re| are)? (?:just )?
        ... (?:misunderstood|hallucinat|lying|lied|messed|mixed (?:\w+ )?up|making (?:\w+ )?up)
    you(?:'ve| have)? (?:got|have|gave|given|quoted|told|sent|used|booked|picked|\w+ed)\b[^.?!]{{0,30}}\b
        ... (?:wrong|incorrect)
    (?:that|this)(?:'s not| is not| isn't) (?:it\b|the (?:right|correct) )|i (?:don't|do not) think (?:that|this|it)
        ... (?:'s| is) {_RIGHT}
    that(?:'s| is| was) (?:a mistake|an error)|(?:mistake|error) in (?:your|that|the) (?:answer|reply|total|calc|math)
    ^(?:no|nope)\W+(?:it's|it is|it should be|that's) [^.?!]{{1,30}}, not\b
    (?:跟|和|与)我.{{0,8}}(?:不一样|不一致|不符|对不上)
    (?:that|this|it)(?:'s| is) (?:the|a) wrong|(?:not|isn't) what i (?:asked|said|wanted|meant|requested)
    (?:你|您)(?:又|都|好像)?(?:说|算|搞|弄|写|记|看|查|理解|回答|答)?(?:错了|得不对|的不对|的是错)
    (?:^|[，,。！ ])(?:这|那|这个|这样|完全|根本|还是|明显|肯定|好像|都|又)*(?:不对(?![外比称应接])|不正确|错了|是错的)
    (?:^|[，,。！ ])(?:算|搞|弄|说|答)错了|胡说|瞎编|乱编|乱说|答非所问|不是我(?:要|问|想要|说)的
""")
# "The size is wrong" may be about a parcel. It is about the reply if the reply gave that thing.
_FAULTS_SOMETHING = Phrases(rf"""
    (?:the|that|this|those|these) (?:[\w$.,-]+ ){{0,2}}?(?P<thing>\w+)
        ... (?: (?:you|for|of|on|in)(?: [\w$.,-]+){{1,3}})?{_IS_WRONG}
    (?P<chinese>[\u4e00-\u9fff]{{2}})(?:好像|明显|肯定|完全|也|都|是)?
        ... (?:不对(?![外比称应接])|不正确|错的|有误|对不上|[算搞弄报]?错了|不准)
""")
_ANSWER_WORDS = topics(
    "answer reply response result total sum figure number calculation math amount information "
    "答案 回答 结果 计算 数字 数据 信息 总价 金额"
)
_NOT_MEANT = Phrases(r"""
    if\b|whether|in case|unless|maybe|my (?:mistake|bad|fault)|i (?:was|am|got it) wrong|如果|是不是|对不对|是否
    我.{0,3}错
""")
_MOODS: tuple[tuple[Mood, Phrases], ...] = (
    ("repeats", Phrases(r"""
        i(?:'ve| have)? (?:already|just) (?:told|said|gave|given|mentioned|provided|answered)|i told you
        as i (?:said|told)
        i (?:said|asked (?:you )?(?:for|to|not))\b|you (?:forgot|ignored|keep asking)
        我(?:已经|刚才|刚刚|之前|不是|都)+(?:说|告诉|给|讲)
    """)),
    ("gives_up", Phrases(r"""
        forget it|never ?mind[.,!]|i give up|useless|waste of (?:my )?time|(?:not|isn't|aren't) (?:helping|helpful)
        i'll (?:just )?do it myself|算了|没用|不问了|浪费时间
    """)),
    ("wants_person", Phrases(r"""
        (?:speak|talk|transfer|connect|put|get|give|want|need)\w*\b[^.?!]{0,30}\b
            ... (?:a human|(?:real|live|actual) (?:person|agent|human))
        (?:speak|talk)\w* (?:to|with) (?:a |an |your )?(?:person|someone|agent|representative|manager|supervisor)
        转人工|人工客服|找人工|要真人|找个人
    """)),
    ("corrects", Phrases(r"""
        i meant|^no\W+(?:that's not|it's|it should|not th|i (?:want|need)ed)
        (?:that|it) (?:still )?(?:didn't|doesn't) work
        (?:not|isn't) what (?:the|my|our)\b|(?:my|our) \w+(?: \w+)? (?:says|shows) (?:another|a different|other|\W?\d)
        (?:官网|网站|单子|页面)上?(?:不是|写的|显示)
        still (?:not working|broken|fail)|我是说|我的意思是|我说的是|我问的是|^不是[，,]
    """)),
    ("doubts", Phrases(r"""
        (?:look|check|verify|try)\b[^.?!]{0,20} again|re-?check|double.check|再(?:查|看|核|确认)|重新(?:查|核|算|确认)
        are you (?:sure|certain)|(?:how|where) did you (?:get|come up|arrive|calculate)
        where does (?:that|this)\b.{0,20} come from
        is (?:that|this) (?:really )?(?:right|correct)|must be (?:a|some) mistake|你确定|确定吗|真的吗|怎么(?:算|得)出
        哪来的|对不对
    """)),
)  # fmt: skip


class Reaction(Struct, frozen=True, kw_only=True):
    """The reply or the user's message may be in another turn, and is then None."""

    mood: Mood
    words: str
    reply: ModelStep | None
    user: UserStep | None
    other_run: str | None = None

    @property
    def objects(self) -> bool:
        return self.mood != "doubts"


def reactions_to(run: Run, conversation: Conversation) -> list[Reaction]:
    """The user's reactions in this run, and the one with which the next turn opens."""
    reactions: list[Reaction] = []
    asked, answered, other_run = _exchange_before(run, conversation)
    reply: ModelStep | None = None
    for step in run.steps:
        if isinstance(step, ModelStep) and step.reply:
            reply, answered, other_run = step, step.reply, None
        elif isinstance(step, UserStep):
            if answered and (found := _mood_of(step.text, asked, answered)):
                reactions.append(Reaction(mood=found[0], words=found[1], reply=reply, user=step, other_run=other_run))
            asked, answered = step.text, ""
    following = conversation.later[0] if conversation.later else None
    opening = following.user_steps[0].text if following and following.user_steps else ""
    if following and reply and answered and (found := _mood_of(opening, asked, answered)):
        reactions.append(Reaction(mood=found[0], words=found[1], reply=reply, user=None, other_run=following.id))
    return reactions


def _exchange_before(run: Run, conversation: Conversation) -> tuple[str, str, str | None]:
    """The last question and answer before this run, and the run that they were in, if it is loaded."""
    if conversation.earlier and (previous := conversation.earlier[-1]).answer:
        return previous.prompt or "", previous.answer, previous.id
    asked = answered = ""
    for message in run.model_steps[0].context[-40:] if run.model_steps else ():
        if run.user_steps and message.role == "user" and answered and message.text == run.user_steps[0].text:
            return asked, answered, None
        if message.role == "user":
            asked, answered = message.text, ""
        elif message.role == "assistant" and not message.requests:
            answered = message.text
    return "", "", None


def _mood_of(message: str, asked: str, answered: str) -> tuple[Mood, str] | None:
    """The mood, and the sentence that shows it."""
    said = sentences(_LONE_NO.sub(r"\1, ", message[:_OPENING]))
    for sentence in said:
        if _finds_fault(sentence, answered) and not _NOT_MEANT.search(sentence):
            return "doubts" if is_question(sentence) else "wrong", sentence
    for mood, phrases in _MOODS:
        if sentence := next((each for each in said if phrases.search(each)), None):
            return mood, sentence
    return ("rephrases", said[0]) if said and _asks_again(message[:_OPENING], asked[:_OPENING], answered) else None


def _finds_fault(sentence: str, answered: str) -> bool:
    if _SAYS_WRONG.search(sentence):
        return True
    found = _FAULTS_SOMETHING.search(sentence)
    if not found:
        return False
    thing = found["chinese"] or stem(found["thing"])
    # An answer to "what is wrong with it?" describes the thing, however the reply named it.
    asked_about = any(thing in topics(each) for each in sentences(answered) if is_question(each))
    return not asked_about and (thing in _ANSWER_WORDS or thing in topics(answered) or "you" in found[0].split())


def _asks_again(message: str, asked: str, answered: str) -> bool:
    if len(message) > _TYPED_AGAIN and message[:_TYPED_AGAIN] == asked[:_TYPED_AGAIN]:
        return False
    now, before = topics(message), topics(asked)
    if len(now) < 3 or 3 * len(now & before) < 2 * len(now | before) or is_question(answered.rstrip()):
        return False
    return [char for char in message if char.isdigit()] == [char for char in asked if char.isdigit()]
