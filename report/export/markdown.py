"""An incident report: the likely cause, the evidence, raw against injected, and the steps."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from rapidfuzz.distance import Prefix

from ...analysis.diagnosis import Diagnosis
from ...analysis.finding import Finding
from ...analysis.plurals import counted
from ...analysis.wording import shorten
from ...loaders.payloads import unescape
from ...loaders.runs import Run
from ...loaders.steps import HarnessStep, ModelStep, RetrievalStep, Step, ToolStep, UserStep
from ...loaders.values import as_text
from ..units import clock, cost, duration
from .markup import block, code, prose
from .notice import redaction_notice

_ESCAPED_CHARACTERS = re.compile(r"(?<!\\)(?:\\++u(?!00[0-7])[0-9a-fA-F]{4})+")
_LONGEST_BLOCK = 3000
_MOST_STEPS = 120
_MOST_PAYLOADS = 8


def incident_report(diagnosis: Diagnosis) -> str:
    run = diagnosis.run
    sections = {
        "Likely cause": _causes(diagnosis),
        "Question and answer": _exchange(run),
        "Evidence": _evidence(diagnosis),
        "Raw against injected": _payloads(diagnosis),
        "Steps": ["\n".join(_steps(diagnosis))],
    }
    parts = [f"# Run {code(run.id)}", "\n".join(_facts(diagnosis))]
    for title, paragraphs in sections.items():
        if body := "\n\n".join(paragraphs):
            parts += [f"## {title}", body]
    text = "\n\n".join(parts) + "\n"
    return text if diagnosis.options.redaction is None else f"{text}\n---\n\n{prose(redaction_notice(text))}\n"


def _facts(diagnosis: Diagnosis) -> Iterator[str]:
    run = diagnosis.run
    yield f"- Agent: {code(run.name)}" + (f", version {code(run.version)}" if run.version else "")
    if models := sorted({step.snapshot or step.name for step in run.model_steps} - {""}):
        yield f"- Model: {', '.join(map(code, models))}"
    if run.has_times:
        yield f"- Started: {clock(run.start_ns, '%Y-%m-%d %H:%M:%S %z')}; took {duration(run.end_ns - run.start_ns)}"
    totals = [run.status, counted(len(run.model_steps), "model call"), counted(len(run.tool_steps), "tool call")]
    if run.input_tokens is not None:
        totals.append(f"{run.input_tokens:,} tokens in and {run.output_tokens or 0:,} out")
    if diagnosis.cost is not None:
        totals.append(cost(diagnosis.cost))
    yield f"- Run: {', '.join(totals)}"
    yield f"- File: {code(PurePath(run.source).name)}"


def _where(step: int | None, span_id: str) -> str:
    return f"span {code(span_id)}" if step is None else f"step {step + 1}, span {code(span_id)}"


def _causes(diagnosis: Diagnosis) -> Iterator[str]:
    for number, cause in enumerate(diagnosis.hypotheses, 1):
        yield f"{number}. **{cause.layer}**: {prose(cause.summary)} ({_where(cause.step, cause.span_id)})"
    if not diagnosis.hypotheses:
        yield "No rule found a cause. That is not a pass: a plausible wrong record leaves no sign."
        if diagnosis.rests_on:
            yield "The answer rests on:"
            yield "\n".join(
                f"- {code(each.text)}, from {code(each.path or each.place)} at step {each.step + 1}"
                for each in diagnosis.rests_on[:_MOST_STEPS]
            )


def _exchange(run: Run) -> Iterator[str]:
    for label, text in (("The user's latest message:", run.prompt), ("The answer:", run.answer)):
        if text:
            yield from (label, _excerpt(text))


def _evidence(diagnosis: Diagnosis) -> list[str]:
    return ["\n".join(map(_finding, sorted(diagnosis.findings, key=lambda finding: not finding.is_alarm)))]


def _finding(finding: Finding) -> str:
    where = _where(finding.step, finding.span_id)
    return f"- **{finding.severity}** {code(finding.kind)}: {prose(finding.message)} ({where})"


def _payloads(diagnosis: Diagnosis) -> Iterator[str]:
    """Those of the calls that a finding points to, and then of any other whose result was not delivered whole."""
    alarms = [finding for finding in diagnosis.findings if finding.is_alarm]
    cited = {step for finding in alarms for step in (finding.step, *finding.related_steps[:1])}
    calls = [s for s in diagnosis.run.tool_steps if s.index in cited or s.delivery in ("cut", "changed", "never")]
    for call in sorted(calls, key=lambda call: call.index not in cited)[:_MOST_PAYLOADS]:
        yield f"### Step {call.index + 1}: {_call(call)}"
        raw, injected = (None if text is None else _readable(text) for text in (call.raw, call.injected))
        if call.error:
            yield from ("The call failed:", _excerpt(call.error))
        if call.delivery in ("same", "reformatted") and raw is not None:
            yield from ("The tool returned this, and the model saw the same:", _excerpt(raw))
            continue
        parting = Prefix.similarity(raw or "", injected or "")
        if raw is None:
            yield "The raw result was not recorded."
        else:
            yield from ("Raw, as the tool returned it:", _excerpt(raw, parting))
        if injected is not None:
            yield from (f"Injected, as the model saw it ({call.delivery}):", _excerpt(injected, parting))
            if raw is not None and call.delivery == "cut" and 2 * parting > len(injected):
                yield from ("Raw, from where the two part:", _excerpt(raw[parting : parting + _LONGEST_BLOCK // 3]))
        elif call.delivery == "never":
            yield "The result reached no later request."


def _readable(payload: str) -> str:
    """As recorded, but with Chinese and the like in place of their escapes."""
    return _ESCAPED_CHARACTERS.sub(lambda match: unescape(re.sub(r"\\+", r"\\", match[0])), payload)


def _excerpt(text: str, around: int = 0) -> str:
    """What is left out is said outside the block, so that it is not taken for the harness's cut."""
    start = max(min(around - _LONGEST_BLOCK // 2, len(text) - _LONGEST_BLOCK), 0)
    shown = text[start : start + _LONGEST_BLOCK]
    if len(shown) == len(text):
        return block(text)
    return f"{block(shown)}\n\n(Characters {start + 1:,} to {start + len(shown):,} of {len(text):,}.)"


def _steps(diagnosis: Diagnosis) -> Iterator[str]:
    """Of a long run: the start, the end and the steps around each finding."""
    steps = diagnosis.run.steps
    flags: dict[int, dict[str, None]] = {}
    for finding in diagnosis.findings:
        if finding.is_alarm and finding.step is not None:
            flags.setdefault(finding.step, {})[finding.kind] = None
    wanted = {*range(_MOST_STEPS // 2), *range(len(steps) - _MOST_STEPS // 2, len(steps))}
    wanted |= {near for step in flags for near in range(step - 2, step + 3)}
    for step in steps:
        if step.index in wanted:
            marks = "".join(f" **←** {code(kind)}" for kind in flags.get(step.index, ()))
            yield f"- {step.index + 1} {_step(step)}{marks}"
        elif step.index - 1 in wanted:
            yield "- …"


def _call(call: ToolStep) -> str:
    return code(f"{call.name}({shorten(as_text(call.arguments), 120)})")


def _step(step: Step) -> str:
    match step:
        case UserStep():
            return f"user: {prose(shorten(step.text, 200))}"
        case ModelStep():
            asked = [request.name for request in step.output.requests] if step.output else []
            did = f"asks for {', '.join(asked)}" if asked else step.reply or step.handoff or "nothing recorded"
            return f"model: {prose(shorten(did if step.error is None else f'failed: {step.error}', 200))}"
        case ToolStep():
            outcome = f"failed: {step.error}" if step.error is not None else _readable(step.result or "")
            return f"tool: {_call(step)}" + (f" → {code(shorten(outcome, 160))}" if outcome else "")
        case RetrievalStep():
            return (
                f"retrieval: {code(shorten(step.query or step.name, 120))} → {counted(len(step.documents), 'document')}"
            )
        case HarnessStep():
            return f"harness: {step.name}, {prose(step.detail)}"
