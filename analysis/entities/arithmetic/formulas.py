"""Families of formulas over a few operands."""

from collections.abc import Sequence
from itertools import combinations, permutations

from .search import SUM, Operand, Term

TIMES = "{} × {}"


def alone(operands: Sequence[Operand]) -> list[Term]:
    return [(each.value, SUM, (each,)) for each in operands]


def total(terms: Sequence[Term]) -> Term:
    return sum([term[0] for term in terms]), SUM, tuple(terms)


def difference(a: Term, b: Term) -> Term:
    return (a[0] - b[0], "{} − {}", (a, b)) if a[0] >= b[0] else (b[0] - a[0], "{} − {}", (b, a))


def differences(terms: Sequence[Term]) -> list[Term]:
    return [difference(a, b) for a, b in combinations(terms, 2)]


def pairs(terms: Sequence[Term]) -> list[Term]:
    return differences(terms) + [(a[0] + b[0], SUM, (a, b)) for a, b in combinations(terms, 2)]


def across(terms: Sequence[Term], others: Sequence[Term], between: tuple[float, float]) -> list[Term]:
    """The differences and then the sums of one of each, as far as they lie between the bounds."""
    low, high = between
    mine, theirs = [(a[0], a) for a in terms], [(b[0], b) for b in others]
    found = [difference(a, b) for x, a in mine for y, b in theirs if low <= abs(x - y) <= high and x != y]
    return found + [(x + y, SUM, (a, b)) for x, a in mine for y, b in theirs if low <= x + y <= high and x != y]


def runs(terms: Sequence[Term]) -> list[Term]:
    """The sums of two or more in a row."""
    return [total(terms[first:last]) for first in range(len(terms)) for last in range(first + 2, len(terms) + 1)]


def subsets(terms: Sequence[Term]) -> list[Term]:
    found: list[Term] = [(0, SUM, ())]
    for term in terms:
        found += [(value + term[0], SUM, (*parts, term)) for value, _, parts in found]
    return [term for term in found if len(term[2]) > 1]


def balances(terms: Sequence[Term]) -> list[Term]:
    """Some of the terms, less some of the others."""
    sums = [(1 << place, term) for place, term in enumerate(terms)]
    for size in (2, 3):
        for places in combinations(range(len(terms)), size):
            sums.append((sum(1 << place for place in places), total([terms[place] for place in places])))
    return [difference(a, b) for (in_a, a), (in_b, b) in combinations(sums, 2) if not in_a & in_b]


def products(terms: Sequence[Term], factors: Sequence[Operand]) -> list[Term]:
    return [
        (factor.value * term[0], TIMES, (factor, term)) for factor in factors for term in terms if term[2] != (factor,)
    ]


def quotients(terms: Sequence[Term], divisors: Sequence[Operand]) -> list[Term]:
    return [(term[0] / each.value, "{} ÷ {}", (term, each)) for each in divisors if each.value for term in terms]


def ratios(operands: Sequence[Operand]) -> list[Term]:
    both = ((a, b) for a, b in permutations(operands, 2) if a.unit is b.unit and b.value)
    return [(a.value / b.value, "{} ÷ {}", (a, b)) for a, b in both]


def means(sums: Sequence[Term]) -> list[Term]:
    return [(term[0] / len(term[2]), f"{{}} ÷ {len(term[2])}", (term,)) for term in sums]


def with_rates(terms: Sequence[Term], rates: Sequence[Operand]) -> list[Term]:
    """A percentage of each term, added to it, and taken off it."""
    found: list[Term] = []
    for rate in rates:
        share = rate.value / 100 if rate.unit else rate.value
        for term in terms:
            found += (
                (term[0] * share, "{} × {}", (term, rate)),
                (term[0] * (1 + share), "{} × (1 + {})", (term, rate)),
                (term[0] * (1 - share), "{} × (1 – {})", (term, rate)),
            )
    return found


def percentages(terms: Sequence[Term]) -> list[Term]:
    both = [(a, b) for a, b in permutations(terms, 2) if b[0]]
    shares: list[Term] = [(100 * a[0] / b[0], "{} ÷ {}", (a, b)) for a, b in both]
    return shares + [(100 * abs(a[0] - b[0]) / b[0], "{} ÷ {}", (difference(a, b), b)) for a, b in both]


def shares(sums: Sequence[Term]) -> list[Term]:
    """Each part of a sum as a percentage of it."""
    return [
        (100 * term[0] / whole[0], "{} ÷ {}", (term, whole))
        for whole in sums
        for term in whole[2]
        if isinstance(term, tuple)
    ]


def remainders(terms: Sequence[Term]) -> list[Term]:
    return [(100 - term[0], "100% − {}", (term,)) for term in terms]


def orders(quantities: Sequence[Operand], prices: Sequence[Term]) -> list[Term]:
    """Each quantity times a price of its own."""
    return [
        total(
            [(count.value * price[0], TIMES, (count, price)) for count, price in zip(quantities, chosen, strict=True)]
        )
        for chosen in permutations(prices, len(quantities))
    ]


def corrections(term: Term, operands: Sequence[Operand]) -> list[Term]:
    """An earlier sum, done again with one value replaced."""
    value, operator, parts = term
    found: list[Term] = []
    for place, part in enumerate(parts):
        if isinstance(part, Operand):
            old, others = part.value, alone([each for each in operands if each.unit is part.unit])
        else:
            old, others = part[0], corrections(part, operands)
        for other in others if old and operator in (SUM, TIMES) else ():
            result = value - old + other[0] if operator == SUM else value / old * other[0]
            found.append((result, operator, (*parts[:place], other, *parts[place + 1 :])))
    return found
