"""What the store keeps of every run, and the immutable view of it that it hands out."""

from collections.abc import Sequence

from msgspec import Struct

from ..analysis.finding import SEVERITY_RANK, Finding, Hypothesis, Severity
from ..loaders.problems import Problem
from ..loaders.runs import Status


class RunSummary(Struct, frozen=True, array_like=True, gc=False):
    """A row of the run list. The fields after `analysed` are filled in once that is true."""

    id: str
    source: str
    name: str
    status: Status
    start_ns: int
    end_ns: int
    spans: int
    has_activity: bool
    revision: int = 0  # grows whenever the run, or what is said about it, changes
    analysed: bool = False
    prompt: str | None = None  # the start of the user's latest message
    answer: str | None = None
    model_calls: int = 0
    tool_calls: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    conversation_id: str | None = None
    user_id: str | None = None
    service: str | None = None
    version: str | None = None
    models: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    hypotheses: tuple[Hypothesis, ...] = ()
    failure: str | None = None  # why the run could not be analysed

    @property
    def severity(self) -> Severity | None:
        """Of the worst finding."""
        worst = None
        for finding in self.findings:
            if worst is None or SEVERITY_RANK[finding.severity] > SEVERITY_RANK[worst]:
                worst = finding.severity
        return worst

    @property
    def is_flagged(self) -> bool:
        return self.severity in ("warning", "error")


class Progress(Struct, frozen=True):
    stage: str  # "reading", "searching" or "analysing"
    fraction: float


class Snapshot(Struct, frozen=True, kw_only=True):
    runs: Sequence[RunSummary] = ()  # newest first
    hidden: Sequence[RunSummary] = ()  # with no model or tool step, when some other run has one
    flagged: int = 0
    total: int = 0  # how many runs there would be with no filter
    total_with_hidden: int = 0  # the same with the hidden ones, which does not depend on how many are analysed
    problems: Sequence[Problem] = ()
    passed_over: Sequence[Problem] = ()  # files in a folder that are not traces
    progress: Progress | None = None  # None once the backlog is read and analysed
    last_arrival_ns: int | None = None  # when the latest span came, by this machine's clock
    notices: tuple[str, ...] = ()  # for the header: a dropped connection, a source gone silent
    listening: tuple[str, ...] = ()  # the receiver's URLs
    ended: bool = False  # the sources were being followed, and all of them have ended
    error: str | None = None  # why there is nothing to show, or why reading has stopped
