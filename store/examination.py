"""Reads runs back and analyses them. This is what a worker does, and it touches none of the store's state."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from ..analysis.conversation import Conversation
from ..analysis.options import Options
from ..loaders.assembly import assemble
from ..loaders.conventions.agentsight import DELEGATE
from ..loaders.listing.fetching import Location, RawRecord, RawRun, Scratch, Stored, fetch
from ..loaders.listing.parts import Flaw
from ..loaders.runs import Run
from ..loaders.spans import Span
from .catalog import EARLIER_TURNS, LATER_TURNS
from .summary import RunSummary

# The rules are imported when they are first used, which is after the explorer's first paint.
if TYPE_CHECKING:
    from ..analysis.diagnosis import Diagnosis

_PROMPT_CHARACTERS = 200


class Turn(Struct, frozen=True):
    """A turn that is not `judged` is read only as evidence for its neighbours."""

    stored: Stored
    judged: bool = True
    silent_ns: int | None = None


class Loaded(Struct, frozen=True):
    run: Run
    first_file: int
    places: dict[str, tuple[int, int | None, int]]  # each span's file, offset and length
    flaws: list[tuple[int, Flaw]]
    lost: Sequence[int]
    failure: str | None = None


class Verdict(Struct, frozen=True, array_like=True):
    summary: RunSummary
    first_file: int
    flaws: list[tuple[int, Flaw]]
    lost: Sequence[int]
    rows: tuple[int, int] | None


class Examiner(Struct):
    options: Options
    scratch: Scratch
    following: bool

    def judge(
        self, groups: Sequence[Sequence[Turn]], tokens: dict[int, int] | None, kept: "dict[str, Diagnosis] | None"
    ) -> list[Verdict]:
        """Each group is some turns in a row. With the files' `tokens`, rows for the index are made too.

        A caller in this process may have the diagnoses `kept`.
        """
        verdicts: list[Verdict] = []
        for turns in groups:
            loaded = [self.load(turn.stored) for turn in turns]
            for place, turn in enumerate(turns):
                if turn.judged:
                    diagnosis, failure = self.diagnose(loaded, place, turn.silent_ns)
                    verdicts.append(self._verdict(loaded[place], diagnosis, failure, tokens))
                    if kept is not None:
                        kept[turn.stored.id] = diagnosis
        return verdicts

    def diagnose(self, loaded: Sequence[Loaded], place: int, silent_ns: int | None) -> tuple["Diagnosis", str | None]:
        """With the reason, if the run could not be analysed."""
        from ..analysis.diagnosis import diagnose

        own = loaded[place]
        if own.failure:
            return self.describe(own.run), own.failure
        runs = [turn.run for turn in loaded[max(0, place - EARLIER_TURNS) : place + LATER_TURNS + 1]]
        here = min(place, EARLIER_TURNS)
        conversation = Conversation(tuple(runs[:here]), tuple(runs[here + 1 :]))
        try:
            return diagnose(
                own.run, self.options, conversation, silent_ns if own.run.status == "running" else None
            ), None
        except Exception as error:  # a fault of ours in one run must not hide the others
            return self.describe(own.run), f"analysis failed: {error!r}"

    def describe(self, run: Run) -> "Diagnosis":
        """The run with no findings."""
        from ..analysis.diagnosis import Diagnosis

        return Diagnosis(run=self._masked(run), options=self.options)

    def preview(self, stored: Stored) -> RunSummary:
        """What can be said of a run while part of it may be unread."""
        run = self.load(stored).run
        return _summarise(self._masked(run), run.conversation_id)

    def load(self, stored: Stored) -> Loaded:
        raw = fetch(stored, self.scratch)
        flaws: list[tuple[int, Flaw]] = []
        try:
            return self._assemble(stored, raw, flaws)
        except Exception as error:
            file = stored.parts[0][0]
            empty = Run(id=stored.id, source=file.label, name="", status="incomplete", start_ns=0, end_ns=0, tree=())
            return Loaded(empty, file.number, {}, flaws, raw.lost, f"analysis failed: {error!r}")

    def probe(self, runs: Sequence[Stored], probe: Callable[[RawRun], object]) -> list[object]:
        return [probe(fetch(stored, self.scratch)) for stored in runs]

    def _masked(self, run: Run) -> Run:
        if self.options.redaction is None:
            return run
        from ..analysis.redaction.runs import redact_case

        return redact_case(run, Conversation(), self.options.redaction)[0]

    def _assemble(self, stored: Stored, raw: RawRun, flaws: list[tuple[int, Flaw]]) -> Loaded:
        parsed = list(raw.parse(flaws))
        spans = [(source, record) for source, record in parsed if isinstance(record, Span)]
        file = stored.parts[0][0] if len(stored.parts) == 1 or not spans else _first_file(spans)
        run = assemble(stored.id, [record for _, record in parsed], source=file.label, following=self.following)
        places = {span.span_id: (source.file.number, source.offset, len(source.text)) for source, span in spans}
        failure = None if raw.whole else "part of this run was in a file that has since been removed or rewritten"
        return Loaded(run, file.number, places, flaws, raw.lost, failure)

    def _verdict(
        self, own: Loaded, diagnosis: "Diagnosis", failure: str | None, tokens: dict[int, int] | None
    ) -> Verdict:
        summary = replace(
            _summarise(diagnosis.run, own.run.conversation_id),
            analysed=True,
            cost=diagnosis.cost,
            findings=diagnosis.findings,
            hypotheses=diagnosis.hypotheses,
            failure=failure,
        )
        rows = None
        if tokens is not None:
            from .index.rows import spool_rows

            rows = spool_rows(diagnosis, summary, own.places, tokens, self.scratch.spool)
        return Verdict(summary, own.first_file, own.flaws, own.lost, rows)


def _summarise(run: Run, conversation_id: str | None) -> RunSummary:
    """The conversation's id comes apart, since that of a redacted run may be masked."""
    prompt = run.prompt
    return RunSummary(
        id=run.id,
        source=run.source,
        name=run.name,
        status=run.status,
        start_ns=run.start_ns,
        end_ns=run.end_ns,
        spans=len(run.spans),
        has_activity=run.has_activity,
        prompt=prompt and prompt.strip()[:_PROMPT_CHARACTERS],
        answer=run.answer,
        model_calls=len(run.model_steps),
        tool_calls=run.tool_calls,
        input_tokens=run.input_tokens,
        output_tokens=run.output_tokens,
        conversation_id=conversation_id,
        user_id=run.user_id,
        service=run.service,
        version=run.version,
        models=tuple({step.name: None for step in run.model_steps}),
        tools=tuple({step.name: None for step in run.tool_steps}),
    )


def _first_file(spans: Sequence[tuple[RawRecord, Span]]) -> Location:
    """A subagent's file does not stand for its session, even if it starts first."""
    own = {raw.file.number for raw, span in spans if span.parent_id is None and DELEGATE not in span.attributes}
    delegated = {raw.file.number for raw, span in spans if DELEGATE in span.attributes} - own
    return min(spans, key=lambda pair: (pair[0].file.number in delegated, pair[1].start_ns, pair[0].file.label))[0].file
