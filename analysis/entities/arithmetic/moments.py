"""Dates and times that follow from others: so many days later, or in another time zone."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import combinations

from ...wording import Phrases
from ..claims import Mention
from ..evidence.passages import Fact
from ..matching import as_date
from ..reading.entity import Clock, Day, Entity
from ..reading.units import DAY, MINUTE, YEAR, Unit
from ..statement import Statement
from .operands import Pool
from .search import Derivation, Operand, Target, Term, derivation, search

Known = Sequence[tuple[Entity, Mention | None]]  # dates and times with their sources

_CHANCE = 0.15
_MINUTES_A_DAY = 1440
_RELATIVE = Phrases(
    r"""
    to(?:day|night|morrow)|yesterday|(?:next|last|this|coming|past) (?:\w+ )?(?:week|month|day)|(?:mon|tues|wednes|thurs|fri|satur|sun)day
    heute|morgen|gestern|[今明昨后前][天晚日]|[下上本这]个?(?:周|星期|月)|周[一二三四五六日末]
    """
)
_LOCAL = Phrases(
    r"""
    local|your time\b|time ?zone|tz\b|ortszeit|时区|当地|北京时间|(?:america|europe|asia|australia|africa|pacific)/
    (?:utc|gmt)[-+]\d|(?:[ecmp][sd]t|ces?t|bst|jst)\b
    """
)
_CITY_TIME = Phrases(r"\w+ time\b|时间")


def intervals(unit: Unit, known: Known, today: date | None) -> list[Term]:
    """The times between the given moments, in the unit."""
    year = today.year if today else 2000
    days = _day_operands(known, year)[-6:]
    clocks = [Operand(each.minutes, each.text, None, source) for each, source in known if isinstance(each, Clock)][-6:]
    found: list[Term] = []
    if unit.factor >= DAY.factor:
        days += [Operand(today.toordinal(), today.isoformat(), None, None)] if today else []
        for early, late in combinations(sorted(days, key=lambda each: each.value), 2):
            length = DAY.convert(late.value - early.value, unit)
            found.append((length // 1 if unit is YEAR else length, "{} − {}", (late, early)))
            found += [(length + 1, "{} to {}", (early, late))] if unit is DAY else []
    else:
        for early, late in combinations(clocks, 2):
            found.append((MINUTE.convert((late.value - early.value) % _MINUTES_A_DAY, unit), "{} − {}", (late, early)))
    return found


def _day_operands(known: Known, year: int) -> list[Operand]:
    dates = [(as_date(each, year), each, source) for each, source in known if isinstance(each, Day)]
    return list({day: Operand(day.toordinal(), each.text, None, source) for day, each, source in dates if day}.values())


def derive_day(
    day: Day, statement: Statement, known: Known, stated: Sequence[Operand], pool: Pool, today: date | None
) -> Derivation | None:
    recorded = [(fact.entity, fact.mention) for fact in pool.facts if isinstance(fact.entity, Day)][:12]
    year = next((each.year for each, _ in recorded if each.year), today.year if today else 2000)
    whole = as_date(day, year)
    if whole is None:
        is_now = today and (day.year or today.year, day.month) == (today.year, today.month) and day.day is None
        return Derivation(f"the month of the run = {day.text}", ()) if is_now else None
    ordinal = whole.toordinal()
    now = [Operand(today.toordinal(), f"the day of the run ({today})", None, None)] if today else []
    now += _day_operands([(each, source) for each, source in recorded if source.place in ("system", "user")], year)[:2]
    asked = [passage.text[:2000] for passage in pool.passages if passage.origin.place == "user"]
    is_relative = any(_RELATIVE.search(text) for text in (statement.sentence(day).replace(day.text, ""), *asked))
    for base in now:
        distance = int(ordinal - base.value)
        if abs(distance) <= (14 if is_relative else 0):
            return derivation(
                (ordinal, f"{{}} {'+−'[distance < 0]} {abs(distance)} days" if distance else "{}", (base,)), day.text
            )
    for each, source in recorded:
        if (
            each.zoned
            and (other := as_date(each))
            and abs((other - whole).days) == 1
            and _may_be_local(day, statement, pool)
        ):
            return Derivation(f"{each.text} in another time zone = {day.text}", (source,))
    families = (
        list(_later_days([*_day_operands(known, year), *now], stated)),
        list(_later_days([*_day_operands(known, year), *now], pool.operands)),
        list(_later_days(_day_operands(recorded, year), [*stated, *pool.operands])),
    )
    # Measured from a month before, so that the neighbours are the days around it.
    shifted = [[(value - ordinal + 30, how, parts) for value, how, parts in family] for family in families]
    term = search(Target(30, 29.9, 30.1, 1), shifted, _CHANCE)
    return derivation(term, day.text) if term else None


def _later_days(bases: Sequence[Operand], operands: Sequence[Operand]) -> Iterator[Term]:
    lengths = [
        (each, each.unit)
        for each in operands
        if each.unit and each.unit.dimension == "duration" and each.unit.factor >= DAY.factor
    ][:8]
    for base in bases:
        for length, unit in lengths:
            days = round(unit.convert(length.value, DAY))
            yield base.value + days, f"{{}} + {{}} {unit.symbol}s", (base, length)
            yield base.value - days, f"{{}} − {{}} {unit.symbol}s", (base, length)
            if unit is DAY and 0 < days <= 60:
                yield _after_working_days(int(base.value), days), "{} + {} working days", (base, length)
        for (first, unit), (second, other) in combinations(lengths[:3], 2):
            if unit is other is DAY:
                yield base.value + first.value + second.value, "{} + {} + {} days", (base, first, second)


def _after_working_days(ordinal: int, count: int) -> int:
    while count:
        ordinal += 1
        count -= (ordinal - 1) % 7 < 5
    return ordinal


def derive_clock(
    clock: Clock, statement: Statement, known: Known, stated: Sequence[Operand], pool: Pool
) -> Derivation | None:
    period = 720 if clock.either_half else _MINUTES_A_DAY
    recorded = [(fact, fact.entity) for fact in pool.facts if isinstance(fact.entity, Clock)]
    may_be_local = not clock.offsets and _may_be_local(clock, statement, pool)
    for fact, other in recorded:
        shift = (clock.minutes - other.minutes) % period
        shifts = {(here - there) % period for here in clock.offsets for there in other.offsets or (0,)}
        if shift in shifts or (may_be_local and other.offsets and shift % 30 == 0):
            return Derivation(f"{fact.entity.text} in another time zone = {clock.text}", (fact.mention,))
    said = [Operand(each.minutes, each.text, None, source) for each, source in known if isinstance(each, Clock)]
    seen = [Operand(other.minutes, other.text, None, fact.mention) for fact, other in recorded[:12]]
    families = [
        [
            (
                (base.value + sign * length.unit.convert(length.value, MINUTE) - clock.minutes + period / 2) % period,
                f"{{}} {'+−'[sign < 0]} {{}} {length.unit.symbol}",
                (base, length),
            )
            for base in bases
            for length in lengths[:40]
            if length.unit and length.unit.dimension == "duration" and length.unit.factor < DAY.factor
            for sign in (1, -1)
        ]
        for bases, lengths in ((said, stated), (said + seen, [*stated, *pool.operands]))
    ]
    middle = period / 2
    term = search(Target(middle, middle - 0.5, middle + 0.5, 15 if clock.minutes % 15 == 0 else 1), families, _CHANCE)
    return derivation(term, clock.text) if term else None


def _may_be_local(entity: Entity, statement: Statement, pool: Pool) -> bool:
    sentence = statement.sentence(entity)
    if _LOCAL.search(sentence) or _CITY_TIME.search(statement.text[entity.end : entity.end + 20]):
        return True
    return any(_LOCAL.search(passage.text[:4000]) for passage in pool.passages)
