"""What the marks mean."""

from ..labels import MARKS
from ..lines import line
from ..page import Section, row
from .parts import section


def legend() -> Section:
    meanings: dict[str, list[str]] = {}
    for kind, (glyph, _) in MARKS.items():
        meanings.setdefault(glyph, []).append(kind)
    rows = [row(", ".join(kinds), lead=line((f"{glyph} ", "warning"))) for glyph, kinds in meanings.items()]
    others = {
        "·": "a run with no finding, which is no proof that it was right",
        "○": "a run that has not been checked yet",
        "●": "a run that is still going",
        "✎": "a call that changed something",
        "★": "a score that was recorded with the run",
    }
    rows += [row(meaning, lead=line((f"{glyph} ", "accent"))) for glyph, meaning in others.items()]
    values = [(support, support) for support in ("found", "computed", "unmatched")]
    rows.append(row("A value in a reply is ", values[0], " in what the model saw, ", values[1], " or ", values[2], "."))
    return section("Marks", rows)
