"""What differs between two runs, and the first step at which they part."""

from ...loaders.envelopes import Envelope
from ..diagnosis import Diagnosis
from ..envelope import envelope_of
from ..redaction import RedactionSettings
from .changes import AREAS, Area, Diff
from .setups import compare_setups
from .steps import compare_steps, mark_divergence
lazy from .masked import masked_alike

type Side = Diagnosis | Envelope


def diff(a: Side, b: Side, redaction: RedactionSettings | None = None, *, always_masked: bool = False) -> Diff:
    """`redaction` says how to mask one side, should the other turn out to be masked."""
    before, after = (side if isinstance(side, Envelope) else envelope_of(side.run) for side in (a, b))
    if always_masked or before.is_redacted or after.is_redacted:
        before, after = masked_alike(a, b, redaction or RedactionSettings())
    return diff_envelopes(before, after)


def diff_envelopes(a: Envelope, b: Envelope) -> Diff:
    settings, unknown_settings = compare_setups(a, b)
    rows, unknown_steps = compare_steps(a, b)
    rows, first = mark_divergence(rows)
    unknown: tuple[Area, ...] = tuple(area for area in AREAS if area in unknown_settings | unknown_steps)
    return Diff(a=a, b=b, settings=tuple(settings), rows=tuple(rows), first=first, unknown=unknown)
