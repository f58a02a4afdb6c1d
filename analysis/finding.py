"""What the analysis says about a run."""

from typing import Literal

from msgspec import Struct

Severity = Literal["error", "warning", "note"]
Layer = Literal["model", "tool", "harness"]

SEVERITY_RANK: dict[Severity, int] = {"note": 0, "warning": 1, "error": 2}


class Finding(Struct, frozen=True, kw_only=True):
    kind: str
    severity: Severity
    layer: Layer | None
    span_id: str
    message: str  # one plain sentence that quotes what the finding rests on
    step: int | None = None
    related_steps: tuple[int, ...] = ()  # the other steps of the evidence, such as a loop's earlier calls
    tool: str | None = None
    text: str | None = None  # an entity, exactly as the reply wrote it
    start: int | None = None  # its offset in that reply, in characters

    @property
    def is_alarm(self) -> bool:
        """Notes never colour a run or change the exit status."""
        return self.severity != "note"


class Hypothesis(Struct, frozen=True, kw_only=True):
    """A likely cause: the earliest span that explains some of a run's findings."""

    layer: Layer
    span_id: str
    summary: str
    step: int | None = None
    explains: tuple[int, ...] = ()  # places in the run's findings, the cause first
