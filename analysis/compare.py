"""Many runs of one task: how many ways they went, and which is the odd one out."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ..loaders.envelopes import Call, Entry, Envelope, Input, Reply, Search
from ..loaders.values import as_text
from .diff import diff_envelopes
from .diff.alignment import Arguments, keyed_steps
from .diff.changes import Diff
from .diff.setups import compare_setups
from .diff.values import fingerprint
from .entities import entities_in
from .volatile import steady, steady_arguments

type Groups = tuple[tuple[int, ...], ...]  # places in the list of runs, the largest group first

_MOST_SETUPS = 50  # so many distinct settings are held against each other; any more are taken as they are


class Comparison(Struct, frozen=True, kw_only=True):
    runs: Sequence[Envelope]
    inputs: Groups
    paths: Groups
    answers: Groups
    envelopes: Groups  # by settings, input and what the tools read
    typical: int
    odd: tuple[int, ...]  # the runs furthest from the rest; none if all agree, or if no way is the usual one

    def against_typical(self, run: int) -> Diff:
        return diff_envelopes(self.runs[self.typical], self.runs[run])


def compare(runs: Sequence[Envelope]) -> Comparison:
    arguments = Arguments(*runs)
    calls = [[each for each in keyed_steps(run, arguments) if isinstance(each[1], (Call, Search))] for run in runs]
    inputs = [fingerprint(steady_arguments([s.text for s in run.steps if isinstance(s, Input)])) for run in runs]
    paths = [tuple(key for key, _ in each) for each in calls]
    answers = [_answer_key(run) for run in runs]
    settings = _settings_keys(runs)
    reads = [_reads(each) for each in calls]
    outcomes: defaultdict[tuple[str, int], Counter[str]] = defaultdict(Counter)
    for call, outcome in (read for each in reads for read in each.items()):
        outcomes[call][outcome] += 1
    disputed = {call: max(counts.values()) for call, counts in outcomes.items() if len(counts) > 1}
    states = [frozenset(read for read in each.items() if read[0] in disputed) for each in reads]
    has_rare_read = [any(outcomes[call][outcome] < disputed[call] for call, outcome in state) for state in states]

    # A call that gave one run what it gave no other says most, above all if the answer moved with it.
    oddness = [
        (read + answer, read, setting, path)
        for read, answer, setting, path in zip(
            has_rare_read, *map(_departures, (answers, settings, paths)), strict=True
        )
    ]
    odd = tuple(place for place, score in enumerate(oddness) if score == max(oddness) and any(score))
    return Comparison(
        runs=runs,
        inputs=_grouped(inputs),
        paths=_grouped(paths),
        answers=_grouped(answers),
        envelopes=_grouped(zip(settings, inputs, states, strict=True)),
        typical=oddness.index(min(oddness)),
        odd=odd if 2 * len(odd) < len(runs) else (),
    )


def answer_of(run: Envelope) -> str | None:
    return next((step.text for step in reversed(run.steps) if isinstance(step, Reply) and step.to == "user"), None)


def _answer_key(run: Envelope) -> Hashable:
    """The values that an answer states. One that states none has only its words."""
    text = as_text(steady(answer_of(run)))
    return entities_in(text) or " ".join(text.casefold().split())


def _settings_keys(runs: Sequence[Envelope]) -> list[int]:
    """Runs get the same number unless a diff would show a setting changed."""
    examples: list[Envelope] = []
    numbers: dict[bytes, int] = {}
    keys: list[int] = []
    for run in runs:
        exact = msgspec.json.encode(([replace(setup, span_id="", calls=0) for setup in run.setups], run.harness))
        if exact not in numbers:
            alike = (n for n, other in enumerate(examples[:_MOST_SETUPS]) if not compare_setups(other, run)[0])
            numbers[exact] = next(alike, len(examples))
            if numbers[exact] == len(examples):
                examples.append(run)
        keys.append(numbers[exact])
    return keys


def _reads(calls: list[tuple[str, Entry]]) -> dict[tuple[str, int], str]:
    """What each call gave, by the call and how often it had come before."""
    seen: Counter[str] = Counter()
    reads: dict[tuple[str, int], str] = {}
    for key, step in calls:
        seen[key] += 1
        if isinstance(step, Search):
            reads[key, seen[key]] = " ".join(each.hash or each.id or "" for each in step.documents)
        elif isinstance(step, Call) and step.error is not None:
            reads[key, seen[key]] = "failed"
        elif isinstance(step, Call) and step.has_result:
            loss = step.delivery if step.delivery in ("cut", "changed", "never") else ""
            reads[key, seen[key]] = loss + fingerprint(steady(step.result))
    return reads


def _departures(keys: Sequence[Hashable]) -> list[bool]:
    counts = Counter(keys)
    most = max(counts.values())
    return [counts[key] < most for key in keys]


def _grouped(keys: Iterable[Hashable]) -> Groups:
    groups: defaultdict[Hashable, list[int]] = defaultdict(list)
    for place, key in enumerate(keys):
        groups[key].append(place)
    return tuple(sorted(map(tuple, groups.values()), key=len, reverse=True))
