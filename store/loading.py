"""Reads a run back, assembles it, and sums it up. The rules are not needed for that."""

from collections.abc import Sequence

from msgspec import Struct

from ..analysis.conversation import Conversation
from ..analysis.options import Options
from ..loaders.assembly import assemble
from ..loaders.conventions.agentsight import DELEGATE
from ..loaders.listing.fetching import Location, RawRecord, RawRun, Scratch, Stored, fetch
from ..loaders.listing.parts import Flaw
from ..loaders.runs import Run
from ..loaders.spans import Record, Span
from .summary import RunSummary
lazy from ..analysis.diagnosis import Diagnosis
lazy from ..analysis.redaction.runs import redact_case

_PROMPT_CHARACTERS = 200


class Loaded(Struct, frozen=True):
    run: Run
    first_file: int
    places: dict[str, RawRecord]  # by span
    flaws: list[tuple[int, Flaw]]
    lost: Sequence[int]
    failure: str | None = None


def load(stored: Stored, scratch: Scratch, following: bool) -> Loaded:
    raw = fetch(stored, scratch)
    flaws: list[tuple[int, Flaw]] = []
    try:
        return _assemble(stored, raw, flaws, following)
    except Exception as error:
        file = stored.parts[0][0]
        empty = Run(id=stored.id, source=file.label, name="", status="incomplete", start_ns=0, end_ns=0, tree=())
        return Loaded(empty, file.number, {}, flaws, raw.lost, f"analysis failed: {error!r}")


def masked(run: Run, options: Options) -> Run:
    if options.redaction is None:
        return run

    return redact_case(run, Conversation(), options.redaction)[0]


def summarise(
    run: Run, conversation_id: str | None, diagnosis: Diagnosis | None = None, failure: str | None = None
) -> RunSummary:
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
        analysed=diagnosis is not None,
        prompt=prompt and prompt.strip()[:_PROMPT_CHARACTERS],
        answer=run.answer,
        model_calls=len(run.model_steps),
        tool_calls=run.tool_calls,
        input_tokens=run.input_tokens,
        output_tokens=run.output_tokens,
        cost=diagnosis and diagnosis.cost,
        conversation_id=conversation_id,
        user_id=run.user_id,
        service=run.service,
        version=run.version,
        models=tuple({step.name: None for step in run.model_steps}),
        tools=tuple({step.name: None for step in run.tool_steps}),
        findings=diagnosis.findings if diagnosis else (),
        hypotheses=diagnosis.hypotheses if diagnosis else (),
        failure=failure,
    )


def _assemble(stored: Stored, raw: RawRun, flaws: list[tuple[int, Flaw]], following: bool) -> Loaded:
    records: list[Record] = []
    spans: list[tuple[RawRecord, Span]] = []
    for source in raw.records:
        record, flaw = source.parse()
        if flaw:
            line = None if source.offset is None else 1
            flaws.append((source.file.number, Flaw(source.offset or 0, line, flaw)))
        if record:
            records.append(record)
        if type(record) is Span:
            spans.append((source, record))
    file = stored.parts[0][0] if len(stored.parts) == 1 or not spans else _first_file(spans)
    run = assemble(stored.id, records, source=file.label, following=following)
    places = {span.span_id: source for source, span in spans}
    failure = None if raw.whole else "part of this run was in a file that has since been removed or rewritten"
    return Loaded(run, file.number, places, flaws, raw.lost, failure)


def _first_file(spans: Sequence[tuple[RawRecord, Span]]) -> Location:
    """A subagent's file does not stand for its session, even if it starts first."""
    own = {raw.file.number for raw, span in spans if span.parent_id is None and DELEGATE not in span.attributes}
    delegated = {raw.file.number for raw, span in spans if DELEGATE in span.attributes} - own
    return min(spans, key=lambda pair: (pair[0].file.number in delegated, pair[1].start_ns, pair[0].file.label))[0].file
