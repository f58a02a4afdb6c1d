"""Whether two values are one value in two forms, as a tool and a spreadsheet might each write it."""

import math
import re
import unicodedata
from datetime import UTC, date, datetime, timedelta

from ..loaders.values import Json, as_dict

_YES = ("true", "yes", "y", "1", "是", "wahr", "ja", "vrai", "oui", "verdadero", "sí")
_NO = ("false", "no", "n", "0", "否", "falsch", "nein", "faux", "non", "falso")
_QUANTITY = re.compile(
    r"(?P<open>\()?(?P<sign>[-+−])?(?:[a-z]{0,3}[$€£¥₹] ?|(?:usd|eur|gbp|cny|rmb|jpy|chf) ?)?(?P<inner_sign>-)?"
    r"(?P<digits>\d[\d.,' ]*?|[.,]\d+)(?P<exponent>e[-+]?\d{1,3})?(?P<late_sign>-)?"
    r" ?(?P<unit>[%$€£¥₹]|°?[^\W\d_]{1,8})?\)?"
)
_GROUPED = {
    ".": re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[,' ]\d{2,3})*[,' ]\d{3})?(?:\.\d*)?"),
    ",": re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[.' ]\d{3})+)?(?:,\d+)?"),
}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = re.compile(rf"({'|'.join(_MONTHS)})[a-z]*\.?")
_DATE = re.compile(r"(\d{1,4})(?:st|nd|rd|th)?[-/., 年]+(\d{1,2})(?:st|nd|rd|th)?[-/., 月]+(\d{1,4})日?")
_TIME = re.compile(r"[t ,]*(\d\d?):(\d\d)(?::\d\d(?:\.\d+)?)? ?(am|pm)? ?(z|utc|[-+]\d\d:?\d\d)?$")
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def are_equal(one: Json, other: Json) -> bool:
    """Where a form is ambiguous (`1.234`, `01/02/2027`), either reading will do, since a false alarm costs more."""
    if one == other and isinstance(one, bool) == isinstance(other, bool):
        return True
    if isinstance(one, list) or isinstance(other, list):
        return _same_members(_as_list(one), _as_list(other))
    if isinstance(one, dict) or isinstance(other, dict):
        shared = [key for key in one if key in other] if isinstance(one, dict) and isinstance(other, dict) else []
        return all(are_equal(as_dict(one)[key], as_dict(other)[key]) for key in shared)
    first, second = folded(one), folded(other)
    if first == second or any(first in words and second in words for words in (_YES, _NO)):
        return True
    return _same_quantity(one, other) or _same_moment(first, second) or _same_digits(first, second)


def folded(value: Json) -> str:
    """The value as text, without what case, spacing, width and typographic quotes add."""
    text = str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate({0x2019: "'", 0x201C: '"', 0x201D: '"', 0x2013: "-"})
    return " ".join(text.casefold().replace("_", " ").split())


def _as_list(value: Json) -> list[Json]:
    if isinstance(value, str):
        return [part for part in re.split(r"\s*[,;|、]\s*", value) if part]
    return value if isinstance(value, list) else [value]


def _same_members(ones: list[Json], others: list[Json]) -> bool:
    if len(ones) != len(others):
        return False
    if all(map(are_equal, ones, others, strict=True)):
        return True
    return all(map(are_equal, sorted(ones, key=folded), sorted(others, key=folded), strict=True))


def _same_quantity(one: Json, other: Json) -> bool:
    (ones, unit), (others, other_unit) = _readings(one), _readings(other)
    if unit.isalpha() and other_unit.isalpha() and unit.rstrip("s") != other_unit.rstrip("s"):
        return False
    return any(math.isclose(a, b, rel_tol=1e-13, abs_tol=1e-9) for a in ones for b in others)


def _readings(value: Json) -> tuple[list[float], str]:
    """The numbers that it may stand for, and its unit."""
    if isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**12):
        return [float(value)], ""
    found = _QUANTITY.fullmatch(folded(value)) if isinstance(value, str) and len(value) < 40 else None
    if not found or sum(map(str.isdigit, re.split("[.,]", found["digits"])[0])) > 12:
        return [], ""
    sign = -1 if found["open"] or found["inner_sign"] or found["late_sign"] or found["sign"] in ("-", "−") else 1
    numbers = [
        sign * float(re.sub(rf"[^\d{point}]", "", found["digits"]).replace(",", ".") + (found["exponent"] or ""))
        for point, pattern in _GROUPED.items()
        if pattern.fullmatch(found["digits"])
    ]
    unit = found["unit"] or ""
    return numbers + [number / 100 for number in numbers if unit == "%"], unit


def _same_digits(one: str, other: str) -> bool:
    """Phone and account numbers, which are grouped in many ways, and which spreadsheets strip of leading zeros."""
    digits = [re.sub(r"[-+() ]", "", text).lstrip("0") for text in (one, other)]
    return digits[0] == digits[1] and digits[0].isdigit() and len(digits[0]) > 6 and "-" not in (one[0], other[0])


def _same_moment(one: str, other: str) -> bool:
    (days, clock), (other_days, other_clock) = _moments(one), _moments(other)
    if clock is None or other_clock is None:
        return not days.isdisjoint(other_days)
    if clock == other_clock and (days & other_days or not (days or other_days)):
        return True
    try:
        return datetime.fromisoformat(one.upper()).astimezone(UTC) == datetime.fromisoformat(other.upper())
    except ValueError, OverflowError:
        return False


def _moments(text: str) -> tuple[set[date], int | None]:
    """The days that the text may name, and its time of day in minutes."""
    clock = None
    if len(text) < 50 and (time := _TIME.search(text)):
        hour = int(time[1]) % 12 + 12 * (time[3] == "pm") if time[3] else int(time[1])
        text, clock = text[: time.start()], 60 * hour + int(time[2])
    if text.isdecimal() and len(text) == 5:
        return {_SPREADSHEET_EPOCH + timedelta(int(text))}, clock
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text[:50])
    named = _MONTH.search(text)
    found = _DATE.fullmatch(_MONTH.sub(lambda month: str(_MONTHS.index(month[1]) + 1), text))
    if not found:
        return set(), clock if not text else None
    a, b, c = map(int, found.groups())
    year = c + 2000 if c < 70 else c + 1900 if c < 100 else c
    orders = [(year, a, b), (year, b, a)]
    if a > 31:
        orders = [(a, b, c)]
    elif named:
        orders = [orders[named.start() > 0]]
    return {day for order in orders if (day := _day(*order))}, clock


def _day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
