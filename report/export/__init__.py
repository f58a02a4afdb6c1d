"""A run as a file to hand to somebody else. A format is a function of a diagnosis, and a line in the table."""

from collections.abc import Callable
from pathlib import PurePath

from msgspec import Struct
from msgspec.structs import replace

from ...analysis.conversation import Conversation
from ...analysis.diagnosis import Diagnosis, diagnose
from ...analysis.envelope import envelope_of
from ...analysis.redaction import RedactionSettings
from ...analysis.redaction.redactor import Redactor
from ...analysis.redaction.runs import redact_runs
from ...loaders import playbooks
from ...loaders.envelopes import envelope_text
from .markdown import incident_report
from .notice import redaction_notice
from .otlp import otlp_lines
from .playbook import write_playbook


class ExportFormat(Struct, frozen=True):
    suffix: str
    description: str
    write: Callable[[Diagnosis], str]
    write_masked: Callable[[Diagnosis, Diagnosis], str] | None = None  # if it needs the unmasked run too, second


class Export(Struct, frozen=True):
    text: str
    notice: str  # what was masked, and what cannot be recognised


def _otlp(diagnosis: Diagnosis) -> str:
    """The conversation's other turns go too, but only if a finding rests on them."""
    runs = (*diagnosis.conversation.earlier, diagnosis.run, *diagnosis.conversation.later)
    if (
        len(runs) > 1
        and diagnose(diagnosis.run, replace(diagnosis.options, redaction=None)).findings == diagnosis.findings
    ):
        runs = (diagnosis.run,)
    return "".join(otlp_lines(span for run in runs for span in run.spans.values()))


def _envelope(diagnosis: Diagnosis) -> str:
    return envelope_text(envelope_of(diagnosis.run))


FORMATS = {
    "markdown": ExportFormat(".md", "an incident report, for a ticket or a model", incident_report),
    "otlp": ExportFormat(".jsonl", "the trace itself, which opens again with the same findings", _otlp),
    "envelope": ExportFormat(".envelope.json", "a baseline to commit, for diff and check --baseline", _envelope),
    "playbook": ExportFormat(playbooks.SUFFIX, "a regression test, for replay", write_playbook, write_playbook),
}


def format_for(path: PurePath) -> str:
    return next((name for name, each in FORMATS.items() if path.name.lower().endswith(each.suffix)), "otlp")


def export(diagnosis: Diagnosis, format_name: str, redaction: RedactionSettings | None) -> Export:
    chosen = FORMATS[format_name]
    if redaction is None:
        return Export(chosen.write(diagnosis), "Not redacted: this holds whatever the run held.")
    masked = _redacted(diagnosis, redaction)
    text = chosen.write_masked(masked, diagnosis) if chosen.write_masked else chosen.write(masked)
    return Export(text, redaction_notice(text))


def _redacted(diagnosis: Diagnosis, settings: RedactionSettings) -> Diagnosis:
    """Findings quote the run, so they are found again in the masked one."""
    redactor = Redactor(settings)
    earlier, later = diagnosis.conversation.earlier, diagnosis.conversation.later
    runs = tuple(
        replace(run, id=redactor.mask_text(run.id)) for run in redact_runs((*earlier, diagnosis.run, *later), redactor)
    )
    conversation = Conversation(runs[: len(earlier)], runs[len(earlier) + 1 :])
    masked = diagnose(runs[len(earlier)], replace(diagnosis.options, redaction=None), conversation)
    if masked.options.reference:  # a finding may quote a trusted record, which is no part of the run
        redactor.learn([finding.message for finding in masked.findings])
        findings = tuple(replace(each, message=redactor.mask_text(each.message)) for each in masked.findings)
        causes = tuple(replace(each, summary=redactor.mask_text(each.summary)) for each in masked.hypotheses)
        masked = replace(masked, findings=findings, hypotheses=causes)
    return replace(masked, options=replace(masked.options, redaction=settings))
