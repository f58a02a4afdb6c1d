"""The rules. Each is a function `find(case)` in the file that bears its finding's name."""

from collections.abc import Callable, Iterable

from ..case import Case
from ..finding import Finding
from . import (
    context_drop,
    cut_output,
    empty_result,
    inconsistent_result,
    loop,
    model_error,
    recording_gap,
    reference_mismatch,
    repeated_write,
    result_not_injected,
    sampling_change,
    schema_drift,
    stall,
    swallowed_error,
    token_spike,
    truncation,
    unmatched_entity,
    unrun_tool,
    user_pushback,
)

type Rule = Callable[[Case], Iterable[Finding]]

# A rule can read the findings of those above it.
RULES: dict[str, Rule] = {
    "unmatched_entity": unmatched_entity.find,
    "truncation": truncation.find,
    "result_not_injected": result_not_injected.find,
    "context_drop": context_drop.find,
    "loop": loop.find,
    "stall": stall.find,
    "empty_result": empty_result.find,
    "swallowed_error": swallowed_error.find,
    "schema_drift": schema_drift.find,
    "inconsistent_result": inconsistent_result.find,
    "repeated_write": repeated_write.find,
    "reference_mismatch": reference_mismatch.find,
    "unrun_tool": unrun_tool.find,
    "cut_output": cut_output.find,
    "sampling_change": sampling_change.find,
    "model_error": model_error.find,
    "token_spike": token_spike.find,
    "user_pushback": user_pushback.find,
    "recording_gap": recording_gap.find,
}
