"""What a worker can be asked to do. It touches none of the store's state.

Assembly and the rules are imported when they are first used: the first paint needs no rules, and a cached call neither.
"""

from collections.abc import Callable, Sequence

from msgspec import Struct

from ..analysis.options import Options
from ..loaders.listing.fetching import RawRun, Scratch, Stored, fetch
from ..loaders.listing.parts import Flaw
from .summary import RunSummary
lazy from ..analysis.diagnosis import Diagnosis
lazy from .loading import load, masked, summarise
lazy from .verdicts import judge


class Turn(Struct, frozen=True):
    """A turn that is not `judged` is read only as evidence for its neighbours."""

    stored: Stored
    judged: bool = True
    silent_ns: int | None = None


class Verdict(Struct):
    summary: RunSummary
    first_file: int
    flaws: list[tuple[int, Flaw]]
    lost: Sequence[int]
    rows: tuple[int, int, int] | None = None


class Examiner(Struct):
    options: Options
    scratch: Scratch
    following: bool

    def judge(
        self, groups: Sequence[Sequence[Turn]], tokens: dict[int, int] | None, kept: dict[str, Diagnosis] | None
    ) -> list[Verdict]:
        """Each group is some turns in a row. With the files' `tokens`, rows for the index are made too.

        A caller in this process may have the diagnoses `kept`.
        """
        return judge(self, groups, tokens, kept)

    def preview(self, stored: Stored) -> RunSummary:
        """What can be said of a run while part of it may be unread."""
        run = load(stored, self.scratch, self.following).run
        return summarise(masked(run, self.options), run.conversation_id)

    def probe(self, runs: Sequence[Stored], probe: Callable[[RawRun], object]) -> list[object]:
        return [probe(fetch(stored, self.scratch)) for stored in runs]
