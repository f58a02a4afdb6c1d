"""A run as the explorer tells it: one tree of its spans and steps, with what the analysis says about each."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from ..analysis.finding import Finding, Hypothesis
from ..loaders.runs import Evaluation, Node
from ..loaders.steps import HarnessStep, ModelStep, Step, ToolStep, UserStep
lazy from ..analysis.diagnosis import Diagnosis
lazy from ..analysis.entities import StepClaims
lazy from ..analysis.entities.claims import Claim

# A run with several turns and more rows than this opens with its turns folded.
_LONG_SESSION = 40
_RECENT_STEPS = 10


class Entry(Struct, eq=False):
    """A row of the tree. With neither a node nor a step, it stands for the whole run."""

    node: Node | None = None
    step: Step | None = None
    index: int = 0
    parent: int | None = None
    end: int = 0  # the index after its last descendant
    is_last: bool = True  # among its siblings

    @property
    def span_id(self) -> str | None:
        return self.node.span.span_id if self.node else self.step.span_id if self.step else None

    @property
    def has_children(self) -> bool:
        return self.end > self.index + 1

    @property
    def identity(self) -> Hashable:
        """The same in a later version of a growing run."""
        if self.index == 0 or self.node:
            return self.index and self.span_id
        return self.span_id, self.step and self.step.name, isinstance(self.step, ToolStep) and self.step.call_id


class Story:
    def __init__(self, diagnosis: Diagnosis, *, plumbing: bool = False) -> None:
        self.diagnosis, self.run = diagnosis, diagnosis.run
        self.scores: dict[str, list[Evaluation]] = _grouped(self.run.evaluations, lambda score: score.span_id)
        self.claims: dict[int, list[Claim]] = _grouped(diagnosis.claims, lambda claim: claim.mention.step)
        self.writes = frozenset(diagnosis.writes)
        self.entries = _flatten(*self._branches(plumbing or not self.run.steps))
        self.of_step = {entry.step.index: entry for entry in self.entries if entry.step}
        self.of_span = {entry.node.span.span_id: entry for entry in self.entries if entry.node}
        self.by_identity = {entry.identity: entry for entry in self.entries}
        self.findings: dict[int, list[Finding]] = _grouped(diagnosis.findings, lambda f: self.entry_of(f).index)
        # The other calls of a loop, or the one that a result departs from.
        self.echoes = {
            step: one for one in diagnosis.findings if one.is_alarm and one.tool for step in one.related_steps
        }
        turns = [entry.index for entry in self.entries if isinstance(entry.step, UserStep) and entry.has_children]
        self.folded_at_first = frozenset(turns if len(self.entries) > _LONG_SESSION else ())

    @cached_property
    def step_claims(self) -> StepClaims:
        return StepClaims(self.run, self.diagnosis.conversation)

    @cached_property
    def _calls(self) -> dict[str | None, list[ToolStep]]:
        return _grouped(self.run.tool_steps, lambda call: call.call_id)

    def call_before(self, step: Step, call_id: str) -> int | None:
        """The place of the nearest earlier call with this id, since ids get reused."""
        calls = self._calls.get(call_id, ())
        place = bisect_left(calls, step.index, key=lambda call: call.index)
        return calls[place - 1].index if place else None

    def entry_of(self, finding: Finding) -> Entry:
        return self.locate(finding.step, finding.span_id)

    def locate(self, step: int | None, span_id: str = "") -> Entry:
        return self.of_step.get(-1 if step is None else step) or self.of_span.get(span_id) or self.entries[0]

    def indexes_of(self, other: Story, indexes: Iterable[int]) -> set[int]:
        """Where some entries of another version of this run are now."""
        found = (self.by_identity.get(other.entries[index].identity) for index in indexes)
        return {entry.index for entry in found if entry}

    def findings_under(self, entry: Entry) -> list[Finding]:
        return [one for index, some in self.findings.items() if entry.index <= index < entry.end for one in some]

    def ancestors(self, entry: Entry) -> Iterator[Entry]:
        while entry.parent is not None:
            entry = self.entries[entry.parent]
            yield entry

    def unfolded(self, folded: Iterable[int]) -> Sequence[Entry]:
        """The entries that are not inside a folded one."""
        shown: list[Entry] = []
        start = 0
        for index in sorted(folded):
            if index >= start:
                shown += self.entries[start : index + 1]
                start = self.entries[index].end
        return shown + self.entries[start:] if start else self.entries

    def place_of(self, cause: Hypothesis) -> tuple[Entry, Finding | None]:
        findings = [self.diagnosis.findings[place] for place in cause.explains[:1]]
        return self.locate(cause.step, cause.span_id), next(iter(findings), None)

    def opening(self) -> tuple[Entry, Finding | None]:
        """The likeliest cause, or else an alarm, the answer, a call that hangs or the latest step."""
        if self.diagnosis.hypotheses:
            return self.place_of(self.diagnosis.hypotheses[0])
        if alarm := next((finding for finding in self.diagnosis.findings if finding.is_alarm), None):
            return self.entry_of(alarm), alarm
        if self.run.status == "complete":
            telling = [step for step in self.run.steps if isinstance(step, ModelStep) and step.reply]
        else:
            telling = [step for step in self.run.steps[-_RECENT_STEPS:] if step.end_ns is None]
        return self.locate(next((step.index for step in reversed(telling or self.run.steps)), None)), None

    def _branches(self, plumbing: bool) -> tuple[Entry, dict[Entry, list[Entry]]]:
        steps = _grouped(self.run.steps, lambda step: step.span_id)
        noted = {finding.span_id for finding in self.diagnosis.findings} | self.scores.keys()
        whole = Entry()
        children: dict[Entry, list[Entry]] = {whole: []}
        holders: list[Entry] = []  # for each node, the entry that its children go under
        for node in self.run.tree:
            holder = whole if node.parent is None else holders[node.parent]
            own, beside = _own_step(node, steps.pop(node.span.span_id, ()))
            tells = own or node.parent is None or node.role == "agent" or node.span.failed or node.span.span_id in noted
            entry = Entry(node, own) if plumbing or tells else holder
            if entry is not holder:
                children.setdefault(holder, []).append(entry)
            if beside:
                children.setdefault(holder if own else entry, []).extend(Entry(step=step) for step in beside)
            holders.append(entry)
        children[whole] += [Entry(step=step) for strays in steps.values() for step in strays]
        self._order(children)
        if not plumbing:
            _name_turns(children)
        top = children[whole]
        return top[0] if len(top) == 1 and top[0].step is None else whole, children

    def _order(self, children: dict[Entry, list[Entry]]) -> None:
        """Steps keep their order even where clocks disagree, and each of several turns holds its own steps."""
        times: list[int] = []
        for step in self.run.steps:
            times.append(max(step.start_ns, times[-1] if times else 0))

        def order(entry: Entry) -> tuple[int, int]:
            if entry.step:
                return times[entry.step.index], entry.step.index
            return entry.node.span.start_ns if entry.node else 0, -1

        for siblings in list(children.values()):
            siblings.sort(key=order)
            starts = [place for place, entry in enumerate(siblings) if isinstance(entry.step, UserStep)]
            if len(starts) > 1:
                for start, end in zip(starts, [*starts[1:], len(siblings)], strict=True):
                    children[siblings[start]] = siblings[start + 1 : end]
                siblings[starts[0] :] = [siblings[start] for start in starts]


def _own_step(node: Node, steps: Sequence[Step]) -> tuple[Step | None, Sequence[Step]]:
    """The step that a span records, and those that only carry its id."""
    for step in steps:
        is_rebuilt = isinstance(step, UserStep) or (isinstance(step, ToolStep) and not step.has_span)
        if not is_rebuilt and (node.role == "harness" or not isinstance(step, HarnessStep)):
            return step, [other for other in steps if other is not step]
    return None, steps


def _name_turns(children: dict[Entry, list[Entry]]) -> None:
    """Where one agent is invoked for turn after turn, each of its rows becomes what the user said."""
    for siblings in children.values():
        agents = _grouped(
            (one for one in siblings if one.node and not one.step), lambda one: one.node and one.node.span.name
        )
        for turn in (turn for turns in agents.values() if len(turns) > 1 for turn in turns):
            said = [child for child in children.get(turn, ()) if isinstance(child.step, UserStep)]
            if len(said) == 1 and said[0].node is None:
                turn.step = said[0].step
                children[turn].remove(said[0])


def _flatten(root: Entry, children: dict[Entry, list[Entry]]) -> list[Entry]:
    entries: list[Entry] = []
    waiting = [root]
    while waiting:
        entry = waiting.pop()
        entry.index = len(entries)
        entry.end = entry.index + 1
        entries.append(entry)
        for place, child in enumerate(reversed(children.get(entry, ()))):
            child.parent, child.is_last = entry.index, place == 0
            waiting.append(child)
    for entry in reversed(entries):
        if entry.parent is not None and entry.is_last:
            entries[entry.parent].end = entry.end
    return entries


def _grouped[Item, Key: Hashable](items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
