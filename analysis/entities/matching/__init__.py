"""Finding the same value in another form."""

from collections.abc import Iterator

from ..evidence.index import Index
from ..evidence.passages import Fact
from ..reading.entity import Clock, Day, Entity, Quantity
from ..statement import Statement
from .literals import matching_literals
from .moments import matching_clocks, matching_days
from .numbers import matching_numbers


def matches(entity: Entity, statement: Statement, index: Index) -> Iterator[Fact]:
    """The facts that say the same as the entity, the likeliest source first. One may come twice."""
    if isinstance(entity, Quantity):
        return matching_numbers(entity, statement, index)
    if isinstance(entity, Day):
        return matching_days(entity, index)
    if isinstance(entity, Clock):
        return matching_clocks(entity, index)
    return matching_literals(entity, index)
