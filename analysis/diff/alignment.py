"""Which step of one run answers to which of the other: by name, arguments and order, never by id or time."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from itertools import groupby

import msgspec
from msgspec import Struct
from rapidfuzz.fuzz import ratio

from ...loaders.envelopes import Action, Call, Entry, Envelope, Input, Reply, Search
from ...loaders.values import Json, encode
from ..volatile import steady, steady_arguments
from .sequences import Pair, stretches
from .values import fingerprint

_LONG_WORD = re.compile(r"[\w-]{10,}")
_FEW = 400  # up to this many pairs of steps are weighed one by one


class Match(Struct, frozen=True):
    a: Entry | None
    b: Entry | None
    is_moved: bool = False


class Arguments:
    """Tells an id that names a record from one that a run made up as it went, which differs in every rerun."""

    def __init__(self, *envelopes: Envelope) -> None:
        self._envelopes = envelopes

    def in_substance(self, arguments: Json) -> Json:
        kept = steady_arguments(arguments)
        text = encode(kept)
        if not _LONG_WORD.search(text) or (dropped := steady(arguments)) == kept:
            return kept
        ids = set(_LONG_WORD.findall(text)) - set(_LONG_WORD.findall(encode(dropped)))
        return dropped if ids and ids <= self._made_up else kept

    @cached_property
    def _made_up(self) -> set[str]:
        """Words that only one of the runs has, and that its user did not give it."""
        seen: set[str] = set()
        lasting: set[str] = set()
        for envelope in self._envelopes:
            words = _words_in(envelope.steps)
            lasting |= (seen & words) | _words_in([step for step in envelope.steps if isinstance(step, Input)])
            seen |= words
        return seen - lasting


def _words_in(steps: object) -> set[str]:
    return set(_LONG_WORD.findall(msgspec.json.encode(steps).decode().replace("\\n", " ")))


def kind_of(step: Entry) -> str:
    """Steps of one kind can stand in for each other."""
    match step:
        case Call():
            return f"tool {step.name}"
        case Action():
            return f"harness {step.name}"
        case Reply():
            return f"reply {step.to}"
        case _:
            return "user" if isinstance(step, Input) else "retrieval"


def keyed_steps(envelope: Envelope, arguments: Arguments | None) -> list[tuple[str, Entry]]:
    """Each step with what identifies it, parallel calls in a fixed order. Without `arguments`, names alone count."""
    keyed = [(f"{kind_of(step)} {_subject(step, arguments)}", step) for step in envelope.steps]
    rounds: dict[Hashable, list[tuple[str, Entry]]] = {}
    for place, (key, step) in enumerate(keyed):
        rounds.setdefault((step.round,) if isinstance(step, Call) else place, []).append((key, step))
    for calls in rounds.values():
        has_twins = len({key for key, _ in calls}) < len(calls)
        calls.sort(key=lambda each: (each[0], _outcome(each[1]) if has_twins and arguments else ""))
    return [each for calls in rounds.values() for each in calls]


def _subject(step: Entry, arguments: Arguments | None) -> str:
    match step:
        case Call():
            return fingerprint(arguments.in_substance(step.arguments or None)) if arguments else ""
        case Search():
            return step.query or ""
        case Action():
            return ""
        case _:
            return step.text.strip()


def _outcome(step: Entry) -> str:
    return fingerprint(steady(step.result)) if isinstance(step, Call) else ""


def align(a: Envelope, b: Envelope, arguments: Arguments) -> list[Match]:
    by_name = "tool_arguments" in a.unrecorded + b.unrecorded
    first, second = (_Sequence(keyed_steps(side, None if by_name else arguments)) for side in (a, b))
    # Ties are broken in one way whichever run is first, so that swapping them mirrors the result.
    if (second.keys, second.rounds) < (first.keys, first.rounds):
        return [Match(match.b, match.a, match.is_moved) for match in _Alignment(second, first).matches()]
    return _Alignment(first, second).matches()


class _Sequence:
    def __init__(self, keyed: list[tuple[str, Entry]]) -> None:
        self.keys = [key for key, _ in keyed]
        self.steps = [step for _, step in keyed]
        self.kinds = [kind_of(step) for step in self.steps]
        self.rounds = [step.round for step in self.steps]


class _Alignment:
    def __init__(self, a: _Sequence, b: _Sequence) -> None:
        self._a, self._b = a, b
        self._partner: dict[int, int] = {}  # for a step of A, its step of B
        self._taken: set[int] = set()  # steps of B

    def matches(self) -> list[Match]:
        a, b = self._a, self._b
        gaps: list[tuple[range, range]] = []
        for is_equal, in_a, in_b in stretches(a.keys, b.keys):
            if is_equal:
                self._pair(zip(in_a, in_b, strict=True))
            else:
                gaps.append((in_a, in_b))
        in_order = set(self._partner)
        self._pair_leftovers(a.keys.__getitem__, b.keys.__getitem__)
        for in_a, in_b in gaps:
            left, right = [i for i in in_a if i not in self._partner], [j for j in in_b if j not in self._taken]
            alike = list(self._most_alike(left, right))
            in_order.update(i for i, _ in alike)
            self._pair(iter(alike))
        # New arguments can sort a call elsewhere among those that were made with it.
        twin_round = {a.rounds[i]: b.rounds[j] for i, j in self._partner.items()}
        self._pair_leftovers(lambda i: (a.kinds[i], twin_round.get(a.rounds[i])), lambda j: (b.kinds[j], b.rounds[j]))
        moved = self._out_of_order() - in_order
        return [
            Match(None if i is None else a.steps[i], None if j is None else b.steps[j], i in moved)
            for i, j in self._rows(in_order)
        ]

    def _pair(self, pairs: Iterator[tuple[int, int]]) -> None:
        for i, j in pairs:
            self._partner[i] = j
            self._taken.add(j)

    def _pair_leftovers(self, key_a: Callable[[int], Hashable], key_b: Callable[[int], Hashable]) -> None:
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for j, step in enumerate(self._b.steps):
            if j not in self._taken and isinstance(step, (Call, Search)):
                waiting[key_b(j)].append(j)
        free = (i for i in range(len(self._a.steps)) if i not in self._partner)
        self._pair((i, waiting[key_a(i)].popleft()) for i in free if waiting.get(key_a(i)))

    def _most_alike(self, left: list[int], right: list[int]) -> Iterator[tuple[int, int]]:
        """Steps of one kind that differ in their arguments or words, paired without crossing."""
        a, b = self._a, self._b
        if len(left) * len(right) > _FEW:
            for is_equal, in_a, in_b in stretches([a.kinds[i] for i in left], [b.kinds[j] for j in right]):
                if is_equal:
                    yield from zip(left[in_a.start : in_a.stop], right[in_b.start : in_b.stop], strict=True)
            return
        candidates = [
            (-ratio(a.keys[i][:500], b.keys[j][:500]), x, y)
            for x, i in enumerate(left)
            for y, j in enumerate(right)
            if a.kinds[i] == b.kinds[j]
        ]
        if candidates:
            _, x, y = min(candidates)
            yield from self._most_alike(left[:x], right[:y])
            yield left[x], right[y]
            yield from self._most_alike(left[x + 1 :], right[y + 1 :])

    def _out_of_order(self) -> set[int]:
        """Steps that one run took before another step and the other run after it. Parallel steps have no order."""
        threads: defaultdict[tuple[int, int], list[tuple[int, int, int]]] = defaultdict(list)
        for i, j in self._partner.items():
            one, other = self._a.steps[i], self._b.steps[j]
            threads[one.thread, other.thread].append((one.round, other.round, i))
        found: set[int] = set()
        for steps in threads.values():
            for sign in (1, -1):
                latest = float("-inf")
                ordered = sorted((sign * in_a, sign * in_b, i) for in_a, in_b, i in steps)
                for _, group in groupby(ordered, key=lambda step: step[0]):
                    together = list(group)
                    found.update(i for _, in_b, i in together if in_b < latest)
                    latest = max(latest, together[-1][1])
        return found

    def _rows(self, in_order: set[int]) -> Iterator[Pair]:
        """A pair that is out of order stands where the earlier of its two steps does."""
        partner_of_b = {j: i for i, j in self._partner.items()}
        shown: set[Pair] = set()
        next_a = next_b = 0
        for i, j in [*((i, self._partner[i]) for i in sorted(in_order)), (len(self._a.keys), len(self._b.keys))]:
            pairs: list[Pair] = [(x, self._partner.get(x)) for x in range(next_a, i)]
            pairs += [(partner_of_b.get(y), y) for y in range(next_b, j)]
            for pair in pairs + ([(i, j)] if i in in_order else []):
                if pair not in shown:
                    shown.add(pair)
                    yield pair
            next_a, next_b = i + 1, j + 1
