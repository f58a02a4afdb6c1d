"""Dates that follow from others: tomorrow, next Friday, or so many days after a date in the data."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import combinations

from ...plurals import counted
from ...wording import Phrases
from ..matching.moments import as_date
from ..reading.entity import Day
from ..reading.moments import bare_days
from ..reading.units import DAY, YEAR, Unit
from ..statement import Statement
from .clocks import may_be_local
from .operands import Known, Pool
from .search import Derivation, Operand, Target, Term, derivation, search

_CHANCE = 0.15
# How far from today each way of speaking reaches, in days.
_FROM_TODAY = {
    Phrases(r"tomorrow|yesterday|to(?:day|night)|last night|heute|morgen|gestern|[今明昨][天晚日]"): 1,
    Phrases(r"day after tomorrow|day before yesterday|übermorgen|[前后]天"): 2,
    Phrases(r"(?:next|last|this|coming|past) week|weekend|[下上本这]个?(?:周|星期)|周末"): 14,
    Phrases(r"(?:next|last|this|past|end of the) month|[下上本这]个?月|月底"): 62,
}
_FROM_ANY_DAY = {
    Phrases(r"(?:next|following|previous) day|day (?:after|before|later|earlier)|第二天|次日|[前后]一天"): 1,
    Phrases(r"(?:following|previous) week|week (?:after|before|later|earlier)"): 7,
}


def day_intervals(unit: Unit, known: Sequence[Known], today: date | None) -> list[Term]:
    if unit.factor < DAY.factor:
        return []
    days = sorted(_operands(known, today.year if today else 2000) + _today(today), key=lambda each: each.value)
    found: list[Term] = []
    for early, late in combinations(days, 2):
        length = DAY.convert(late.value - early.value, unit)
        found.append((length // 1 if unit is YEAR else length, "{} − {}", (late, early)))
        if unit is DAY:
            found.append((length + 1, "{} to {}", (early, late)))
    return found


def ages(unit: Unit, operands: Sequence[Operand], today: date | None) -> list[Term]:
    """The years since each number that may be a year."""
    if unit is not YEAR or today is None:
        return []
    years = [each for each in operands if len(each.text) == 4 and each.text.isdecimal()]
    return [(abs(today.year - each.value), f"{today.year} − {{}}", (each,)) for each in years]


def _operands(known: Sequence[Known], year: int) -> list[Operand]:
    dates = [(as_date(each, year), each.text, source) for each, source in known if isinstance(each, Day)]
    return list({day: Operand(day.toordinal(), text, None, source) for day, text, source in dates if day}.values())


def _today(today: date | None) -> list[Operand]:
    return [Operand(today.toordinal(), f"the day of the run ({today})", None, None)] if today else []


def derive_day(
    day: Day, statement: Statement, known: Sequence[Known], stated: Sequence[Operand], pool: Pool, today: date | None
) -> Derivation | None:
    recorded = [(each, source) for each, source in pool.moments if isinstance(each, Day)]
    year = next((each.year for each, _ in recorded if each.year), today.year if today else 2000)
    whole = as_date(day, year)
    if whole is None:
        is_now = today and day.day is None and (day.year or today.year, day.month) == (today.year, today.month)
        return Derivation(f"the month of the run = {day.text}", ()) if is_now else None
    for other, source in recorded:
        there = as_date(other) if other.zoned else None
        if there and abs((there - whole).days) == 1 and may_be_local(day, statement, pool):
            return Derivation(f"{other.text} in another time zone = {day.text}", (source,))
    now = _today(today) + _operands([each for each in recorded if each[1].place in ("system", "user")], year)[:2]
    said, seen = _operands(known, year)[-12:], _operands(recorded, year)[:12]
    spoken = " ".join([statement.sentence(day).replace(day.text, ""), *pool.questions])
    term = _relative(whole, now, said + seen, spoken)
    if term is None:
        lengths = [*stated, *pool.operands]
        families = (_later(said + now, stated), _later(said + now, lengths), _later(seen, lengths))
        # Counted from a month before, so that the neighbours are the days around it.
        first = whole.toordinal() - 30
        counted = [[(value - first, how, parts) for value, how, parts in family] for family in families]
        term = search(Target(30, 29.9, 30.1, 1), counted, _CHANCE)
    return derivation(term, day.text) if term else None


def _relative(day: date, now: list[Operand], others: list[Operand], spoken: str) -> Term | None:
    reach = max([days for words, days in _FROM_TODAY.items() if words.search(spoken)], default=0)
    if any(each.weekday == day.weekday() for each in bare_days(spoken.title(), 0, len(spoken))):
        reach = max(reach, 14)
    steps = [days for words, days in _FROM_ANY_DAY.items() if words.search(spoken)]
    for base in (*now, *others):
        distance = day.toordinal() - int(base.value)
        if abs(distance) in steps or (base in now and abs(distance) <= reach):
            shift = f" {'−' if distance < 0 else '+'} {counted(abs(distance), 'day')}" if distance else ""
            return day.toordinal(), "{}" + shift, (base,)
    return None


def _later(bases: Sequence[Operand], operands: Sequence[Operand]) -> Iterator[Term]:
    durations = ((each, each.unit) for each in operands if each.unit and each.unit.dimension == "duration")
    lengths = [(each, unit) for each, unit in durations if unit.factor >= DAY.factor][:8]
    for base in bases:
        for length, unit in lengths:
            days = round(unit.convert(length.value, DAY))
            yield base.value + days, f"{{}} + {{}} {unit.symbol}s", (base, length)
            yield base.value - days, f"{{}} − {{}} {unit.symbol}s", (base, length)
            if unit is DAY and 0 < days <= 60:
                yield _after_working_days(int(base.value), days), "{} + {} working days", (base, length)
        for first, second in combinations([length for length, unit in lengths[:3] if unit is DAY], 2):
            yield base.value + first.value + second.value, "{} + {} + {} days", (base, first, second)


def _after_working_days(ordinal: int, count: int) -> int:
    while count:
        ordinal += 1
        count -= (ordinal - 1) % 7 < 5
    return ordinal
