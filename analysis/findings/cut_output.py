"""Flags model output that ends on the token limit, a content filter, or a stop sequence in mid-thought.

Spares a stop sequence after a finished thought, a probe that asked for a token or two, and output that was continued.
"""

from collections.abc import Iterator

from ...loaders.steps import ModelStep
from ...loaders.values import as_int
from ..case import Case
from ..finding import Finding, finding_at
from ..wording import quote

_PROBE_TOKENS = 5
_CAUSES = {"length": "the token limit", "content_filter": "a content filter", "stop_sequence": "a stop sequence"}
_CLOSERS = tuple(".!?。！？…\"'”’)）]}>`*|")


def find(case: Case) -> Iterator[Finding]:
    for step in case.run.model_steps:
        if step.finish not in _CAUSES or (step.finish == "stop_sequence" and not _ends_mid_thought(step)):
            continue
        if step.error is not None:
            continue  # `model_error` has it
        limit = as_int((step.sampling or {}).get("max_tokens"))
        if step.finish == "length" and (limit or step.usage.output_tokens or _PROBE_TOKENS + 1) <= _PROBE_TOKENS:
            continue
        text = (step.reply or (step.output.text if step.output else "")).rstrip()
        message = f"The {'reply' if step.reply else 'output'} was cut off by {_CAUSES[step.finish]}"
        message += f" of {limit:,}" if limit and step.finish == "length" else ""
        message += f", at {quote('…' * (len(text) > 30) + text[-30:])}" if text else ""
        was_continued = any(other.finish not in _CAUSES and other.error is None for other in case.models_after(step, 3))
        yield finding_at(step, "cut_output", "note" if was_continued else "warning", "harness", message)


def _ends_mid_thought(step: ModelStep) -> bool:
    """A label or a number needs no full stop."""
    last_line = (step.reply or "").rstrip().rpartition("\n")[2]
    is_prose = last_line.count(" ") >= 3 or (not last_line.isascii() and len(last_line) >= 8)
    return (is_prose and not last_line.endswith(_CLOSERS)) or last_line.endswith((":", ",", "：", "，"))
