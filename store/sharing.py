"""Most of what a summary says has been said of other runs too, so those that are kept share one copy of it."""

from collections.abc import Hashable
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from .summary import RunSummary

_OF_A_RUN = ("name", "status", "service", "version", "models", "tools")
_OF_A_FINDING = ("kind", "severity", "layer", "message", "related_steps", "tool", "paths")
_OF_A_HYPOTHESIS = ("layer", "summary", "explains")


def compact(summary: RunSummary) -> RunSummary:
    """An equal summary that takes less memory."""
    return replace(
        _sharing(summary, _OF_A_RUN),
        findings=tuple([_sharing(finding, _OF_A_FINDING) for finding in summary.findings]),
        hypotheses=tuple([_sharing(hypothesis, _OF_A_HYPOTHESIS) for hypothesis in summary.hypotheses]),
    )


def _sharing[S: Struct](value: S, fields: tuple[str, ...]) -> S:
    return replace(value, **{field: _first_copy(getattr(value, field)) for field in fields})


@lru_cache(maxsize=2048)
def _first_copy(value: Hashable) -> Hashable:
    return value
