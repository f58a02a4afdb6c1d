"""Times of day that follow from others: so much later, or in another time zone."""

from collections.abc import Sequence
from itertools import combinations

from ...wording import Phrases
from ..reading.entity import Clock, Entity
from ..reading.units import DAY, MINUTE, Unit
from ..statement import Statement
from .operands import Known, Pool
from .search import Derivation, Operand, Target, Term, derivation, search

_CHANCE = 0.15
_MINUTES_A_DAY = 1440
_LOCAL = Phrases(
    r"""
    local time|locally|your time\b|time[ _]?zone|tz\b|ortszeit|时区|当地|北京时间
    (?:america|europe|asia|australia|africa|pacific)/|(?:utc|gmt)[-+]\d|(?:[ecmp][sd]t|ces?t|bst|jst)\b
    """
)
_TIME_OF_A_PLACE = Phrases(r"\w+ time\b|local\b|时间")
_UTC = Phrases(r"utc\b|gmt\b")


def clock_intervals(unit: Unit, known: Sequence[Known]) -> list[Term]:
    if unit.factor >= DAY.factor:
        return []
    clocks = _operands(known)
    # `02:30:00` may be a length of time itself.
    lengths: list[Term] = [(MINUTE.convert(each.value, unit), "{}", (each,)) for each in clocks if len(clocks) == 1]
    return lengths + [
        (MINUTE.convert((late.value - early.value) % _MINUTES_A_DAY, unit), "{} − {}", (late, early))
        for early, late in combinations(clocks, 2)
    ]


def _operands(known: Sequence[Known]) -> list[Operand]:
    return [Operand(each.minutes, each.text, None, source) for each, source in known if isinstance(each, Clock)]


def derive_clock(
    clock: Clock, statement: Statement, known: Sequence[Known], stated: Sequence[Operand], pool: Pool
) -> Derivation | None:
    period = 720 if clock.either_half else _MINUTES_A_DAY
    if converted := _in_another_zone(clock, period, statement, pool):
        return converted
    said = _operands(known)[-12:]
    families = (_later(said, stated), _later(said + _operands(pool.moments)[:12], [*stated, *pool.operands]))
    # The dial is turned so that the time lies in its middle, with neighbours on both sides.
    middle = period / 2
    turned = [
        [((at - clock.minutes + middle) % period, how, parts) for at, how, parts in family] for family in families
    ]
    grain = 15 if clock.minutes % 15 == 0 else 1
    term = search(Target(middle, middle - 0.5, middle + 0.5, grain), turned, _CHANCE)
    return derivation(term, clock.text) if term else None


def _in_another_zone(clock: Clock, period: int, statement: Statement, pool: Pool) -> Derivation | None:
    is_local = not clock.offsets and may_be_local(clock, statement, pool)
    unmarked = (0,) if clock.offsets and pool.mentions(_UTC) else ()
    for other, source in pool.moments:
        if isinstance(other, Clock) and (other.offsets != clock.offsets):
            shift = (clock.minutes - other.minutes) % period
            shifts = {(here - there) % period for here in clock.offsets for there in other.offsets or unmarked}
            if shift in shifts or (is_local and len(other.offsets) == 1 and shift % 30 == 0):
                return Derivation(f"{other.text} in another time zone = {clock.text}", (source,))
    return None


def _later(bases: Sequence[Operand], operands: Sequence[Operand]) -> list[Term]:
    lengths = [(each, each.unit) for each in operands if each.unit and each.unit.dimension == "duration"]
    return [
        (base.value + sign * unit.convert(length.value, MINUTE), f"{{}} {symbol} {{}} {unit.symbol}", (base, length))
        for length, unit in lengths[:12]
        if unit.factor < DAY.factor
        for base in bases
        for sign, symbol in ((1, "+"), (-1, "−"))
    ]


def may_be_local(entity: Entity, statement: Statement, pool: Pool) -> bool:
    """Whether the model had reason to put an instant in a zone whose offset is not known here."""
    after = statement.text[entity.end : entity.end + 20]
    return bool(_LOCAL.search(statement.sentence(entity)) or _TIME_OF_A_PLACE.search(after) or pool.mentions(_LOCAL))
