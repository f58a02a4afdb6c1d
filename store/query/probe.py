"""Looks through a run's records for words and attributes. Only the records that pass a sieve are decoded."""

from collections.abc import Collection, Iterator
from functools import lru_cache

from msgspec import Struct

from ...loaders.listing.fetching import RawRun
from ...loaders.payloads import expand, leaves
from ...loaders.spans import Record, Span
from ...loaders.values import Json, as_list, as_text
from .names import Names
from .phrases import Phrase, Snippet
from .sieve import Sieve

_SHORTEST_ID = 8  # a shorter word would start some run's id by chance

_phrase = lru_cache(256)(Phrase)
_sieve = lru_cache(256)(Sieve)


class Hit(Struct, frozen=True, gc=False):
    """Where a word was found."""

    span_id: str
    span: str  # its name, or that of a log record's event
    field: str
    snippet: Snippet


class Found(Struct, frozen=True):
    hits: tuple[Hit, ...]


class Words(Struct, frozen=True):
    text: str
    negated: bool = False


class Attribute(Struct, frozen=True):
    key: str
    values: Names | None  # None if any value will do
    negated: bool = False


class Probe(Struct, frozen=True):
    words: tuple[Words, ...] = ()
    attributes: tuple[Attribute, ...] = ()

    def __call__(self, run: RawRun) -> Found | None:
        hits: list[Hit] = []
        for words in self.words:
            hit = _first_hit(run, words.text)
            if (hit is not None) == words.negated:
                return None
            hits += [hit] if hit else []
        if any(_has_attribute(run, wanted) == wanted.negated for wanted in self.attributes):
            return None
        return Found(tuple(hits))


def _passing(run: RawRun, sieve: Sieve, resources: Collection[bytes] = ()) -> Iterator[Record]:
    """The records that pass, or that have one of these resources."""
    for raw in run.records:
        if (raw.resource in resources or sieve.passes(raw.text)) and (record := raw.parse()[0]):
            yield record


def _first_hit(run: RawRun, text: str) -> Hit | None:
    """Spans are written as they end, so the first to hold some text is usually where it arose."""
    phrase, run_id, lowered = _phrase(text), run.id, text.lower()
    if run_id.lower().startswith(lowered) and len(text) >= min(_SHORTEST_ID, len(run_id)):
        return Hit("", "", "run id", Snippet("", run_id[: len(text)], run_id[len(text) :]))
    for record in _passing(run, phrase.sieve):
        name = record.name if isinstance(record, Span) else record.event.name
        if record.span_id == lowered and len(text) >= _SHORTEST_ID:
            return Hit(record.span_id, name, "span id", Snippet("", record.span_id, ""))
        for field, value in _payloads(record):
            if snippet := phrase.find(as_text(value)):
                return Hit(record.span_id, name, field, snippet)
    return None


def _payloads(record: Record) -> Iterator[tuple[str, Json]]:
    if isinstance(record, Span):
        yield from (("status", record.status_message), *record.attributes.items(), ("name", record.name))
    for event in record.events if isinstance(record, Span) else (record.event,):
        yield from (("body", event.body), *event.attributes.items())


def _has_attribute(run: RawRun, wanted: Attribute) -> bool:
    values = wanted.values
    parts = [*wanted.key.split("."), *(values.patterns[0].split("*") if values and len(values.patterns) == 1 else ())]
    sieve = _sieve(*parts)
    return any(
        values is None or any(values.include(as_text(item)) for item in (value, *as_list(value)))
        for record in _passing(run, sieve, set(filter(sieve.passes, {raw.resource for raw in run.records})))
        for value in _values_at(wanted.key, record)
    )


def _values_at(key: str, record: Record) -> Iterator[Json]:
    """The key may go on into an attribute's JSON, as in `metadata.tenant`."""
    if isinstance(record, Span):
        groups = (record.attributes, record.resource, *(event.attributes for event in record.events))
    else:
        groups = (record.event.attributes,)
    for attributes in groups:
        for name, value in attributes.items():
            if name == key:
                yield value
            elif key.startswith(f"{name}."):
                yield from (leaf for path, leaf in leaves(expand(value)) if f"{name}.{path}" == key)
