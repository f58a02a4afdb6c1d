"""Runs as the JSON objects of `check` and `show`. Their fields are a public contract."""

from ..analysis.finding import Finding, Hypothesis
from ..loaders.steps import HarnessStep, ModelStep, RetrievalStep, Step, ToolStep
from ..store.summary import RunSummary
lazy from ..analysis.diagnosis import Diagnosis

type JsonObject = dict[str, object]


def run_object(run: RunSummary) -> JsonObject:
    return {
        "id": run.id,
        "source": run.source,
        "name": run.name,
        "status": run.status,
        "start_ns": run.start_ns,
        "end_ns": run.end_ns,
        "conversation_id": run.conversation_id,
        "spans": run.spans,
        "model_calls": run.model_calls,
        "tool_calls": run.tool_calls,
        "input_tokens": run.input_tokens,
        "output_tokens": run.output_tokens,
        "cost": run.cost,
        "answer": run.answer,
        "findings": [finding_object(finding) for finding in run.findings],
        "hypotheses": [_hypothesis_object(hypothesis) for hypothesis in run.hypotheses],
        "failure": run.failure,
    }


def finding_object(finding: Finding) -> JsonObject:
    return {
        "kind": finding.kind,
        "severity": finding.severity,
        "layer": finding.layer,
        "span_id": finding.span_id,
        "step": finding.step,
        "tool": finding.tool,
        "text": finding.text,
        "start": finding.start,
        "message": finding.message,
    }


def _hypothesis_object(cause: Hypothesis) -> JsonObject:
    return {"layer": cause.layer, "span_id": cause.span_id, "step": cause.step, "summary": cause.summary}


def run_with_steps(summary: RunSummary, diagnosis: Diagnosis) -> JsonObject:
    return run_object(summary) | {"steps": [_step_object(step, diagnosis) for step in diagnosis.run.steps]}


def _step_object(step: Step, diagnosis: Diagnosis) -> JsonObject:
    place: JsonObject = {"kind": step.kind, "span_id": step.span_id, "name": step.name, "agent": step.agent or None}
    return place | {"start_ns": step.start_ns, "end_ns": step.end_ns} | _details(step, diagnosis)


def _details(step: Step, diagnosis: Diagnosis) -> JsonObject:
    if isinstance(step, ToolStep):
        return {
            "arguments": step.arguments,
            "raw": step.raw,
            "injected": step.injected,
            "delivery": step.delivery,
            "error": step.error,
            "write": step.index in diagnosis.writes,
        }
    if isinstance(step, ModelStep):
        meter, requests = diagnosis.meters.get(step.index), step.output.requests if step.output else ()
        return {
            "reply": step.reply,
            "handoff": step.handoff,
            "requests": [{"name": request.name, "arguments": request.arguments} for request in requests],
            "finish": step.finish,
            "sampling": step.sampling,
            "input_tokens": step.usage.input_tokens,
            "cached_tokens": step.usage.cache_read_tokens,
            "output_tokens": step.usage.output_tokens,
            "cost": meter and meter.cost,
            "context_window": meter and meter.context_window,
            "error": step.error,
        }
    if isinstance(step, RetrievalStep):
        return {"query": step.query, "documents": step.documents, "error": step.error}
    if isinstance(step, HarnessStep):
        return {"detail": step.detail, "before": step.before, "after": step.after}
    return {"text": step.text}
