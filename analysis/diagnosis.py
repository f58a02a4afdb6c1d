"""All that the analysis says about one run."""

from msgspec import Struct

from ..loaders.runs import Run
from .conversation import Conversation
from .finding import Finding, Hypothesis
from .settings import AnalysisSettings


class Options(Struct, frozen=True):
    """All that findings depend on besides the run and its conversation."""

    settings: AnalysisSettings = AnalysisSettings()


class Diagnosis(Struct, frozen=True, kw_only=True, eq=False):
    run: Run
    findings: tuple[Finding, ...] = ()  # in time order
    hypotheses: tuple[Hypothesis, ...] = ()  # the likeliest first
    cost: float | None = None  # US dollars, or None if a model's price is unknown


def diagnose(
    run: Run, options: Options | None = None, conversation: Conversation | None = None, silent_ns: int | None = None
) -> Diagnosis:
    """`silent_ns` is how long a running run has had no new span, if that should be judged."""
    return Diagnosis(run=run)
