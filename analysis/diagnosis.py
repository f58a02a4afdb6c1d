"""All that the analysis says about one run."""

from msgspec import Struct

from ..loaders.runs import Run
from .case import Case
from .conversation import Conversation
from .cost import Meter
from .entities.claims import Claim, Mention
from .finding import Finding, Hypothesis
from .findings import RULES
from .options import Options

__all__ = ["Diagnosis", "Options", "diagnose"]


class Diagnosis(Struct, frozen=True, kw_only=True, eq=False):
    run: Run
    conversation: Conversation = Conversation()
    options: Options = Options()
    findings: tuple[Finding, ...] = ()  # in time order
    hypotheses: tuple[Hypothesis, ...] = ()  # the likeliest first
    cost: float | None = None  # US dollars, or None if a model's price is unknown
    meters: dict[int, Meter] = {}  # for each model step, by its index
    writes: tuple[int, ...] = ()  # the tool steps that changed something
    claims: tuple[Claim, ...] = ()  # every entity of every reply, with its support
    rests_on: tuple[Mention, ...] = ()  # the tool fields and documents that the answer takes its values from


def diagnose(
    run: Run, options: Options | None = None, conversation: Conversation | None = None, silent_ns: int | None = None
) -> Diagnosis:
    """`silent_ns` is how long a running run has had no new span, if that should be judged."""
    options, conversation = options or Options(), conversation or Conversation()
    if options.redaction is not None:
        from .redaction.runs import redact_case

        run, conversation = redact_case(run, conversation, options.redaction)
    if not run.has_activity:
        return Diagnosis(run=run, conversation=conversation, options=options)
    case = Case(run, options, conversation, silent_ns)
    for find in RULES.values():
        case.findings += list(find(case))
    return Diagnosis(
        run=run, conversation=conversation, options=options, findings=tuple(case.findings), claims=case.claims
    )
