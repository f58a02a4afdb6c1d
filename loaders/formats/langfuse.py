"""Langfuse's downloads, API answers and bulk exports: traces with their observations, or observations alone."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ..payloads import parse_if_text
from ..spans import Span
from ..values import Json, as_dict, as_list, as_text, first, text_of
from .format import self_contained_format
from .iso_time import check_times, read_iso_time
from .scores import score_event

type Fields = dict[str, Json]

# Under the keys that Langfuse's own SDK puts on spans.
_OBSERVATION = {
    "langfuse.observation.input": ("input",),
    "langfuse.observation.output": ("output",),
    "langfuse.observation.level": ("level",),
    "langfuse.observation.model.name": ("model", "provided_model_name"),
    "langfuse.observation.model.parameters": ("model_parameters",),
    "langfuse.observation.usage_details": ("usage_details", "usage"),
    "langfuse.observation.cost_details": ("cost_details",),
    "langfuse.observation.prompt.name": ("prompt_name",),
    "langfuse.observation.prompt.version": ("prompt_version",),
    "session.id": ("session_id",),
    "user.id": ("user_id",),
}
_TRACE = {
    "langfuse.trace.name": "name",
    "langfuse.trace.input": "input",
    "langfuse.trace.output": "output",
    "langfuse.trace.tags": "tags",
    "langfuse.release": "release",
    "langfuse.version": "version",
    "langfuse.environment": "environment",
    "session.id": "session_id",
    "user.id": "user_id",
}


def _recognises(document: Fields) -> bool:
    return _is_record(document) or any(_is_record(as_dict(item)) for item in as_list(document.get("data"))[:1])


def _is_record(document: Fields) -> bool:
    if "observations" in document:
        return "trace" in document or "id" in document
    keys = document.keys()
    if not keys.isdisjoint(("parentObservationId", "parent_observation_id")):
        return True
    return "type" in keys and "id" in keys and ({"traceId", "startTime"} <= keys or {"trace_id", "start_time"} <= keys)


def _read(document: Fields) -> Iterator[Span]:
    bare = 0
    every: list[Fields] = []
    for record in [document] if _is_record(document) else map(as_dict, as_list(document.get("data"))):
        if "observations" not in record:
            every.append(_snake_cased(record))
            yield _span(every[-1], {}, [])
        elif observations := [_snake_cased(item) for item in as_list(record["observations"]) if isinstance(item, dict)]:
            every += observations
            yield from _read_trace(record, observations)
        else:
            bare += 1
    if bare:
        raise ValueError(f"{bare} Langfuse trace{'s' * (bare > 1)} without observations; fetch each trace by its id")
    check_times(every)


def _read_trace(record: Fields, observations: list[Fields]) -> Iterator[Span]:
    trace = _snake_cased(as_dict(record.get("trace")) or record)
    ids = {as_text(observation.get("id")) for observation in observations}
    tops = [item for item in observations if as_text(item.get("parent_observation_id")) not in ids] or observations
    top = min(tops, key=lambda item: as_text(item.get("start_time")))
    scores: dict[str, list[Fields]] = {}
    for score in map(_snake_cased, map(as_dict, as_list(record.get("scores") or trace.get("scores")))):
        scores.setdefault(as_text(score.get("observation_id") or top.get("id")), []).append(score)
    for observation in observations:
        observation["trace_id"] = observation.get("trace_id") or trace.get("id")
        yield _span(observation, trace if observation is top else {}, scores.get(as_text(observation.get("id")), []))


def _span(observation: Fields, trace: Fields, scores: list[Fields]) -> Span:
    trace_id, span_id = text_of(observation, "trace_id"), text_of(observation, "id")
    if not trace_id or not span_id:
        raise ValueError("an observation has no id, or names no trace")
    metadata = dict(as_dict(parse_if_text(observation.get("metadata"))))
    # A span that came in over OTLP keeps its own attributes in the metadata.
    attributes = dict(as_dict(parse_if_text(metadata.pop("attributes", None))))
    resource = as_dict(parse_if_text(metadata.pop("resourceAttributes", None)))
    scope = as_text(as_dict(parse_if_text(metadata.pop("scope", None))).get("name"))
    kind = as_text(observation.get("type")).lower() or "span"
    attributes["langfuse.observation.type"] = kind
    if metadata:
        attributes["langfuse.observation.metadata"] = metadata
    for name, keys in _OBSERVATION.items():
        if (
            value := next((observation[key] for key in keys if observation.get(key) not in (None, {})), None)
        ) is not None:
            attributes[name] = value
    attributes.update((name, trace[key]) for name, key in _TRACE.items() if trace.get(key))
    start, end = read_iso_time(observation.get("start_time")), read_iso_time(observation.get("end_time"))
    return Span(
        trace_id=trace_id,
        span_id=span_id,
        parent_id=text_of(observation, "parent_observation_id"),
        name=as_text(observation.get("name")),
        start_ns=start or end or 0,
        end_ns=end or (start if kind == "event" else None),
        attributes=attributes,
        events=tuple(
            score_event(score.get("name"), first(score, "string_value", "value"), score.get("comment"))
            for score in scores
        ),
        failed=observation.get("level") == "ERROR",
        status_message=as_text(observation.get("status_message")),
        resource=resource,
        scope=scope,
    )


def _snake_cased(record: Fields) -> Fields:
    return {_snake_case(key): value for key, value in record.items()}


@lru_cache(maxsize=1024)
def _snake_case(key: str) -> str:
    return re.sub(r"[A-Z]", lambda capital: f"_{capital[0].lower()}", key)


FORMAT = self_contained_format("Langfuse", _recognises, _read)
