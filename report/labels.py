"""One line for a step or a span, and the mark of each kind of finding."""

import re
from collections.abc import Iterable

from ..analysis.finding import SEVERITY_RANK, Finding
from ..analysis.plurals import counted
from ..loaders.runs import Evaluation, Node
from ..loaders.steps import HarnessStep, ModelStep, RetrievalStep, Step, ToolStep, UserStep
from ..loaders.values import Json, as_text, encode
from .lines import Line, joined, line, mark
from .safe import one_line
lazy from ..analysis.entities.claims import Claim

# A glyph, so that findings differ without colour, and a word or two.
MARKS = {
    "truncation": ("✂", "cut"),
    "cut_output": ("✂", "reply cut"),
    "loop": ("↻", "loop"),
    "repeated_write": ("↻", "done twice"),
    "stall": ("…", "stall"),
    "unmatched_entity": ("?", "unmatched"),
    "context_drop": ("↓", "context lost"),
    "result_not_injected": ("↓", "never seen"),
    "empty_result": ("∅", "empty"),
    "unrun_tool": ("∅", "never ran"),
    "swallowed_error": ("✗", "error ignored"),
    "model_error": ("✗", "failed"),
    "schema_drift": ("≠", "new shape"),
    "inconsistent_result": ("≠", "inconsistent"),
    "reference_mismatch": ("≠", "wrong record"),
    "sampling_change": ("≠", "other sampling"),
    "token_spike": ("↑", "token spike"),
    "user_pushback": ("!", "pushback"),
    "recording_gap": ("○", "not recorded"),
}

_PROVIDER_OR_DATE = re.compile(r"^[\w.-]+/(?=\w)|[-@]20\d\d-?\d\d-?\d\d$")
_PATH = re.compile(r"(?:~?/|[A-Z]:\\)\S{1,500}")
_LONGEST = 240
_LONGEST_AMONG_SEVERAL = 40
_MOST_ARGUMENTS = 8
_MOST_ENTITIES = 3


def glyph(finding: Finding) -> str:
    return MARKS.get(finding.kind, ("!",))[0]


def worst(findings: Iterable[Finding]) -> Finding | None:
    """The earliest of the most severe."""
    return max(findings, key=lambda finding: SEVERITY_RANK[finding.severity], default=None)


def badges(findings: Iterable[Finding]) -> Line:
    """A mark for each kind, such as `✂ cut` or `? 24 unmatched`."""
    kinds: dict[str, list[Finding]] = {}
    for finding in findings:
        kinds.setdefault(finding.kind, []).append(finding)
    return joined(" ", map(_badge, kinds.values()))


def score_label(score: Evaluation) -> Line:
    value = " ".join(filter(None, ["" if score.score is None else f"{score.score:g}", score.label]))
    return line((f"★ {one_line(score.name, 40)} {one_line(value, 40)}", "accent"))


def step_label(step: Step, claims: Iterable[Claim] = ()) -> Line:
    """`claims` are those of a model step's reply; the unmatched ones are marked in it."""
    match step:
        case UserStep():
            return line(("user ", "dim"), (one_line(step.text, _LONGEST), "user"))
        case ModelStep():
            return line(
                (_PROVIDER_OR_DATE.sub("", one_line(step.name, 80)) or "model", "model"), *_outcome(step, claims)
            )
        case ToolStep():
            return call_label(step.name, step.arguments)
        case RetrievalStep():
            found = f" → {counted(len(step.documents), 'document')}"
            return line(
                (one_line(step.name, 80), "retrieval"), " ", one_line(step.query or "", _LONGEST), (found, "dim")
            )
        case HarnessStep():
            return line((step.name, "harness"), " ", (one_line(step.detail, _LONGEST), "dim"))


def call_label(name: str, arguments: Json) -> Line:
    return line((one_line(name, 80), "tool"), (f"({_arguments(arguments)})", "dim"))


def node_label(node: Node) -> Line:
    style = "dim" if node.role in ("plumbing", "placeholder") else ""
    return line((one_line(node.span.name, _LONGEST), style), (" (in a parent cycle)" * node.in_cycle, "warning"))


def _badge(findings: list[Finding]) -> Line:
    first = worst(findings) or findings[0]
    words = MARKS.get(first.kind, ("!", first.kind))[1]
    if first.kind == "unmatched_entity":
        texts = [one_line(finding.text or "", 16) for finding in findings if finding.severity == first.severity]
        words = f"{', '.join(texts)} {words}" if len(texts) < _MOST_ENTITIES else f"{len(texts)} values {words}"
    return line((f"{glyph(first)} {words}", first.severity))


def _outcome(step: ModelStep, claims: Iterable[Claim]) -> Line:
    if step.output and step.output.requests:
        names = [request.name for request in step.output.requests]
        asked = (name + (f" ×{names.count(name)}" if names.count(name) > 1 else "") for name in dict.fromkeys(names))
        return line((f" → {one_line(', '.join(asked), _LONGEST)}", "dim"))
    text = one_line(step.reply or step.handoff or step.error or "", _LONGEST)
    said = line(text)
    for claim in claims:
        if claim.support == "unmatched" and not claim.doubt and claim.mention.start is not None:
            start = len(one_line((step.reply or "")[: claim.mention.start] + "x", _LONGEST + 1)) - 1
            said = mark(said, start, start + len(claim.mention.text), "unmatched")
    return line(" ", *said)


def _arguments(arguments: Json) -> str:
    if not isinstance(arguments, dict):
        return one_line(as_text(arguments), _LONGEST)
    pairs = list(arguments.items())[:_MOST_ARGUMENTS]
    longest = _LONGEST if len(pairs) == 1 else _LONGEST_AMONG_SEVERAL
    return one_line(", ".join(f"{key}={_argument(value, longest)}" for key, value in pairs), _LONGEST)


def _argument(value: Json, longest: int) -> str:
    """A path is known by its end, and anything else by its start."""
    if not isinstance(value, str):
        return one_line(encode(value), longest)
    if len(value) > _LONGEST_AMONG_SEVERAL and _PATH.fullmatch(value):
        return f'"…{value[1 - _LONGEST_AMONG_SEVERAL :]}"'
    return f'"{one_line(value, longest)}"'
