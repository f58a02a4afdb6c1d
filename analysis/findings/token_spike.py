"""Flags a request that overflowed the model's context window, and names what filled it.

Spares, as notes, a jump in input tokens and a request near the window that the model still took.
"""

from collections.abc import Iterator

from ...loaders.steps import ModelStep
from ..case import Case
from ..finding import Finding, finding_at
from ..prices import price_set_for
from ..wording import Phrases

_JUMP_FACTOR = 2
_JUMP_TOKENS = 4000
_NEARLY_FULL = 0.9
_OVERFLOW = Phrases(r"""
    context.?(?:length|window|limit|size)|(?:prompt|input|request) (?:is )?too (?:long|large)|maximum context
    too many (?:input )?tokens(?!.{0,30}(?:minute|wait))|input token count|上下文.{0,6}(?:超|过长)
""")


def find(case: Case) -> Iterator[Finding]:
    last_size: dict[int, int] = {}
    reported: set[tuple[int, str]] = set()
    for step in case.run.model_steps:
        meter = case.meters[step.index]
        size, before, fullness = meter.context_tokens, last_size.get(step.thread), meter.fullness or 0
        if size:
            last_size[step.thread] = size
        if _overflowed(case, step, fullness):
            state = "overflow"
            message = f"The request{f' of {size:,} tokens' if size else ''} overflowed the context window"
        elif _NEARLY_FULL <= fullness <= 1:
            state, message = "full", f"The request of {size:,} tokens fills {fullness:.0%} of the context window"
        elif size and before and size >= _JUMP_FACTOR * before and size - before >= _JUMP_TOKENS:
            state, message = f"jump {step.index}", f"Input jumped from {before:,} to {size:,} tokens"
        elif fullness > 1:
            state, message = (
                "full",
                f"The request of {size:,} tokens is over the listed window of {meter.context_window:,}",
            )
        else:
            continue
        if (step.thread, state) not in reported:
            reported.add((step.thread, state))
            recovered = any(other.error is None for other in case.models_after(step, 3)) and step.error is not None
            severity = "warning" if state == "overflow" and not recovered else "note"
            yield finding_at(step, "token_spike", severity, "harness", message + _largest_addition(case, step))


def _overflowed(case: Case, step: ModelStep, fullness: float) -> bool:
    """A call that succeeded above the listed window had a larger one, so only a stated window is trusted."""
    if step.error is not None:
        return fullness > 1 or bool(_OVERFLOW.search(step.error[:2000]))
    if fullness <= 1:
        return False
    own = price_set_for(step, case.settings.prices)
    return step.finish == "length" or bool(step.context_window or (own and own.context_window))


def _largest_addition(case: Case, step: ModelStep) -> str:
    recent = (case.call_at(index) for index in range(max(step.index - 20, 0), step.index))
    results = [call for call in recent if call and call.step.injected_at == step.index]
    largest = max(results, key=lambda call: len(call.step.injected or ""), default=None)
    if largest is None or (size := len(largest.step.injected or "")) < _JUMP_TOKENS:
        return ""
    return f", after {size:,} characters from {largest.name}"
