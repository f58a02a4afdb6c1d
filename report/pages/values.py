"""The values that a model wrote, each with where it came from, as links that lead back."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from ...loaders.runs import Run
from ..lines import Line, Piece, line, mark
from ..page import Cell, LazyRows, Row, row
from ..safe import one_line
from ..story import Story
lazy from ...analysis.entities.claims import Claim, Hop, Mention

_SIGNS: dict[str, Piece] = {"found": ("← ", "dim"), "computed": ("= ", "accent")}
_UNSAID = {"found": "was given", "computed": "was computed", "unmatched": "is in nothing that the model saw"}
_LONGEST_ROW = 2000
_WIDEST_COLUMN = 14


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
    width = _column([claim.mention for claim in ordered])
    return [_claim_row(story.run, claim, width) for claim in ordered]


def hop_rows(story: Story, hop: Hop) -> list[Row]:
    """What is said about the value that is being followed, and the ways further back."""
    return [row((one_line(hop.mention.text, 60), "match"), " ", hop.note), *source_rows(story.run, hop.sources), row()]


def source_rows(run: Run, sources: Sequence[Mention]) -> list[Row]:
    width = _column(sources)
    return [_value_row(_SIGNS["found"], one, "strong", width, _whereabouts(run, one), one) for one in sources]


def mention_line(run: Run, mention: Mention) -> Line:
    return source_rows(run, [mention])[0].left.text


def _column(mentions: Sequence[Mention]) -> int:
    widths = (cell_len(mention.text) for mention in mentions)
    return max((width for width in widths if width <= _WIDEST_COLUMN), default=0)


def _value_row(sign: Piece, mention: Mention, style: str, width: int, said: str, link: object) -> Row:
    text = one_line(mention.text, 60)
    return row((text, style), " " * max(width - cell_len(text), 0), "  ", (said, "dim"), lead=(sign,), link=link)


def _whereabouts(run: Run, mention: Mention) -> str:
    name = run.steps[mention.step].name if 0 <= mention.step < len(run.steps) else "an earlier turn"
    field = f" {mention.path}" if mention.path else ""
    return {
        "user": "the user's message",
        "system": "the system prompt",
        "history": f"the prompt's earlier context{field}",
        "result": f"{name}{field}, step {mention.step + 1}",
        "raw": f"{name}{field}, which the model was not given",
        "document": f"a document from {name}",
        "arguments": f"the argument{field} of {name}",
        "handoff": "another agent's message",
        "reply": "the model's reply",
    }[mention.place]


def _claim_row(run: Run, claim: Claim, width: int) -> Row:
    source = claim.only_in_raw or (claim.sources[0] if claim.support == "found" and claim.sources else None)
    if source:
        said = f"{'only in' if claim.only_in_raw else 'from'} {_whereabouts(run, source)}"
    else:
        said = claim.arithmetic or claim.conflict or _UNSAID[claim.support]
    is_alarm = claim.support == "unmatched" and not claim.doubt
    sign = ("? ", "warning" if is_alarm else "dim") if claim.support == "unmatched" else _SIGNS[claim.support]
    said = f"{said}; {claim.doubt}" if claim.doubt else said
    link = source or (claim.mention if claim.sources else None)
    return _value_row(sign, claim.mention, "warning" if is_alarm else "strong", width, said, link)
