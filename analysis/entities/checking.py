"""Judging each entity of a text against its thread's evidence."""

import re
from datetime import date
from functools import cached_property

from .arithmetic.moments import derive_clock, derive_day, intervals
from .arithmetic.numbers import NumberSearch
from .arithmetic.operands import Memory, Pool
from .arithmetic.search import Derivation, Operand
from .claims import Claim, Mention
from .doubts import doubt_about
from .evidence import Evidence
from .evidence.passages import Fact
from .matching import matches, weekday_of
from .reading.entity import Clock, Day, Entity, Quantity, lazy
from .reading.units import contradict
from .records import Subjects
from .statement import Statement

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_LIST_ITEM = lazy(r"^(?:\d+[.)、]|[-*•]) ", re.MULTILINE)
_SHORT_RESULT = 400  # a longer result that repeats an argument has found it, not echoed it
_MOST_SEARCHES = 60  # for formulas, in one text


class Check:
    """One statement against the evidence."""

    def __init__(
        self, statement: Statement, where: Mention, evidence: Evidence, memory: Memory, today: date | None
    ) -> None:
        self._statement, self._where, self._evidence, self._memory, self._today = (
            statement,
            where,
            evidence,
            memory,
            today,
        )
        self._stated: list[Operand] = []
        self._moments: list[tuple[Entity, Mention | None]] = []
        self._conflicts: dict[int, str] = {}
        self._echoes: dict[int, Fact] = {}

    def claims(self) -> list[Claim]:
        entities = self._statement.entities
        claims = {entity.start: claim for entity in entities if (claim := self._found(entity))}
        waiting = [entity for entity in entities if entity.start not in claims][:_MOST_SEARCHES]
        # A total may be written before the subtotals that it rests on.
        for _ in range(3):
            computed = {entity.start: claim for entity in waiting if (claim := self._computed(entity))}
            claims |= computed
            waiting = [entity for entity in waiting if entity.start not in computed]
            if not computed or not waiting:
                break
        if self._where.place == "reply":
            self._memory.operands.extendleft(
                Operand(each.value, each.text, each.unit, each.source, each.cell) for each in self._stated
            )
        return [claims.get(entity.start) or self._unmatched(entity) for entity in entities]

    def _mention(self, entity: Entity) -> Mention:
        where = self._where
        start = None if where.start is None else where.start + entity.start
        return Mention(step=where.step, place=where.place, text=entity.text, path=where.path, start=start)

    @cached_property
    def _pool(self) -> Pool:
        return Pool(self._evidence.seen)

    def _found(self, entity: Entity) -> Claim | None:
        index = self._evidence.seen
        subjects = (
            Subjects(entity, self._statement, index)
            if isinstance(entity, (Quantity, Clock)) and entity.kind != "id"
            else None
        )
        for tried, fact in enumerate(matches(entity, self._statement, index)):
            if _is_echo(fact):
                self._echoes.setdefault(entity.start, fact)
            elif tried < 200 and (conflict := _conflict(entity, fact) or (subjects and subjects.conflict(fact))):
                self._conflicts.setdefault(entity.start, conflict)
            else:
                source = fact.mention
                self._remember(entity, source, fact)
                return Claim(mention=self._mention(entity), kind=entity.kind, support="found", sources=(source,))
        return None

    def _remember(self, entity: Entity, source: Mention, fact: Fact | None) -> None:
        if isinstance(entity, Quantity) and entity.kind != "id":
            recorded = fact.entity.value if fact and isinstance(fact.entity, Quantity) else None
            value = (
                entity.other_value if entity.step < 1 and recorded == entity.other_value and recorded else entity.value
            )
            self._stated.append(Operand(value or 0, entity.text, entity.unit, source, fact and fact.cell, entity.start))
        elif isinstance(entity, (Day, Clock)):
            self._moments.append((entity, source))

    def _computed(self, entity: Entity) -> Claim | None:
        key = entity.kind, entity.key
        derived = self._memory.derived.get(key) or self._derive(entity)
        if derived is None:
            return None
        self._memory.derived[key] = derived
        mention = self._mention(entity)
        self._remember(entity, mention, None)
        return Claim(
            mention=mention, kind=entity.kind, support="computed", sources=derived.sources, arithmetic=derived.formula
        )

    def _derive(self, entity: Entity) -> Derivation | None:
        statement = self._statement
        if isinstance(entity, Day):
            if entity.start in self._conflicts:
                return None
            return derive_day(entity, statement, self._moments, self._stated, self._pool, self._today)
        if isinstance(entity, Clock):
            return derive_clock(entity, statement, self._moments, self._stated, self._pool)
        if not isinstance(entity, Quantity) or (entity.kind == "id" and not statement.suggests_arithmetic(entity)):
            return None
        if counted := self._counted(entity):
            return counted
        is_duration = entity.unit is not None and entity.unit.dimension == "duration"
        between = (
            intervals(entity.unit, self._nearby_moments(entity), self._today) if entity.unit and is_duration else []
        )
        readings = [entity]
        if entity.other_value and entity.step < 1:
            readings.append(Quantity(entity.kind, entity.text, entity.start, entity.other_value, 1, entity.unit))
        searches = (NumberSearch(each, statement, self._stated, self._memory, self._pool) for each in readings)
        return next(filter(None, (each.derive(between) for each in searches)), None)

    def _nearby_moments(self, entity: Entity) -> list[tuple[Entity, Mention | None]]:
        nearest = sorted(self._moments, key=lambda known: abs(known[0].start - entity.start))[:4]
        if len(nearest) > 1:
            return sorted(nearest, key=lambda known: known[0].start)
        recorded = [fact for fact in self._pool.facts if isinstance(fact.entity, (Day, Clock))]
        return [(fact.entity, fact.mention) for fact in recorded] if len(recorded) <= 6 else nearest

    def _counted(self, number: Quantity) -> Derivation | None:
        if not number.is_count:
            return None
        for size, source in self._pool.collections:
            if size == number.value:
                return Derivation(f"the count of {source.path or 'the result'} = {number.text}", (source,))
        if len(_LIST_ITEM().findall(self._statement.text)) == number.value > 0:
            return Derivation(f"the count of the items listed = {number.text}", ())
        return None

    def _unmatched(self, entity: Entity) -> Claim:
        statement, evidence = self._statement, self._evidence
        conflict, echo = self._conflicts.get(entity.start), self._echoes.get(entity.start)
        raw = next(matches(entity, statement, evidence.withheld), None) if evidence.withheld.passages else None
        argument = None
        if self._where.place != "arguments" and not raw:
            argument = echo or next(matches(entity, statement, evidence.arguments), None)
        if argument:
            conflict = "comes from the model's own tool call, and from nothing that it was given"
        return Claim(
            mention=self._mention(entity),
            kind=entity.kind,
            support="unmatched",
            sources=(argument.mention,) if argument else (),
            only_in_raw=raw.mention if raw else None,
            conflict=conflict,
            doubt=doubt_about(
                entity,
                statement,
                evidence,
                self._pool,
                is_own=argument is not None,
                is_contradicted=bool(raw or (conflict and not argument)),
            ),
        )


def _conflict(entity: Entity, fact: Fact) -> str | None:
    if isinstance(entity, Quantity) and contradict(entity.unit, unit := fact.unit) and unit and entity.unit:
        return f"is {fact.entity.text.strip(unit.symbol)} {unit.symbol} in the data, not {entity.unit.symbol}"
    if isinstance(entity, Day) and entity.weekday is not None and isinstance(fact.entity, Day):
        weekday = weekday_of(fact.entity)
        if weekday is not None and weekday != entity.weekday:
            return f"has the wrong weekday: {fact.entity.text} is a {_WEEKDAYS[weekday]}"
    return None


def _is_echo(fact: Fact) -> bool:
    """The tool gave back what the model had passed to it."""
    origin = fact.cell.origin
    text = fact.entity.text
    if text not in origin.arguments:
        return False
    call = origin.call
    if call is None or (text != fact.cell.text and len(call.result or "") > _SHORT_RESULT):
        return False
    return _stands_alone(text, origin.arguments)


def _stands_alone(needle: str, text: str) -> bool:
    start = text.find(needle)
    while start >= 0:
        end = start + len(needle)
        before, after = text[max(start - 2, 0) : start], text[end : end + 2]
        if not (
            before[-1:].isalnum()
            or after[:1].isalnum()
            or (before[-1:] == "." and before[:1].isdigit())
            or (after[:1] == "." and after[1:] in "123456789")
        ):
            return True
        start = text.find(needle, end)
    return False
