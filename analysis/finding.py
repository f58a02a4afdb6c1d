"""What the analysis says about a run."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from ..loaders.steps import Step, ToolStep

type Severity = Literal["error", "warning", "note"]
type Layer = Literal["model", "tool", "harness"]

SEVERITY_RANK: dict[Severity, int] = {"note": 0, "warning": 1, "error": 2}


class Finding(Struct, frozen=True, array_like=True, gc=False):
    kind: str
    severity: Severity
    layer: Layer | None
    span_id: str
    message: str  # one plain sentence that quotes what the finding rests on
    step: int | None = None
    related_steps: tuple[int, ...] = ()  # the rest of the evidence: a loop's other calls, the reply that it affected
    related_run: str | None = None  # another turn of the conversation that holds some of the evidence
    tool: str | None = None
    paths: tuple[str, ...] = ()  # the fields of the tool's result that it is about
    text: str | None = None  # an entity, exactly as the reply wrote it
    start: int | None = None  # its offset in that reply, in characters

    @property
    def is_alarm(self) -> bool:
        """Notes never colour a run or change the exit status."""
        return self.severity != "note"


class Hypothesis(Struct, frozen=True, array_like=True, gc=False):
    """A likely cause: the earliest span that explains some of a run's findings."""

    layer: Layer
    span_id: str
    summary: str
    step: int | None = None
    explains: tuple[int, ...] = ()  # places in the run's findings, the cause first


def finding_at(
    step: Step,
    kind: str,
    severity: Severity,
    layer: Layer | None,
    message: str,
    *,
    related: Iterable[Step | None] = (),
    related_run: str | None = None,
    paths: Iterable[str] = (),
) -> Finding:
    """`related` may hold None, and steps from an earlier run's history, which have no place in this run."""
    return Finding(
        kind=kind,
        severity=severity,
        layer=layer,
        span_id=step.span_id,
        message=message,
        step=step.index,
        related_steps=tuple(sorted({other.index for other in related if other} - {step.index, -1})),
        related_run=related_run,
        tool=step.name if isinstance(step, ToolStep) else None,
        paths=tuple(paths),
    )
