"""A run's envelope, free of times and of the way that its framework wrote things down."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from typing import TypedDict

import msgspec
from msgspec.structs import replace

from ..loaders.assembly.gaps import value_limit
from ..loaders.envelopes import Action, Call, Entry, Envelope, Input, Passage, Reply, Search, Setup
from ..loaders.payloads import expand, parse
from ..loaders.runs import Run
from ..loaders.steps import HarnessStep, ModelStep, RetrievalStep, Step, ToolStep, UserStep
from .baseline import Baseline, baseline_from
from .redaction.placeholders import PLACEHOLDER

_DOCUMENTS = "{retrieved documents}"
_SEVERAL_DOCUMENTS = re.compile(rf"{re.escape(_DOCUMENTS)}(?:[\s\d.*-]*{re.escape(_DOCUMENTS)})+")
_RECENT_DOCUMENTS = 50
_SHORTEST_DOCUMENT = 20


class _Place(TypedDict):
    index: int
    round: int
    span_id: str
    agent: str
    thread: int


def envelope_of(run: Run) -> Envelope:
    cut = value_limit(list(run.spans.values())) if run.lacks("cut_values") else None
    cut_spans = cut[1] if cut else set[str]()
    damaged = {
        step.span_id
        for step in run.model_steps
        if not step.context or step.span_id in cut_spans or run.spans[step.span_id].dropped_attributes
    }
    told = list(_without_documents(run.steps))
    steps = [entry for step in told for entry in _entries(step, cut_spans)]
    last_reply = next((step for step in reversed(steps) if isinstance(step, Reply) and step.to == "user"), None)
    if run.answer and run.steps and (last_reply is None or last_reply.text.strip() != run.answer.strip()):
        steps.append(Reply(text=run.answer, **_place(run.steps[-1])))
    envelope = Envelope(
        run_id=run.id,
        name=run.name,
        recorders=tuple(sorted({run.spans[step.span_id].scope or run.service or "" for step in run.model_steps})),
        unrecorded=_unrecorded(run, steps),
        setups=_setups([step for step in told if isinstance(step, ModelStep)], damaged),
        harness=run.harness,
        steps=tuple(steps),
    )
    return replace(envelope, is_redacted=bool(PLACEHOLDER.search(msgspec.json.encode(envelope).decode())))


def baseline_of(envelope: Envelope) -> Baseline:
    """The shapes of a known good run's results, for `schema_drift`."""
    return baseline_from(
        (step.name, step.result) for step in envelope.steps if isinstance(step, Call) and step.error is None
    )


def content_hash(text: str | None) -> str | None:
    return None if text is None else sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:12]


def _without_documents(steps: Iterable[Step]) -> Iterator[Step]:
    """Retrieved text that was pasted into a prompt is retrieval, so the prompt is kept as its template."""
    recent: deque[str] = deque(maxlen=_RECENT_DOCUMENTS)

    @cache
    def template(prompt: str) -> str:
        for text in sorted(recent, key=len, reverse=True):
            prompt = prompt.replace(text, _DOCUMENTS)
        return _SEVERAL_DOCUMENTS.sub(_DOCUMENTS, prompt)

    for step in steps:
        if isinstance(step, RetrievalStep):
            texts = ((document.text or "").strip() for document in step.documents)
            recent.extend(text for text in texts if len(text) >= _SHORTEST_DOCUMENT and text != step.query)
        if recent and isinstance(step, ModelStep) and step.system_prompt:
            yield replace(step, system_prompt=template(step.system_prompt))
        elif recent and isinstance(step, UserStep):
            yield replace(step, text=template(step.text))
        else:
            yield step


def _setups(calls: list[ModelStep], damaged: set[str]) -> tuple[Setup, ...]:
    """Each agent's distinct settings, in order of first use. A damaged span speaks only if no other can."""
    recorded_well = {step.agent for step in calls if step.span_id not in damaged}
    setups: dict[bytes, Setup] = {}
    latest: dict[str, tuple[object, bytes]] = {}
    for step in calls:
        is_whole = step.span_id not in damaged
        given = (step.agent, step.name, step.sampling, step.system_prompt, step.tools)
        earlier, key = latest.get(step.agent, (None, b""))
        if not is_whole and (step.agent in recorded_well or earlier):
            if not earlier:
                continue
        elif given != earlier or step.snapshot not in (None, setups[key].snapshot):
            # A call that failed has no snapshot, which is no other setup.
            key = msgspec.json.encode(given, order="deterministic")
            if key in setups and step.snapshot and setups[key].snapshot not in (None, step.snapshot):
                key += step.snapshot.encode()
            latest[step.agent] = given, key
        setup = setups.get(key) or _setup(step, is_whole)
        setups[key] = replace(setup, snapshot=setup.snapshot or step.snapshot, calls=setup.calls + 1)
    return tuple(setups.values())


def _setup(step: ModelStep, is_whole: bool) -> Setup:
    return Setup(
        agent=step.agent,
        model=step.name or None,
        sampling=step.sampling and dict(sorted(step.sampling.items())),
        system_prompt=step.system_prompt,
        tools=None if step.tools is None else tuple(sorted(step.tools, key=lambda tool: tool.name)),
        is_whole=is_whole,
        span_id=step.span_id,
        calls=0,
    )


def _place(step: Step) -> _Place:
    asked_at = step.requested_at if isinstance(step, ToolStep) else None
    return _Place(
        index=step.index,
        round=step.index if asked_at is None else asked_at,
        span_id=step.span_id,
        agent=step.agent,
        thread=step.thread,
    )


def _entries(step: Step, cut: set[str]) -> Iterator[Entry]:
    """A model call that only asks for tools is no entry: the calls say all that it did."""
    match step:
        case UserStep():
            yield Input(text=step.text, **_place(step))
        case ModelStep():
            if text := step.reply or step.handoff:
                yield Reply(text=text, to="user" if step.reply else "agent", **_place(step))
        case ToolStep():
            yield _call(step, step.span_id in cut)
        case RetrievalStep():
            documents = tuple(
                Passage(id=each.id, score=each.score, hash=content_hash(each.text), text=each.text)
                for each in step.documents
            )
            yield Search(name=step.name, query=step.query, documents=documents, error=step.error, **_place(step))
        case HarnessStep():
            yield Action(name=step.name, detail=step.detail, **_place(step))


def _call(step: ToolStep, is_cut_by_recorder: bool) -> Call:
    result = None if step.result is None else expand(parse(step.result))
    return Call(
        name=step.name,
        arguments=expand(step.arguments),
        has_result=step.result is not None and not (is_cut_by_recorder and isinstance(result, str)),
        result=result,
        error=step.error,
        delivery=step.delivery,
        injected=step.injected if step.raw is not None and step.delivery in ("cut", "changed") else None,
        **_place(step),
    )


def _unrecorded(run: Run, steps: list[Entry]) -> tuple[str, ...]:
    calls = [step for step in steps if isinstance(step, Call)]
    # Without tool spans, the calls are known only from the model's output.
    has_all_output = all(step.output or step.error is not None for step in run.model_steps)
    lacks = {
        "input": not any(isinstance(step, Input) for step in steps),
        "path": not has_all_output and not any(step.has_span for step in run.tool_steps),
        "tool_arguments": bool(calls) and all(call.arguments is None for call in calls),
        "answer": run.answer is None and not has_all_output,
    }
    return tuple(area for area, is_lacking in lacks.items() if is_lacking)
