"""The values that a model wrote, each with where it came from, as links that lead back."""

from collections.abc import Iterable, Sequence

from ...analysis.entities.claims import Claim, Hop, Mention
from ...loaders.runs import Run
from ..lines import Line, Piece, line, mark
from ..page import Cell, LazyRows, Row, row
from ..safe import one_line
from ..story import Story

_SIGNS: dict[str, Piece] = {"found": ("← ", "dim"), "computed": ("= ", "accent")}
_UNSAID = {"found": "was given", "computed": "was computed", "unmatched": "is in nothing that the model saw"}
_LONGEST_ROW = 2000
_MOST_SOURCES = 6


def marked_rows(text: str, claims: Sequence[Claim]) -> LazyRows:
    """A reply, with each value marked as found, computed or unmatched."""
    spans: list[tuple[int, int]] = []
    start = len(text) - len(text.lstrip())
    for paragraph in text.strip().split("\n"):
        end = start + len(paragraph)
        spans += [(at, min(at + _LONGEST_ROW, end)) for at in range(start, end + (start == end), _LONGEST_ROW)]
        start = end + 1

    def make(index: int) -> Row:
        first, last = spans[index]
        styled = line(text[first:last].removesuffix("\r"))
        for claim in claims:
            if (at := claim.mention.start) is not None and first <= at < last and not claim.doubt:
                styled = mark(styled, at - first, at - first + len(claim.mention.text), claim.support)
        return Row(Cell(styled))

    return LazyRows(len(spans), make)


def claim_rows(story: Story, claims: Iterable[Claim]) -> list[Row]:
    """One row for each distinct value, the unmatched first."""
    distinct = {(claim.mention.text, claim.support): claim for claim in claims}
    ordered = sorted(distinct.values(), key=lambda claim: claim.support != "unmatched")
    return [_claim_row(story.run, claim) for claim in ordered]


def hop_rows(story: Story, hop: Hop) -> list[Row]:
    """What is said about the value that is being followed, and the ways further back."""
    lead = line(("  ← ", "dim"))
    return [
        row((one_line(hop.mention.text, 60), "match"), " ", hop.note),
        *(row(*mention_line(story.run, source), lead=lead, link=source) for source in hop.sources[:_MOST_SOURCES]),
    ]


def mention_line(run: Run, mention: Mention) -> Line:
    return line((one_line(mention.text, 60), "strong"), "  ", (whereabouts(run, mention), "dim"))


def whereabouts(run: Run, mention: Mention) -> str:
    name = run.steps[mention.step].name if 0 <= mention.step < len(run.steps) else "an earlier turn"
    field = f" {mention.path}" if mention.path else ""
    return {
        "user": "the user's message",
        "system": "the system prompt",
        "history": f"an earlier turn{field}",
        "result": f"{name}{field}",
        "raw": f"{name}{field}, which the model was not given",
        "document": f"a document from {name}",
        "arguments": f"the argument{field} of {name}",
        "handoff": "another agent's message",
        "reply": "the model's reply",
    }[mention.place]


def _claim_row(run: Run, claim: Claim) -> Row:
    source = claim.only_in_raw or (claim.sources[0] if claim.support == "found" and claim.sources else None)
    if source:
        said = f"{'only in' if claim.only_in_raw else 'from'} {whereabouts(run, source)}"
    else:
        said = claim.arithmetic or claim.conflict or _UNSAID[claim.support]
    is_alarm = claim.support == "unmatched" and not claim.doubt
    sign = ("? ", "warning" if is_alarm else "dim") if claim.support == "unmatched" else _SIGNS[claim.support]
    return row(
        (one_line(claim.mention.text, 60), "warning" if is_alarm else "strong"),
        "  ",
        (f"{said}; {claim.doubt}" if claim.doubt else said, "dim"),
        lead=(sign,),
        link=source or (claim.mention if claim.sources else None),
    )
