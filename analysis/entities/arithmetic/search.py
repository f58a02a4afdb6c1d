"""A search for a formula that is bounded by how often it would succeed by chance."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from ..claims import Mention
from ..evidence.passages import Cell
from ..reading.units import Unit


class Operand(Struct, frozen=True, eq=False):
    value: float
    text: str
    unit: Unit | None
    source: Mention | None
    cell: Cell | None = None  # where the data has it
    start: int = -1  # where this reply has it


# A value, how its parts combine, and the parts. Plain tuples, since thousands are made and one is kept.
type Term = tuple[float, str, tuple[Term | Operand, ...]]

SUM = "+"  # any number of parts; every other operator is a format string


class Target(Struct, frozen=True):
    value: float
    low: float  # a result between low and high would be written this way
    high: float
    grain: float  # the distance between numbers that are as round as this one

    @property
    def neighbourhood(self) -> tuple[float, float]:
        """A search looks at no result outside these bounds, so a large family need not hold any."""
        reach = max(self.value / 4, 25 * self.grain, min(200 * self.grain, 2))
        return max(self.value - reach, 0), self.value + reach


class Derivation(Struct, frozen=True):
    formula: str
    sources: tuple[Mention, ...]
    term: Term | None = None


def search(target: Target, families: Iterable[list[Term]], budget: float) -> Term | None:
    """The first formula that gives the target, from families that are tried simplest first.

    Each family spends the share of the target's neighbours that it would explain too. One that the budget
    cannot pay for is passed over, so a wrong number is explained with a chance of at most `budget`.
    """
    value, grain = target.value, target.grain
    first, last = target.neighbourhood
    below, above = value - target.low, target.high - value
    affordable = budget * (last - first) / max(grain, below + above)  # how many neighbours may be explained
    covered: set[int] = set()
    for family in families if affordable >= 1 else ():
        near = [term for term in family if first <= term[0] <= last]
        if not near:
            continue
        slots = {slot for term in near if -below <= term[0] - (slot := round(term[0] / grain)) * grain <= above}
        if len(slots | covered) > affordable:
            continue
        covered |= slots
        if hit := next((term for term in near if target.low <= term[0] <= target.high), None):
            return hit
        if len(covered) + 1 > affordable:
            break
    return None


def derivation(term: Term, result: str) -> Derivation:
    sources = dict.fromkeys(operand.source for operand in operands_of(term) if operand.source)
    return Derivation(f"{_spell(term)} = {result}", tuple(sources), term)


def operands_of(term: Term | Operand) -> Iterator[Operand]:
    if isinstance(term, Operand):
        yield term
    else:
        for part in term[2]:
            yield from operands_of(part)


def _spell(term: Term | Operand, *, inside: bool = False) -> str:
    if isinstance(term, Operand):
        return term.text
    _, operator, parts = term
    if operator != SUM:
        text = operator.format(*(_spell(part, inside=True) for part in parts))
        return f"({text})" if inside and " − " in operator else text
    if len(parts) == 1:
        return _spell(parts[0], inside=inside)
    shown = [_spell(part) for part in parts[:12]]
    text = " + ".join(shown if len(parts) <= 12 else [*shown[:3], f"… ({len(parts)} values)"])
    return f"({text})" if inside else text
