"""What `show` prints: the explorer's own pages for a run, one after another."""

from collections.abc import Iterator

from ..analysis.diagnosis import Diagnosis
from ..analysis.plurals import counted
from ..store.summary import RunSummary
from . import run_text
from .lines import Line, line
from .page import Cell, Page, Row, lay_out, row
from .pages.detail import detail_of
from .pages.summary import summary_draft
from .pages.values import mention_line
from .pages.view import View
from .story import Story
from .story_lines import entry_line

_ROWS_OF_A_STEP = 16
_ROWS_BEFORE_THE_EVIDENCE = 4
_LINES_OF_A_ROW = 4
_MOST_STEPS = 40  # of a longer run, only the steps with a finding are printed


def run_lines(summary: RunSummary, diagnosis: Diagnosis, width: int, *, full: bool) -> Iterator[Line]:
    story = Story(diagnosis, plumbing=full)
    yield from run_text.text_lines([run_text.heading(summary), *_verdict(summary, diagnosis)], width)
    yield from _title(line("This run"), width)
    yield from _page(Page((), summary_draft(story).sections), width, full, rows=4 * _ROWS_OF_A_STEP)
    yield from _title(line("Tree"), width)
    for entry in story.entries:
        yield entry_line(story, entry, width)
    steps = [story.of_step[step.index] for step in diagnosis.run.steps]
    shown = steps if full or len(steps) <= _MOST_STEPS else [one for one in steps if one.index in story.findings]
    for entry in shown:
        page = detail_of(story, entry, View(unfolded=full)).page
        yield from _title(page.title, width)
        yield from _page(page, width, full)
    if len(shown) < len(steps):
        yield line()
        yield line((f"--full prints the other {counted(len(steps) - len(shown), 'step')}.", "dim"))


def _verdict(summary: RunSummary, diagnosis: Diagnosis) -> Iterator[Row]:
    if summary.has_activity and not summary.is_flagged and not summary.failure:
        yield run_text.labelled(("quiet", "strong"), run_text.NO_PASS)
        for place, field in enumerate(diagnosis.rests_on):
            yield run_text.labelled(("" if place else "rests on", "dim"), *mention_line(diagnosis.run, field))
    yield from run_text.verdict(summary, notes=True)


def _title(title: Line, width: int) -> Iterator[Line]:
    yield line()
    yield from lay_out(Row(Cell(line(("══ ", "rule"), *((text, "focus") for text, _ in title)))), width)


def _page(page: Page, width: int, full: bool, rows: int = _ROWS_OF_A_STEP) -> Iterator[Line]:
    """Unless all is asked for, the rows that the explorer would open at."""
    if full:
        yield from page.lines(width)
        return
    first = max(min(page.start - _ROWS_BEFORE_THE_EVIDENCE, len(page) - rows), 0)
    last = min(first + rows, len(page))
    if first:
        yield from lay_out(_left_out(first), width)
        if heading := page.heading_over(first):
            yield from lay_out(heading, width)
    for index in range(first, last):
        lines = lay_out(page[index], width)
        yield from lines[:_LINES_OF_A_ROW]
        if len(lines) > _LINES_OF_A_ROW:
            yield from lay_out(_left_out(len(lines) - _LINES_OF_A_ROW), width)
    if last < len(page):
        yield from lay_out(_left_out(len(page) - last), width)


def _left_out(count: int) -> Row:
    return row((f"… {counted(count, 'more line')}", "dim"))
