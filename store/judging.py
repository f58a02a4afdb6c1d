"""The second pass: has every run analysed whose records, neighbours or silence have changed, newest first."""

from collections.abc import Iterable
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from .catalog import EARLIER_TURNS, LATER_TURNS, Catalog, Entry
from .examination import Examiner, Turn, Verdict
from .filtering import Filtering
from .reading import Reading
from .sharing import compact
from .summary import RunSummary
from .workers import Task
lazy from ..analysis.diagnosis import Diagnosis

_MOST_RUNS = 128
_LEAST_WEIGHT = 8192  # a run costs about this many bytes' time, however small it is


class Recalled(Struct, frozen=True, array_like=True, gc=False):
    """An analysis from the cache. It holds if its basis is still the run's."""

    basis: int
    summary: RunSummary
    first_token: int
    indexed: bool


class Judging:
    def __init__(self, catalog: Catalog, reading: Reading, filtering: Filtering, examiner: Examiner) -> None:
        self.everything = False  # until this is set, only the runs that are asked for are analysed
        self.wants_rows = False
        self.recalled: dict[str, Recalled] = {}
        self.open: set[Entry] = set()  # running, with a model or tool step
        self.kept: dict[str, Diagnosis] = {}  # of the one run that was asked for, which is about to be shown
        self.pending = 0
        self.done = 0
        self._catalog = catalog
        self._reading = reading
        self._filtering = filtering
        self._examiner = examiner
        self._options = int(examiner.options.fingerprint(), 16)
        self._queue: dict[Entry, int] = {}
        self._urgent: dict[Entry, None] = {}
        self._under_way: set[Entry] = set()
        self._alone: set[Entry] = set()  # each was in a task whose worker died

    @property
    def is_done(self) -> bool:
        return not (self._queue or self._under_way or self._catalog.unjudged)

    @property
    def in_flight(self) -> int:
        return sum(max(entry.outline.size, _LEAST_WEIGHT) for entry in self._under_way)

    @property
    def urgent_weight(self) -> int:
        return sum(self._queue.get(entry, 0) for entry in self._urgent)

    @property
    def is_for_one_run(self) -> bool:
        return not self.everything and len(self._urgent) == 1

    def is_current(self, entry: Entry) -> bool:
        return entry not in self._queue and entry not in self._under_way and entry not in self._catalog.unjudged

    def hurry(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if entry not in self._urgent and entry not in self._under_way:
                self._urgent[entry] = self._catalog.unjudged[entry] = None

    def triage(self) -> None:
        """Only when all is listed, so that no finding comes of a part that is unread."""
        unjudged = self._catalog.unjudged
        needy: list[Entry] = []
        for entry in [entry for entry in unjudged if entry not in self._under_way]:
            unjudged.pop(entry, None)
            wanted = entry in self._urgent or self._filtering.is_candidate(entry)
            if wanted and entry.outline.spans and not self._is_judged(entry):
                needy.append(entry)
            else:
                self.pending -= self._queue.pop(entry, 0)
                self._urgent.pop(entry, None)
        for entry in sorted(needy, key=lambda entry: entry.time_ns):
            weight = max(entry.outline.size, _LEAST_WEIGHT)
            self.pending += weight - self._queue.pop(entry, 0)
            self._queue[entry] = weight

    def take(self, most: int, *, here: bool) -> Task | None:
        groups: list[list[Turn]] = []
        bases: dict[Entry, int] = {}
        self.kept, keep = {}, here and self.is_for_one_run
        while most > 0 and len(bases) < _MOST_RUNS and (entry := self._next()):
            if entry in self._alone and bases:
                break
            judged = [entry] if entry in self._alone else self._with_needy_turns(entry, most)
            for turn in judged:
                weight = self._queue.pop(turn)
                self._urgent.pop(turn, None)
                self.pending -= weight
                most = 0 if turn in self._alone else most - weight
                bases[turn] = self._basis(turn)
            turns = self._catalog.around(judged[0], EARLIER_TURNS, len(judged) - 1 + LATER_TURNS)
            groups.append([Turn(turn.stored(), turn in judged, turn.silent_ns) for turn in turns])
        if not bases:
            return None
        self._under_way.update(bases)
        tokens = {file.seen.number: file.token for entry in bases for file, _ in entry.parts}
        order = {entry.id: (entry, basis) for entry, basis in bases.items()}
        call = partial(self._examiner.judge, groups, tokens if self.wants_rows else None, self.kept if keep else None)
        return Task(call, partial(self._judged, order, {entry: entry.stamp for entry in bases}))

    def _next(self) -> Entry | None:
        urgent = next((entry for entry in reversed(self._urgent) if entry in self._queue), None)
        return urgent or (next(reversed(self._queue), None) if self.everything else None)

    def _with_needy_turns(self, entry: Entry, most: int) -> list[Entry]:
        """The turns before it that are waiting too, since they need the same runs read."""
        judged = [entry]
        for turn in reversed(self._catalog.around(entry, _MOST_RUNS, 0)[:-1]):
            if turn not in self._queue or turn in self._alone or (most <= 0 and len(judged) > EARLIER_TURNS):
                break
            judged.append(turn)
            most -= self._queue[turn]
        return judged[::-1]

    def _basis(self, entry: Entry) -> int:
        """Tuples of whole numbers hash the same in every process."""
        stamps = [turn.stamp for turn in self._catalog.around(entry)] if entry.turn else [entry.stamp]
        return hash((self._options, entry.silent_ns or 0, *stamps))

    def _is_judged(self, entry: Entry) -> bool:
        basis = self._basis(entry)
        if basis == entry.basis:
            return True
        recalled = self.recalled.get(entry.id)
        if recalled is None or recalled.basis != basis:
            return False
        if (recalled.summary.status == "incomplete") and self._examiner.following:
            return False
        del self.recalled[entry.id]
        if entry.first_file.token != recalled.first_token:
            entry.first_file = next(file for file, _ in entry.parts if file.token == recalled.first_token)
        entry.basis, entry.indexed = basis, recalled.indexed
        self._adopt(entry, recalled.summary)
        return True

    def _judged(
        self,
        order: dict[str, tuple[Entry, int]],
        stamps: dict[Entry, object],
        verdicts: list[Verdict] | Exception,
    ) -> None:
        self._under_way.difference_update(stamps)
        if isinstance(verdicts, Exception):
            self._failed(order, verdicts)
            return
        for verdict in verdicts:
            entry, basis = order[verdict.summary.id]
            self.done += max(entry.outline.size, _LEAST_WEIGHT)
            if self._may_find_lost_parts(entry, verdict):
                self._catalog.unjudged[entry] = None
                continue
            for number, flaw in verdict.flaws:
                self._reading.files[number].add_flaw(flaw)
                self._reading.troubled.add(self._reading.files[number])
            entry.basis, entry.rows, entry.indexed = basis, verdict.rows, False
            self.recalled.pop(entry.id, None)
            self._alone.discard(entry)
            entry.first_file = self._reading.files[verdict.first_file]
            summary = replace(compact(verdict.summary), id=entry.id)
            if verdict.lost and summary.failure:
                summary = replace(entry.summary or unanalysed(entry), analysed=True, failure=summary.failure)
            self._adopt(entry, summary, whole=entry.stamp == stamps[entry])

    def _may_find_lost_parts(self, entry: Entry, verdict: Verdict) -> bool:
        """A file that could not be read may just have been renamed, or may have left a copy."""
        lost = [file for number in verdict.lost if not (file := self._reading.files[number]).gone]
        for file in lost:
            self._reading.refresh(file)
        entry.attempts = entry.attempts + 1 if lost else 0
        return 0 < entry.attempts <= 2

    def _failed(self, order: dict[str, tuple[Entry, int]], error: Exception) -> None:
        """Try each run alone, to learn which one is too much for a worker."""
        for entry, basis in order.values():
            if entry in self._alone:
                self._alone.discard(entry)
                entry.basis, entry.rows, entry.indexed = basis, None, False
                self._adopt(entry, replace(unanalysed(entry), analysed=True, failure=f"analysis failed: {error}"))
            else:
                self._alone.add(entry)
                self._catalog.unjudged[entry] = None

    def _adopt(self, entry: Entry, summary: RunSummary, *, whole: bool = True) -> None:
        """The analysis puts right what listing guessed. It is not `whole` if more records have come meanwhile."""
        entry.summary, outline = summary, entry.outline
        if whole and not summary.failure:
            outline.spans, outline.start_ns, outline.end_ns = summary.spans, summary.start_ns, summary.end_ns
            outline.active, outline.conversation_id = summary.has_activity, summary.conversation_id
            self._catalog.place(entry)
        if summary.status == "running" and summary.has_activity:
            self.open.add(entry)
        else:
            self.open.discard(entry)
        self._catalog.unshown[entry] = None


def unanalysed(entry: Entry, following: bool = False) -> RunSummary:
    outline = entry.outline
    return RunSummary(
        id=entry.id,
        source=entry.first_file.label,
        name=outline.name,
        status="complete" if outline.ended else "running" if following else "incomplete",
        start_ns=outline.start_ns,
        end_ns=outline.end_ns,
        spans=outline.spans,
        has_activity=outline.active,
    )
