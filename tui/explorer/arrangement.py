"""Where the explorer's four panes go."""

from textual.geometry import Region

from ..widgets.pane import Pane
from .open_run import OpenRun
from .run_list import RunList

WIDE = 100
_LEAST_DETAIL = 8


def arrange(area: Region, runs: RunList, run: OpenRun, active: Pane, *, lists_runs: bool) -> dict[Pane, Region]:
    if not runs.items and not (runs.terms and area.width >= WIDE):
        return {runs: area}
    if not lists_runs:
        return _run_alone(area, run, active)
    if area.width >= WIDE:
        return _two_columns(area, runs, run)
    return _list_first(area, runs, run) if active is runs else _run_alone(area, run, active)


def _two_columns(area: Region, runs: RunList, run: OpenRun) -> dict[Pane, Region]:
    """The heights do not depend on the run, so that nothing jumps while the user goes down the list."""
    left, right = area.split_vertical(max(min(area.width // 3, 64), 36))
    cause = left.height - min(max(len(runs.items) + 1, left.height * 2 // 5), left.height * 2 // 3)
    tree = area.height * 2 // 5
    return _stack(left, {runs: left.height - cause}, run.cause) | _stack(right, {run.tree: tree}, run.detail)


def _list_first(area: Region, runs: RunList, run: OpenRun) -> dict[Pane, Region]:
    """A short list leaves room for the evidence."""
    cause = area.height // 3
    if len(runs.items) + 1 + cause + _LEAST_DETAIL > area.height:
        return _stack(area, {runs: area.height - cause}, run.cause)
    return _stack(area, {runs: len(runs.items) + 1, run.cause: run.cause.height_for(area.width, cause)}, run.detail)


def _run_alone(area: Region, run: OpenRun, active: Pane) -> dict[Pane, Region]:
    """The cause, the tree and the detail, each at full width. In a small window, going into the detail fills it."""
    if active is run.detail and area.width < WIDE:
        return {run.detail: area}
    cause = run.cause.height_for(area.width, area.height // (2 if active is run.cause else 4) + 1)
    tree = min(len(run.tree.items) + 1, (area.height - cause) * 2 // 5 + 1)
    return _stack(area, {run.cause: cause, run.tree: tree}, run.detail)


def _stack(area: Region, heights: dict[Pane, int], last: Pane) -> dict[Pane, Region]:
    regions: dict[Pane, Region] = {}
    for pane, height in heights.items():
        regions[pane], area = area.split_horizontal(min(height, area.height))
    return regions | {last: area}
