"""A run as a playbook, with first expectations that fail while its fault is there and pass once that is fixed."""

from collections.abc import Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from ...analysis.diagnosis import Diagnosis
from ...analysis.envelope import envelope_of
from ...loaders import envelopes, playbooks
from ...loaders.messages import History, Message
from ...loaders.payloads import parse
from ...loaders.playbooks import Amendment, Call, Dialogue, Expectation, Expectations, Playbook, Reply, Result, Said
from ...loaders.problems import InputError
from ...loaders.runs import Run
from ...loaders.steps import ModelStep, ToolStep
from ...loaders.values import as_int, as_text, encode

# What the code around the model decides alone, and what a new reply could put right.
_HARNESS_FAULTS = ("truncation", "context_drop", "result_not_injected", "sampling_change")
_MODEL_FAULTS = ("unmatched_entity", "loop", "repeated_write", "swallowed_error", "empty_result", "unrun_tool",
                 "cut_output")  # fmt: skip
_REPEATS = {"loop", "repeated_write", "context_drop"}


def write_playbook(diagnosis: Diagnosis, unmasked: Diagnosis | None = None) -> str:
    return playbooks.playbook_text(playbook_of(diagnosis, unmasked))


def playbook_of(diagnosis: Diagnosis, unmasked: Diagnosis | None = None) -> Playbook:
    """Of `unmasked`, the run before redaction, only the lengths of cut results are used."""
    run = _outside_tools(diagnosis.run)
    calls = [step for step in run.model_steps if step.output or step.error is not None]
    if not any(step.output or step.context for step in calls):
        raise InputError(f"{run.source}: the run holds no messages to play again; record it with message content on")
    envelope = envelope_of(run)
    opening = [_said(message) for message in calls[0].context if message.role != "system"]
    is_asked = bool(run.user_steps and run.user_steps[0].index < calls[0].index and opening)
    playbook = Playbook(
        format=playbooks.FORMAT,
        version=playbooks.VERSION,
        input=tuple(step.text for step in run.user_steps),
        expect=_expectations(diagnosis, run),
        history=tuple(opening[:-1] if is_asked and opening[-1].role == "user" else opening),
        replies=tuple(map(_reply, calls)),
        results=tuple(_results(run, _lacking(diagnosis, envelope), unmasked.run if unmasked else run)),
        envelope=envelope,
    )
    return replace(playbook, replies=tuple(_amended(playbook, calls)))


def _outside_tools(run: Run) -> Run:
    """A replayed tool does not run, so neither does an agent inside it."""
    tools = {step.span_id for step in run.tool_steps if step.has_span}
    inside: set[str] = set()
    for node in run.tree:
        if node.span.parent_id in tools or node.span.parent_id in inside:
            inside.add(node.span.span_id)
    return replace(run, steps=tuple(step for step in run.steps if step.span_id not in inside))


def _said(message: Message) -> Said:
    calls = (Call(id=each.call_id or "", name=each.name, arguments=each.arguments) for each in message.requests)
    return Said(role=message.role, text=message.text, calls=tuple(calls), call_id=message.call_id or "")


def _reply(step: ModelStep) -> Reply:
    said = _said(step.output or Message("assistant"))
    return Reply(
        step=step.index + 1,
        agent=step.agent,
        text=said.text,
        calls=said.calls,
        finish=step.finish if step.finish in ("length", "content_filter") else "stop",
        error=None if step.output else step.error,
        input_tokens=step.usage.input_tokens,
        output_tokens=step.usage.output_tokens,
    )


def _amended(playbook: Playbook, steps: Sequence[ModelStep]) -> Iterator[Reply]:
    dialogue = Dialogue(playbook)
    said = cache(_said)
    agreed: Sequence[Message] = ()  # the dialogue is known to start with these
    for reply, step in zip(playbook.replies, steps, strict=True):
        if step.context_is_whole and step.context:
            start = len(agreed) if isinstance(step.context, History) and step.context.continues(agreed) else 0
            recorded, played = list(map(said, step.context[start:])), dialogue.messages[start:]
            agreed = step.context
            if recorded != played:
                pairs = enumerate(zip(recorded, played, strict=False))
                same = next((at for at, (a, b) in pairs if a != b), min(len(recorded), len(played)))
                reply = replace(reply, context=Amendment(keeps=start + same, adds=tuple(recorded[same:])))
        dialogue.before(reply)
        dialogue.after(reply)
        yield reply


def _lacking(diagnosis: Diagnosis, envelope: envelopes.Envelope) -> set[int]:
    """The tool steps whose whole result is not there. No harness could pass with only the model's cut copy."""
    cut = {finding.step for finding in diagnosis.findings if finding.kind == "truncation" and finding.is_alarm}
    lacking = {step.index for step in diagnosis.run.tool_steps if step.raw is None and step.index in cut}
    return lacking | {step.index for step in envelope.steps if isinstance(step, envelopes.Call) and not step.has_result}


def _results(run: Run, lacking: set[int], unmasked: Run) -> Iterator[Result]:
    lengths = {step.span_id: len(step.raw or "") for step in unmasked.tool_steps}
    textual: set[str] = set()
    for span in run.spans.values():
        if length := as_int(span.attributes.get(playbooks.RESULT_LENGTH)):
            lengths[span.span_id] = lengths[span.parent_id or ""] = length  # the framework's span may be the step's
        if playbooks.RETURNED_TEXT in span.attributes:
            textual.add(as_text(span.attributes.get("gen_ai.tool.name")))
    for step in _ran(run):
        text = step.result or ""
        # A cut depends on the exact text, so data is written out only if it spells that text again.
        is_data = step.name not in textual and encode(parse(text)) == text and not text.startswith('"')
        has_raised = step.error is not None and (step.raw is None or bool(step.error))  # not an error body
        result = Result(
            step=step.index + 1,
            call_id=step.call_id or "",
            name=step.name,
            arguments=step.arguments,
            result=None if has_raised else parse(text) if is_data else step.result,
            is_text=step.name in textual and not is_data and parse(text) != text,
            is_recorded=step.index not in lacking or step.error is not None,
            error=step.error if has_raised else None,
            shortened_by=max(lengths.get(step.span_id, 0) - len(text), 0) if step.delivery == "cut" else 0,
        )
        yield result if step.injected == result.text else replace(result, injected=step.injected)


def _ran(run: Run) -> list[ToolStep]:
    """Where tools have spans, a request without one was turned down by the framework."""
    return [step for step in run.tool_steps if step.has_span] or list(run.tool_steps)


def _expectations(diagnosis: Diagnosis, run: Run) -> Expectations:
    found = {finding.kind for finding in diagnosis.findings if finding.is_alarm}
    last = next((step.index for step in reversed(run.model_steps) if step.reply), None)
    supported = (c.mention.text for c in diagnosis.claims if c.mention.step == last and c.support != "unmatched")
    entities = tuple(dict.fromkeys(supported))
    ran = _ran(run)
    needed = {(step.name, as_text(step.arguments)): step for step in ran}.values() if found & _REPEATS else ran
    return Expectations(
        mock=Expectation(tools=tuple(step.name for step in ran), entities=entities, no_findings=_HARNESS_FAULTS),
        live=Expectation(
            tools=tuple(step.name for step in needed),
            entities=entities,
            no_findings=tuple(kind for kind in _MODEL_FAULTS if kind in found),
        ),
    )
