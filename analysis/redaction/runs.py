"""Redacting spans and log records, and the runs that are assembled from them."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ...loaders.assembly import assemble
from ...loaders.assembly.gaps import value_limit
from ...loaders.payloads import expand, parse
from ...loaders.runs import Run
from ...loaders.spans import Event, Record, Span
from ...loaders.values import Json
from ..conversation import Conversation
from .keys import names_a_person
from .redactor import Redactor
from .settings import RedactionSettings


def redact_case(run: Run, conversation: Conversation, settings: RedactionSettings) -> tuple[Run, Conversation]:
    """A run and its other turns, masked together."""
    runs = redact_runs((*conversation.earlier, run, *conversation.later), Redactor(settings))
    place = len(conversation.earlier)
    return runs[place], Conversation(runs[:place], runs[place + 1 :])


def redact_runs(runs: Sequence[Run], redactor: Redactor) -> tuple[Run, ...]:
    """Each run is assembled anew from its masked spans, so that nothing derived from them can hold a value back."""
    spans = [sorted(run.spans.values(), key=lambda span: span.start_ns) for run in runs]
    for run, records in zip(runs, spans, strict=True):
        redactor.learn([run.id, run.source])
        learn_records(records, redactor)
        for call in run.tool_steps:
            if call.result and names_a_person(call.name):  # the `name` that `get_customer` returns is a person's
                redactor.learn(expand(parse(call.result)), (call.name,))
    return tuple(_masked_run(run, records, redactor) for run, records in zip(runs, spans, strict=True))


def _masked_run(run: Run, spans: list[Span], redactor: Redactor) -> Run:
    masked = [_mask_span(span, redactor) for span in spans]
    if run.lacks("cut_values") and (cut := value_limit([run.spans[step.span_id] for step in run.steps])):
        masked = [_cut_again(span, original, cut[0]) for span, original in zip(masked, spans, strict=True)]
    return assemble(run.id, masked, source=redactor.mask_text(run.source), following=run.status == "running")


def _cut_again(span: Span, original: Span, limit: int) -> Span:
    """Their common length is the only sign that the recorder cut some values, so masking must not change it."""
    attributes = dict(span.attributes)
    for (key, value), before in zip(span.attributes.items(), original.attributes.values(), strict=False):
        if isinstance(value, str) and isinstance(before, str) and len(before) <= limit:
            attributes[key] = value[:limit].ljust(limit if len(before) == limit else 0)
    return replace(span, attributes=attributes)


def learn_records(records: Sequence[Record], redactor: Redactor) -> None:
    for record in records:
        for value in _values_of(record):
            redactor.learn(value)


def _values_of(record: Record) -> Iterator[Json]:
    if isinstance(record, Span):
        yield from (record.name, record.attributes, record.status_message, record.resource)
    for event in record.events if isinstance(record, Span) else (record.event,):
        yield from (event.name, event.attributes, event.body)


def _mask_span(span: Span, redactor: Redactor) -> Span:
    return replace(
        span,
        name=redactor.mask_text(span.name),
        attributes=redactor.mask_fields(span.attributes),
        events=tuple(_mask_event(event, redactor) for event in span.events),
        status_message=redactor.mask_text(span.status_message),
        resource=redactor.mask_fields(span.resource),
    )


def _mask_event(event: Event, redactor: Redactor) -> Event:
    return Event(
        redactor.mask_text(event.name), event.time_ns, redactor.mask_fields(event.attributes), redactor.mask(event.body)
    )
