"""All that the analysis says about one run."""

from msgspec import Struct

from ..loaders.runs import Run
from .case import Case
from .conversation import Conversation
from .cost import Meter, total_cost
from .entities.claims import Claim, Mention
from .finding import Finding, Hypothesis
from .findings import RULES
from .hypotheses import likely_causes
from .options import Options
lazy from .redaction.runs import redact_case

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
        run, conversation = redact_case(run, conversation, options.redaction)
    if not run.has_activity:
        return Diagnosis(run=run, conversation=conversation, options=options)
    case = Case(run, options, conversation, silent_ns)
    for kind, find in RULES.items():
        if kind not in options.settings.ignore:
            case.findings += list(find(case))
    findings = tuple(sorted(case.findings, key=lambda finding: (finding.step or 0, finding.start or 0)))
    return Diagnosis(
        run=run,
        conversation=conversation,
        options=options,
        findings=findings,
        hypotheses=likely_causes(case, findings),
        cost=total_cost(case.meters),
        meters=case.meters,
        writes=tuple(call.step.index for call in case.calls if call.effect == "write" and call.succeeded),
        claims=case.claims,
        rests_on=_rests_on(run, case.claims),
    )


def _rests_on(run: Run, claims: tuple[Claim, ...]) -> tuple[Mention, ...]:
    answer = next((step.index for step in reversed(run.model_steps) if step.reply), None)
    sources = (source for claim in claims if claim.mention.step == answer for source in claim.sources)
    return tuple(dict.fromkeys(source for source in sources if source.place in ("result", "document")))
