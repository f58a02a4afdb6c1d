"""Notes what the recording lacks, which checks that disables, and the setting that would record it.

It blames nobody: every gap is a note, given once for the run.
"""

from collections.abc import Iterator

from ...loaders.runs import GapKind
from ..case import Case
from ..finding import Finding

_MESSAGES: dict[GapKind, str] = {
    "no_content": "Messages were not recorded, so replies, cuts, loops and lost context cannot be checked. "
    "Set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY (true in older packages)",
    "dropped_attributes": "The SDK dropped attributes or events, so those requests cannot be checked for cuts, lost "
    "context or unmatched entities. Raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT and OTEL_SPAN_EVENT_COUNT_LIMIT",
    "cut_values": "The recorder cut long values, so those requests cannot be checked for cuts, lost context or "
    "unmatched entities. Raise or unset OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT",
    "no_tool_spans": "Tools have no spans, so unmarked cuts and tools that never ran cannot be seen. "
    "Wrap each tool in an execute_tool span with gen_ai.tool.call.result",
    "no_tool_results": "What tools returned was not recorded, so unmarked cuts cannot be seen. "
    "Set gen_ai.tool.call.result on each tool's span",
    "no_times": "There are no times, so stalls cannot be seen. Record the run as OpenTelemetry spans to get them",
    "derived_times": "Times come from the log and include waits for approval, so a slow tool is only a note. "
    "Record the run as OpenTelemetry spans to time each call",
}
_OF_THE_WHOLE_RUN: tuple[GapKind, ...] = ("no_times", "derived_times", "no_tool_results")
_LOGS_KEEP_ONE_COPY = "The log keeps only what the model saw of each result, so unmarked cuts cannot be seen"


def find(case: Case) -> Iterator[Finding]:
    if not case.run.gaps:
        return
    is_a_log = case.run.lacks("no_times") or case.run.lacks("derived_times")
    first_step = {step.span_id: step.index for step in reversed(case.run.steps) if step.kind != "user"}
    for gap in case.run.gaps:
        kind, span_id = gap.kind, gap.span_id
        if kind in _OF_THE_WHOLE_RUN:
            span_id, step = next(iter(case.run.spans)), None
        else:
            step = first_step.get(span_id)
        message = _LOGS_KEEP_ONE_COPY if kind == "no_tool_results" and is_a_log else _MESSAGES[kind]
        yield Finding(kind="recording_gap", severity="note", layer=None, span_id=span_id, message=message, step=step)
