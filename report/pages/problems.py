"""What could not be read."""

from collections.abc import Sequence

from ...loaders.problems import Problem
from ...store.summary import Snapshot
from ..ids import short_id
from ..lines import line
from ..page import LazyRows, Page, Row, Section, remark, row
from .parts import section


def problems_page(snapshot: Snapshot) -> Page:
    failed = (run for run in snapshot.runs if run.failure)
    failures = [Problem(run.source, None, f"run {short_id(run.id)}: {run.failure}") for run in failed]
    groups = {
        "Could not be read; the rest was loaded": snapshot.problems,
        "Could not be analysed": failures,
        "Passed over: not traces": snapshot.passed_over,
    }
    sections = [section(title, _rows(problems), f"{len(problems):,}") for title, problems in groups.items() if problems]
    return Page(line("Problems with the input"), sections or [Section((), [remark("None.")])])


def _rows(problems: Sequence[Problem]) -> LazyRows:
    def make(index: int) -> Row:
        problem = problems[index]
        return row((str(problem).removesuffix(problem.cause), "dim"), problem.cause)

    return LazyRows(len(problems), make)
