"""Judging each entity of a text against its thread's evidence."""

from collections import deque
from collections.abc import Iterator
from datetime import date

from .arithmetic import Arithmetic
from .arithmetic.operands import Memory, Pool
from .claims import Claim, Mention
from .conflicts import conflict_between, is_echo
from .doubts import doubt_about
from .evidence import Evidence
from .evidence.passages import Fact
from .matching import matches
from .reading.entity import Entity
from .statement import Statement

_MOST_SEARCHES = 60  # for formulas, in one text
_MOST_LOOKALIKES = 200  # a value that is in more records than this is taken as found


class Check:
    """One statement against the evidence. `where` is the statement's place in the run."""

    def __init__(
        self, statement: Statement, where: Mention, evidence: Evidence, memory: Memory, today: date | None
    ) -> None:
        self._statement, self._where, self._evidence = statement, where, evidence
        self._pool = Pool(evidence.seen)
        self.arithmetic = Arithmetic(statement, self._pool, memory, today)
        self._conflict_at: dict[int, str] = {}
        self._echo_at: dict[int, Fact] = {}

    def claims(self) -> list[Claim]:
        entities = self._statement.entities
        claims = {entity.start: claim for entity in entities if (claim := self._found(entity))}
        waiting = [entity for entity in entities if entity.start not in claims]
        claims.update(self._computed(waiting[:_MOST_SEARCHES]))
        sums = [entity.start for entity in waiting if entity.start not in claims][:_MOST_SEARCHES]
        return [claims.get(each.start) or self._unmatched(each, may_be_a_sum=each.start in sums) for each in entities]

    def _mention(self, entity: Entity) -> Mention:
        where = self._where
        start = None if where.start is None else entity.start
        return Mention(step=where.step, place=where.place, text=entity.text, path=where.path, start=start)

    def _found(self, entity: Entity) -> Claim | None:
        statement, index = self._statement, self._evidence.seen
        for tried, fact in enumerate(matches(entity, statement, index)):
            if is_echo(fact):
                self._echo_at.setdefault(entity.start, fact)
            elif tried < _MOST_LOOKALIKES and (conflict := conflict_between(entity, fact, statement, index)):
                self._conflict_at.setdefault(entity.start, conflict)
            else:
                source = fact.mention
                self.arithmetic.admit(entity, source, fact)
                return Claim(mention=self._mention(entity), kind=entity.kind, support="found", sources=(source,))
        return None

    def _computed(self, waiting: list[Entity]) -> Iterator[tuple[int, Claim]]:
        """A total may be written before the subtotals that it rests on, so a success gives the rest another try."""
        queue = deque(waiting)
        failures = 0
        for _ in range(3 * len(waiting)):
            if failures == len(queue):
                return
            entity = queue.popleft()
            derived = self.arithmetic.derive(entity, is_contradicted=entity.start in self._conflict_at)
            if derived is None:
                queue.append(entity)
                failures += 1
                continue
            failures = 0
            mention = self._mention(entity)
            self.arithmetic.admit(entity, mention)
            formula, sources = derived.formula, derived.sources
            claim = Claim(mention=mention, kind=entity.kind, support="computed", sources=sources, arithmetic=formula)
            yield entity.start, claim

    def _unmatched(self, entity: Entity, *, may_be_a_sum: bool) -> Claim:
        statement, evidence = self._statement, self._evidence
        conflict = self._conflict_at.get(entity.start)
        raw = next(matches(entity, statement, evidence.withheld), None) if evidence.withheld.passages else None
        is_contradicted = bool(raw or conflict)
        argument = None
        if self._where.place != "arguments" and not is_contradicted:
            argument = next(matches(entity, statement, evidence.arguments), None) or self._echo_at.get(entity.start)
        if argument:
            conflict = "comes from the model's own tool call, and from nothing that it was given"
        elif may_be_a_sum and not is_contradicted and (formula := self.arithmetic.sum_beside(entity)):
            conflict = f"is not the sum of the amounts beside it: {formula}"
        doubt = doubt_about(
            entity, statement, evidence, self._pool, is_own=argument is not None, is_contradicted=is_contradicted
        )
        return Claim(
            mention=self._mention(entity),
            kind=entity.kind,
            support="unmatched",
            sources=(argument.mention,) if argument else (),
            only_in_raw=raw.mention if raw else None,
            conflict=conflict,
            doubt=doubt,
        )
