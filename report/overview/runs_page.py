"""The runs that share a finding or a result's shape: how many, since when, and whose."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...analysis.finding import Finding
from ...analysis.plurals import counted
from ...analysis.redaction.placeholders import PLACEHOLDER
from ...store.query.overview import Occurrence, ResultShape
from ...store.summary import RunSummary
from .. import units
from ..ids import short_id
from ..lines import Line, fit, line
from ..page import Page, Row, Section
from ..run_lines import status_glyph
from ..run_text import labelled
from ..safe import one_line
from .columns import kind_label, moment

_MOST_NAMED = 6


def similar_page(finding: Finding, others: Sequence[Occurrence], total: int, now_ns: int) -> Page:
    """`total` is how many other runs there are."""
    title = line(
        *kind_label(finding.kind, finding.severity), f" on {one_line(finding.tool, 80)}" if finding.tool else ""
    )
    if not others:
        return Page(title, [Section((), [labelled(("runs", "dim"), f"no other run has it, of {total:,}")])])
    runs = labelled(("runs", "dim"), (counted(len(others), "other run"), "strong"), f" of {total:,}")
    return _page(title, [runs], others, now_ns)


def shape_page(shape: ResultShape, now_ns: int) -> Page:
    facts = [
        labelled(("fields", "dim"), one_line(", ".join(shape.fields), 300) or "none"),
        labelled(("runs", "dim"), (counted(len(shape.occurrences), "run"), "strong")),
    ]
    return _page(line(f"Results of {one_line(shape.tool, 80)} in this shape"), facts, shape.occurrences, now_ns)


def occurrence_line(occurrence: Occurrence, now_ns: int) -> Line:
    run = occurrence.run
    where = " ".join(filter(None, [short_id(run.id), moment(run.start_ns, now_ns)]))
    user = fit(line("  ", one_line(run.user_id, 40)), 14) if run.user_id else ()
    said = occurrence.finding.message if occurrence.finding else run.prompt or run.name
    return line(status_glyph(run), (f" {where}", "dim"), *user, "  ", one_line(said, 300))


def _page(title: Line, facts: list[Row], occurrences: Sequence[Occurrence], now_ns: int) -> Page:
    return Page(title, [Section((), [*facts, *_spread([one.run for one in occurrences], now_ns)])])


def _spread(runs: Sequence[RunSummary], now_ns: int) -> Iterator[Row]:
    if times := [run.start_ns for run in runs if units.clock(run.start_ns)]:
        first, last = min(times), max(times)
        ago = f" ({units.duration(now_ns - first)} ago)" if now_ns > first else ""
        latest = f", the latest at {moment(last, now_ns)}" if last > first else ""
        yield labelled(("since", "dim"), (units.clock(first, "%Y-%m-%d %H:%M"), "strong"), ago, latest)
    yield labelled(("users", "dim"), _tally([run.user_id for run in runs]))
    if any(run.version for run in runs):
        yield labelled(("versions", "dim"), _tally([run.version for run in runs]))


def _tally(names: Sequence[str | None]) -> str:
    """Each run numbers its own placeholders, so masked names cannot be told apart, or counted."""
    masked = sum(bool(name and PLACEHOLDER.search(name)) for name in names)
    counts = Counter(name for name in names if name and not PLACEHOLDER.search(name))
    parts = [one_line(name, 40) + (f" ×{runs:,}" if runs > 1 else "") for name, runs in counts.most_common(_MOST_NAMED)]
    parts += [f"and {len(counts) - _MOST_NAMED:,} more"] if len(counts) > _MOST_NAMED else []
    for reason, runs in (("masked", masked), ("not recorded", len(names) - masked - counts.total())):
        parts += [reason if runs == len(names) else f"{reason} in {counted(runs, 'run')}"] if runs else []
    return ", ".join(parts)
