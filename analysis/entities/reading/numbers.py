"""Numbers written in digits, with their currency, scale and unit."""

import re

from ....loaders.patterns import lazy
from .entity import Quantity
from .units import MINUTE, UNITS, Unit, unit_named

CURRENCY_CODES = "USD|EUR|GBP|CNY|RMB|JPY|INR|CHF|CAD|AUD|NZD|SGD|HKD|MXN|KRW|RUB|SEK|NOK|DKK|PLN|CZK|BRL"
SCALES = {
    "hundred": 1e2,
    **dict.fromkeys(("k", "K", "thousand", "千"), 1e3),
    **dict.fromkeys(("万", "萬"), 1e4),
    "lakh": 1e5,
    **dict.fromkeys(("M", "mn", "million", "Million", "millions", "Millionen", "millones", "Mio", "百万"), 1e6),
    **dict.fromkeys(("crore", "千万"), 1e7),
    **dict.fromkeys(("亿", "億"), 1e8),
    **dict.fromkeys(("B", "bn", "billion", "Billion", "Milliarden", "milliards", "Mrd"), 1e9),
    **dict.fromkeys(("trillion", "Trillion", "万亿"), 1e12),
}
_MONEY_SCALES = {"m": 1e6, "b": 1e9, "T": 1e12}
_LONGEST = 30  # a longer run of digits is a blob, not a number

_GROUPED = r"[1-9]\d{0,2}(?P<separator>[,.'’ ])\d{3}(?:(?P=separator)\d{3})*(?!\d)|\d\d?(?:,\d\d)+,\d{3}(?!\d)"
NUMBER = (
    rf"(?P<currency>(?:R?\$|[€£¥₹₩₽]|{CURRENCY_CODES}) ?-?)?"
    rf"(?P<digits>(?:(?:{_GROUPED})|\d+)(?:\.\d+|,\d+(?![.,]?\d))?(?:[eE][-+]?\d\d?\b)?|(?<![\w.)\]])\.\d+)"
)
_SUFFIX = lazy(
    r"[ -]?(?:(?:business|working|calendar|US) )?"
    r"(° ?[CF]\b|[%℃℉°€$£¥₹₩₽¢]|(?i:degrees (?:celsius|fahrenheit|[cf]\b))|per cent\b|[a-z]+s per (?:hour|second)\b"
    r"|[A-Za-zÀ-ž]+(?:/[sh]\b)?|[一-鿿][一-鿿/]{0,4})"
)
_HAN_REST = lazy(r"(\d{1,4})([千百万]?)(?![\d.])")
_MINUTES = lazy(r"(?:,? and |,? ?)(\d\d?) ?(?:minutes?\b|mins?\b|m\b|分钟?)")


def quantity(text: str, start: int, value: float, step: float, unit: Unit | None, *, spelled: bool = False) -> Quantity:
    kind = "amount" if unit and unit.dimension == "money" else "number"
    return Quantity(kind, text, start, value, step, unit, None, spelled)


def unit_at(text: str, position: int) -> tuple[Unit | None, int]:
    """The unit that follows a number, and where it ends."""
    match = _SUFFIX().match(text, position)
    return _unit(match) if match else (None, position)


def _unit(match: re.Match[str]) -> tuple[Unit | None, int]:
    word = match[1]
    if word[0] < "一":
        return unit_named(word.replace("° ", "°")), match.end()
    skipped = 1 if word[0] in "多余" else 0
    for length in range(len(word), skipped, -1):
        if unit := UNITS.get(word[skipped:length]):
            return unit, match.start(1) + length
    return None, match.start()


def read_number(match: re.Match[str], *, decimal_comma: bool) -> Quantity | None:
    """`decimal_comma` says that the text may write 1,150 for a little over one."""
    text, digits, start, end = match.string, match["digits"], match.start(), match.end()
    if len(digits) > _LONGEST:
        return None
    value, step, other = (float(digits), 1, None) if digits.isdecimal() else _readings(digits, decimal_comma)
    currency = match["currency"]
    unit = UNITS[currency.rstrip(" -").lower()] if currency else None
    suffix = _SUFFIX().match(text, end)
    if suffix and (scaled := _scale(suffix, is_money=unit is not None)):
        scale, end = scaled
        # Data that is kept in millions holds the bare figure.
        other = other * scale if other else value if step < 1 or value > 10 else None
        value, step = value * scale, step * scale
        if text[end - 1] in "万亿" and (rest := _HAN_REST().match(text, end)):
            step = {"千": 1e3, "百": 1e2, "万": 1e4}.get(rest[2]) or (scale / 10 if len(rest[1]) == 1 else 1)
            value, other, end = value + int(rest[1]) * step, None, rest.end()
        suffix = _SUFFIX().match(text, end)
    if suffix and unit is None:
        unit, unit_end = _unit(suffix)
        if unit and unit.dimension in ("money", "share"):
            end = unit_end
        elif unit and unit.factor == 3600 and (minutes := _MINUTES().match(text, unit_end)):
            value, step, unit, end = value * 60 + int(minutes[1]), 1, MINUTE, minutes.end()
    kind = "amount" if unit and unit.dimension == "money" else "number"
    if kind == "amount" and other and step == 0.001 and (not currency or "€" in currency):
        value, step, other = other, 1, value  # who writes `1.150 €` groups thousands with a point
    if unit is None and len(digits) > 6 and digits.isdecimal():
        kind = "id"
    return Quantity(kind, text[start:end], start, value, step, unit, other)


def _scale(suffix: re.Match[str], *, is_money: bool) -> tuple[float, int] | None:
    word, start = suffix[1], suffix.start(1)
    if word[0] >= "一":
        word = word[:2] if word[:2] in SCALES else "" if word[:2] in UNITS else word[0]
    elif len(word) == 1 and start > suffix.start() and not is_money:
        return None  # 300 K is no 300K
    scale = SCALES.get(word) or (_MONEY_SCALES.get(word) if is_money else None)
    if scale is None:
        return None
    return scale, start + len(word) + (word in ("Mio", "Mrd") and suffix.string.startswith(".", suffix.end()))


def _readings(digits: str, decimal_comma: bool) -> tuple[float, float, float | None]:
    """The value, the worth of its last digit, and its other reading if it has one."""
    mantissa, _, exponent = digits.lower().partition("e")
    power = 10.0 ** int(exponent or 0)
    plain = mantissa.replace(" ", "").replace("'", "").replace("’", "")
    cut = max(plain.rfind("."), plain.rfind(","))
    whole = plain.replace(".", "").replace(",", "")
    if cut < 0 or plain.count(plain[cut]) > 1:
        return float(whole) * power, power, None
    decimals = len(plain) - cut - 1
    fraction, step = float(f"{whole}e-{decimals}") * power, power / 10**decimals
    may_be_grouped = decimals == 3 and 0 < cut <= 3 and len(whole) == len(mantissa) - 1 and whole[0] != "0"
    if not may_be_grouped or exponent:
        return fraction, step, None
    if plain[cut] == ",":
        return float(whole), 1, fraction if decimal_comma else None
    return fraction, step, float(whole)
