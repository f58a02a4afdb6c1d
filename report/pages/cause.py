"""The likely cause, with the findings that it explains; or, for a quiet run, what its answer rests on."""

import re
from collections.abc import Iterator, Sequence

from ...analysis.finding import Finding
from ...store.summary import RunSummary
from ..labels import glyph, worst
from ..lines import Line, highlight, line
from ..page import Page, Row, Section, remark, row
from ..story import Story
from .values import source_rows

_MOST_FIELDS = 30


def cause_page(story: Story, summary: RunSummary, diff_key: str) -> Page:
    diagnosis = story.diagnosis
    findings = diagnosis.findings
    rows: list[Row] = []
    told: set[int] = set()
    for rank, cause in enumerate(diagnosis.hypotheses, 1):
        places = [place for place in cause.explains if place not in told]
        told.update(places)
        explained = [findings[place] for place in cause.explains]
        gravest = worst(explained)
        said = _with_evidence_marked(cause.summary, explained)
        layer = (cause.layer, gravest.severity if gravest else "warning")
        rows.append(row(layer, "  ", *said, lead=line((f"{rank} ", "dim")), link=cause))
        untold = (findings[place] for place in places if not _is_told(findings[place], cause.summary))
        rows += map(_finding_row, untold)
    rest = [finding for place, finding in enumerate(findings) if place not in told]
    rows += [_finding_row(finding) for finding in rest if finding.is_alarm]
    if summary.failure or not (findings or summary.analysed):
        why = f"The checks could not be made: {summary.failure}" if summary.failure else "Not all has been read yet."
        rows.append(row((why, "warning" if summary.failure else "dim")))
        return Page(line("Not checked"), [Section((), rows)])
    title = "Likely cause" if diagnosis.hypotheses else "Findings" if rows else "No finding"
    rows = rows or list(_quiet(story, diff_key))
    return Page(line(title), [Section((), [*rows, *(_finding_row(one) for one in rest if not one.is_alarm)])])


def _is_told(finding: Finding, summary: str) -> bool:
    return (finding.text or finding.message) in summary


def _with_evidence_marked(text: str, findings: Sequence[Finding]) -> Line:
    """The unmatched values and the fields at fault look here as they do in the other panes."""
    values = [re.escape(finding.text) for finding in findings[:_MOST_FIELDS] if finding.text]
    fields = {re.escape(path.partition("[")[0]) for finding in findings[:1] for path in finding.paths}
    styled = line(text)
    if values:
        styled = highlight(styled, re.compile(rf'(?<![\w"-])(?:{"|".join(values)})(?![\w"-])'), "unmatched")
    return highlight(styled, re.compile(f'"(?:{"|".join(fields)})"') if fields else None, "lost")


def _finding_row(finding: Finding) -> Row:
    lead = line((f"{glyph(finding)} ", finding.severity))
    said = _with_evidence_marked(finding.message, [finding]) if finding.is_alarm else line((finding.message, "dim"))
    return row(*said, lead=lead, link=finding)


def _quiet(story: Story, diff_key: str) -> Iterator[Row]:
    run, fields = story.run, story.diagnosis.rests_on
    if not run.has_activity:
        yield remark("This run has no model or tool step, so nothing was checked.")
    elif run.lacks("no_content"):
        yield remark("Little could be checked.")
    elif run.status == "running" and not fields:
        yield remark("So far. The run is still going.")
    elif run.status == "incomplete" and not fields:
        yield remark("The recording ends before the run does.")
    else:
        advice = (
            f"A plausible wrong record leaves no sign: press {diff_key} to diff with a good run, or use --reference."
        )
        yield remark(advice + " The answer rests on:" * bool(fields))
        yield from source_rows(run, fields[:_MOST_FIELDS])
        if len(fields) > _MOST_FIELDS:
            yield remark(f"and {len(fields) - _MOST_FIELDS:,} more")
