"""Numbers written as words, in English and Chinese."""

from collections.abc import Iterator

from ....loaders.patterns import lazy
from .entity import Quantity
from .numbers import quantity, unit_at
from .units import PERCENT

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ADDS = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 20 + 10 * place for place, word in enumerate(_TENS.split())
}
_MULTIPLIES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
NUMBER_WORDS = frozenset(_ADDS) | {"dozen", "hundred", "thousand"}

_ONES = "|".join(_SMALL.split()[1:10])
_BELOW_HUNDRED = rf"(?:(?:{_TENS.replace(' ', '|')})(?:[- ](?:{_ONES}))?|{_SMALL.replace(' ', '|')})\b"
_SCALE = rf"(?:{'|'.join(_MULTIPLIES)})\b"
_ENGLISH = lazy(rf"\b(?:{_BELOW_HUNDRED}|a(?= {_SCALE}))(?: {_SCALE}(?:(?: and)? {_BELOW_HUNDRED})?)*")

_DIGITS = {char: value for value, char in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2}
_PLACES = {"十": 10, "百": 100, "千": 1000}
_GROUPS = {"万": 10**4, "亿": 10**8}
HAN_DIGIT = "[零〇一二两三四五六七八九]"
_HAN_NUMBER = (
    r"[一二两三四五六七八九十](?:[零一二两三四五六七八九十万亿]|百(?![分帕])|千(?![克米瓦卡帕]))*+"
    rf"(?:点{HAN_DIGIT}+[万亿]?)?"
)
_CHINESE = lazy(rf"(?<![第周期拜几])(百分之)?({_HAN_NUMBER})")
_MEASURE_WORDS = frozenset("个件台张位名次条只本份套间家笔辆箱瓶盒人项种款单页批座架部篇股倍")


def english_numbers(text: str, lowered: str) -> Iterator[Quantity]:
    for match in _ENGLISH().finditer(lowered):
        total = group = 0
        for word in match[0].replace("-", " ").split():
            scale = _MULTIPLIES.get(word, 1)
            group = (group or 1) * scale if scale > 1 else group + _ADDS.get(word, 0)
            if scale >= 1000:
                total, group = total + group, 0
        last_scale = _MULTIPLIES.get(match[0].rpartition(" ")[2], 1)
        step = last_scale if last_scale >= 1000 else 1
        unit, _ = unit_at(text, match.end())
        yield quantity(text[match.start() : match.end()], match.start(), total + group, step, unit, spelled=True)


def chinese_numbers(text: str) -> Iterator[Quantity]:
    """Numerals are also parts of ordinary words, so one counts only before a unit or a measure word."""
    for match in _CHINESE().finditer(text):
        unit = PERCENT if match[1] else unit_at(text, match.end())[0]
        numeral = match[2]
        is_rough = len(numeral) > 1 and numeral[0] in _DIGITS and numeral[1] in _DIGITS  # 两三个: two or three
        if not is_rough and (unit or text[match.end() : match.end() + 1] in _MEASURE_WORDS or len(numeral) > 2):
            whole, _, decimals = numeral.partition("点")
            value, step = chinese_integer(whole), _GROUPS.get(whole[-1], 1)
            if decimals:
                digits = decimals.rstrip("万亿")
                step = _GROUPS.get(decimals[-1], 1) / 10 ** len(digits)
                value = (value * 10 ** len(digits) + chinese_integer(digits)) * step
            yield quantity(match[0], match.start(), value, step, unit, spelled=True)


def chinese_integer(numeral: str) -> int:
    """Reads 三百零五, the short form 一万六, digit by digit as in 二〇二四, and Arabic digits."""
    if numeral.isdecimal():
        return int(numeral)
    total = group = digit = 0
    place = 1  # the worth of a last digit that has no place word
    for char in numeral[:40]:
        if char in _PLACES:
            group, digit, place = group + (digit or 1) * _PLACES[char], 0, _PLACES[char] // 10
        elif char in _GROUPS:
            scale = _GROUPS[char]
            total = (total + group + digit) * scale if total < scale else total + (group + digit) * scale
            group, digit, place = 0, 0, scale // 10
        else:
            digit = digit * 10 + _DIGITS[char]
            place = place if digit else 1
    return total + group + digit * place
