"""Dates and times of day."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from ....loaders.patterns import lazy
from .entity import Clock, Day, Quantity
from .numbers import unit_at
from .numerals import HAN_DIGIT, chinese_integer
from .units import MINUTE

_MONTH_NAMES = (
    "january jan januar janvier enero gennaio januari janeiro",
    "february feb februar février febrero febbraio februari fevereiro",
    "march mar märz mars marzo maart março",
    "april apr avril abril aprile",
    "may mai mayo maggio mei maio",
    "june jun juni juin junio giugno junho",
    "july jul juli juillet julio luglio julho",
    "august aug août agosto augustus",
    "september sep sept septembre septiembre settembre setembro",
    "october oct oktober okt octobre octubre ottobre outubro",
    "november nov novembre noviembre novembro",
    "december dec dezember dez décembre diciembre dicembre dezembro",
)
_WEEKDAY_NAMES = (
    "monday mon 一",
    "tuesday tue tues 二",
    "wednesday wed 三",
    "thursday thu thurs 四",
    "friday fri 五",
    "saturday sat 六",
    "sunday sun 日 天",
)
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
WEEKDAYS = {name: number for number, names in enumerate(_WEEKDAY_NAMES) for name in names.split()}

# Hours east of UTC. People write EST in summer too, and CST and IST each name several zones.
_ZONES: dict[str, tuple[float, ...]] = {
    **dict.fromkeys(("z", "utc", "gmt"), (0,)),
    **dict.fromkeys(("et", "est", "edt", "eastern"), (-5, -4)),
    **dict.fromkeys(("ct", "cdt", "central"), (-6, -5)),
    **dict.fromkeys(("mt", "mst", "mdt"), (-7, -6)),
    **dict.fromkeys(("pt", "pst", "pdt", "pacific"), (-8, -7)),
    **dict.fromkeys(("cet", "cest", "mez", "mesz"), (1, 2)),
    **dict.fromkeys(("eet", "eest"), (2, 3)),
    **dict.fromkeys(("aest", "aedt"), (10, 11)),
    **dict.fromkeys(("sgt", "hkt"), (8,)),
    **dict.fromkeys(("jst", "kst"), (9,)),
    "bst": (1,),
    "cst": (-6, -5, 8),
    "ist": (5.5, 1, 2),
}

_YEAR = r"(?:1[5-9]|2[01])\d\d(?![\d]|[.,]\d)"
_NUMERIC_DATE = lazy(
    r"(?<![\d.])(?:(?P<year>[12]\d{3})(?P<a>[-/.])(?P<month>\d\d?)(?P=a)(?P<day>\d\d?)"
    r"|(?P<first>\d\d?)(?P<b>[-/.])(?P<second>\d\d?)(?P=b)(?P<last>[12]\d{3}|(?<=/)\d\d|(?<=\d\d\.\d\d\.)\d\d)"
    r"|(?<![\w-])(?P<month_year>(?:19|20)\d\d)-(?P<only_month>0[1-9]|1[0-2])(?![-\w]))(?!\d|\.\d)"
)
BEFORE_A_GERMAN_DATE = ("am", "bis", "vom", "zum", "ab", "den")
_DATE_WITHOUT_YEAR = lazy(rf"(?i)\b(?:{'|'.join(BEFORE_A_GERMAN_DATE)}) ((3[01]|[012]?\d)\.(1[0-2]|0?[1-9])\.)(?!\d)")
_MONTH = rf"(?:{'|'.join(sorted(MONTHS, key=len, reverse=True))})\b(?! (?:be|have|not|also)\b)"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?![\d%°]|[.,:]\d\d?\b)"
_ORDINAL = r"(?:st|nd|rd|th|er)?\b"
_AND = r"(?: ?[-–] ?|,? (?:and|to|or|through|&|bis) )"
_NAMED_DATE = lazy(
    r"(?<![a-z\d])(?:(?P<weekday>(?:mon|tues?|wed|thu(?:rs)?|fri|sat|sun)(?:day|nesday|urday)?)\.?,? \(?(?:the )?)?"
    rf"(?:(?P<year_first>{_YEAR})(?:, |-| )(?={_MONTH}(?!(?: {_DAY}{_ORDINAL})?,? {_YEAR})))?"
    rf"(?:(?P<month>{_MONTH})\.?[- ](?:the )?(?P<day>{_DAY}){_ORDINAL}(?:{_AND}(?P<day2>{_DAY}){_ORDINAL})?"
    rf"|(?<![.,:$€£])(?:(?P<day3>{_DAY}){_ORDINAL}\.?{_AND})?(?P<day4>{_DAY}){_ORDINAL}\.?[- ](?:of |de )?"
    rf"(?P<month2>{_MONTH})(?! {_DAY}{_ORDINAL}(?!:))"
    rf"|(?P<month3>{_MONTH})(?(year_first)|(?=\.?,? (?:of |de )?{_YEAR})))"
    rf"(?:\.?,?[- ](?:of |de )?(?P<year>{_YEAR}))?"
)
_HAN = r"(?:\d\d?|[一二两三四五六七八九十]{1,3})"
_CHINESE_DATE = lazy(
    rf"(?:(?P<year>\d{{4}}|{HAN_DIGIT}{{4}}) ?年 ?)?(?<!\d)(?P<month>{_HAN}) ?月(?: ?(?P<day>{_HAN}) ?[日号])?"
    rf"(?:[-–~至到和、](?P<day2>{_HAN})[日号])?(?:[（(，, ]?(?:星期|周)(?P<weekday>[一二三四五六日天])[）)]?)?"
)
_HALF = r" ?(?P<half>[ap])\.?m\b"
_CLOCK = lazy(
    r"(?:(?P<part>凌晨|早上|早晨|上午|中午|下午|傍晚|晚上|今晚|明晚|明早) ?)?(?<![\d.$€£])(?<!\d:)"
    rf"(?:(?P<hour>[01]?\d|2[0-4])(?:(?::|h(?=\d\d\b(?! ?m))|\.(?=\d\d ?(?:uhr|[ap]\.?m\b)))(?P<minute>[0-5]\d)"
    r"(?::[0-5]\d(?:[.,]\d+)?)?(?!:?\d)|(?= ?(?:[ap]\.?m\b|uhr\b|o['’]clock)))"
    rf"(?:{_HALF})?(?:(?: uhr)? ?\(?(?P<zone>{'|'.join(_ZONES)})\b)?"
    r"(?P<offset>(?:(?<=utc)|(?<=gmt))[-+]\d\d?(?::?\d\d)?"
    r"|(?:(?<=:\d\d:\d\d)|(?<=\.\d{3})|(?<=\.\d{6})|(?<=t\d\d:\d\d))"
    r" ?[-+][01]\d:?[03][05](?![:\d]))?"
    rf"|(?P<han_hour>{_HAN}) ?[点时]"
    r"(?:(?P<han_minute>半|[0-5]?\d(?!\d)|[零一二三四五六七八九十]{1,3}(?=分))分?|[钟整])?"
    r"|\b(?P<word>noon|midnight)\b)"
)
_BARE_DAY = lazy(
    r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|(?<=周|期)[一二三四五六日天]"
    rf"|(?<= )(?:{'|'.join(names.split()[0].title() for names in _MONTH_NAMES)})\b"
)
_ISO_DURATION = lazy(r"P(?:(\d{1,4})D)?(?:T(?:(\d{1,4})H)?(?:(\d{1,4})M)?(?:(\d{1,6})S)?)?")


def numeric_dates(text: str) -> Iterator[Day]:
    for match in _NUMERIC_DATE().finditer(text):
        either_order = False
        if match["year"]:
            year, month, day = int(match["year"]), int(match["month"]), int(match["day"])
        elif match["last"]:
            year, month, day = int(match["last"]), int(match["second"]), int(match["first"])
            year += 0 if year > 99 else 2000 if year < 70 else 1900
            either_order = month <= 12 and day <= 12 and match["b"] != "."
            if month > 12:
                month, day = day, month
        else:
            year, month, day = int(match["month_year"]), int(match["only_month"]), None
        if 1 <= month <= 12 and (day is None or 1 <= day <= 31):
            zoned = text.startswith("T", match.end())
            yield Day("date", match[0], match.start(), year, month, day, None, either_order, zoned)


def german_short_dates(text: str) -> Iterator[Day]:
    """Only the word before it tells `19.05.` from a decimal at the end of a sentence."""
    for match in _DATE_WITHOUT_YEAR().finditer(text):
        yield Day("date", match[1], match.start(1), None, int(match[3]), int(match[2]))


def named_dates(text: str, lowered: str) -> Iterator[Day]:
    for match in _NAMED_DATE().finditer(lowered):
        month = MONTHS[match["month"] or match["month2"] or match["month3"]]
        year = int(match["year"] or match["year_first"] or 0) or None
        days = [name for name in ("day", "day2", "day3", "day4") if match[name]]
        end = match.end()
        if match["day2"] and not year and (unit_at(text, end)[0] or int(match["day2"]) <= int(match["day"])):
            # In "May 19 and 2 nights" the second number is no day.
            end = match.end("day") + 2 * lowered[match.end("day")].isalpha()
            days.pop()
        yield from _days(text, match, end, days, year, month)


def chinese_dates(text: str) -> Iterator[Day]:
    for match in _CHINESE_DATE().finditer(text):
        month = chinese_integer(match["month"])
        if 1 <= month <= 12:
            year = chinese_integer(match["year"]) if match["year"] else None
            yield from _days(text, match, match.end(), [name for name in ("day", "day2") if match[name]], year, month)


def _days(text: str, match: re.Match[str], end: int, days: list[str], year: int | None, month: int) -> Iterator[Day]:
    """One date, or the two of a range such as `May 19–21`."""
    start = match.start()
    weekday = WEEKDAYS.get(match["weekday"])
    if len(days) == 2:
        first_end = match.end(days[0]) + 2 * match.string.startswith(("st", "nd", "rd", "th"), match.end(days[0]))
        yield Day("date", text[start:first_end], start, year, month, chinese_integer(match[days[0]]))
        start, weekday = match.start(days[1]), None
    yield Day("date", text[start:end], start, year, month, chinese_integer(match[days[-1]]) if days else None, weekday)


def bare_days(text: str, start: int, end: int) -> Iterator[Day]:
    """A weekday or a month alone is no claim, but it says which record a value is about."""
    for match in _BARE_DAY().finditer(text, start, end):
        name = match[0].lower()
        yield Day("date", match[0], match.start(), None, MONTHS.get(name), None, WEEKDAYS.get(name))


def clocks(text: str, lowered: str) -> Iterator[Clock]:
    for match in _CLOCK().finditer(lowered):
        written, part, half = text[match.start() : match.end()], match["part"], match["half"]
        if match["word"]:
            yield Clock("time", written, match.start(), 720 if match["word"] == "noon" else 0)
            continue
        digits, minutes = match["hour"] or match["han_hour"], match["minute"] or match["han_minute"] or "0"
        if not (part or digits.isdecimal() or written[-1] in "半分钟整"):
            continue  # 一点 is "a little"
        hour, minute = chinese_integer(digits), 30 if minutes == "半" else chinese_integer(minutes)
        if half == "p" or (part and ("晚" in part or part == "下午" or (part == "中午" and hour < 3))):
            hour = hour % 12 + 12 if hour < 12 or half else hour
        elif half:
            hour %= 12
        either_half = not (half or part) and hour <= 12 and not digits.startswith("0")
        if hour <= 24 and minute < 60:
            yield Clock("time", written, match.start(), (hour * 60 + minute) % 1440, either_half, _offsets(match))


def _offsets(match: re.Match[str]) -> tuple[int, ...]:
    if offset := match["offset"]:
        sign, digits = -1 if "-" in offset else 1, offset.strip(" +-").replace(":", "")
        hours, minutes = (digits[:-2], digits[-2:]) if len(digits) > 2 else (digits, "0")
        return (sign * (int(hours) * 60 + int(minutes)),)
    return tuple(int(hours * 60) for hours in _ZONES.get(match["zone"], ()))


def hidden_moments(text: str, start: int, value: float) -> Iterator[Day | Clock]:
    """What a bare number in data may stand for: 20240519, or an epoch time in seconds or a finer unit."""
    if 19_000_101 <= value <= 21_001_231:
        year, month, day = int(value // 10_000), int(value // 100 % 100), int(value % 100)
        if 1 <= month <= 12 and 1 <= day <= 31:
            yield Day("date", text, start, year, month, day)
    for per_second in (1, 1e3, 1e6, 1e9):
        if 9e8 <= value / per_second < 2.5e9:
            moment = datetime.fromtimestamp(value / per_second, UTC)
            yield Day("date", text, start, moment.year, moment.month, moment.day, zoned=True)
            yield Clock("time", text, start, moment.hour * 60 + moment.minute, offsets=(0,))


def iso_duration(text: str) -> list[Quantity]:
    """`PT2H30M`, in minutes."""
    match = _ISO_DURATION().fullmatch(text) if text.startswith("P") else None
    if match is None or match.lastindex is None:
        return []
    minutes = sum(int(count or 0) * size for count, size in zip(match.groups(), (1440, 60, 1, 1 / 60), strict=True))
    return [Quantity("number", text, 0, minutes, 1, MINUTE)]
