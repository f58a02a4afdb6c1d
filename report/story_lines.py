"""A row of the tree: its guides, its label, what was found there, and its bar in the waterfall."""

from itertools import islice

from ..analysis.plurals import counted
from ..loaders.steps import HarnessStep, ModelStep, RetrievalStep, ToolStep, UserStep
from .labels import badges, glyph, node_label, score_label, step_label
from .lines import Line, fit, joined, line, width_of
from .safe import one_line
from .story import Entry, Story
from .units import duration

_DEEPEST_GUIDES = 8
_TIME_WIDTH = 7
_NARROWEST_WATERFALL = 60


def entry_label(story: Story, entry: Entry) -> Line:
    if entry.step:
        return step_label(entry.step, story.claims.get(entry.step.index, ()))
    return node_label(entry.node) if entry.node else line(one_line(story.run.name, 200))


def entry_line(story: Story, entry: Entry, width: int, *, folded: bool = False) -> Line:
    timing = _timing(story, entry, width) if story.run.has_times else ()
    room = width - width_of(timing)
    marks = fit(_marks(story, entry, folded), room // 2, None)
    label = (*_guides(story, entry, folded), *entry_label(story, entry))
    label = fit(label, room - width_of(marks) - 2 * bool(marks), None)
    return (*fit(joined("  ", [label, marks]), room), *timing)


def _guides(story: Story, entry: Entry, folded: bool) -> Line:
    above = [one for one in islice(story.ancestors(entry), _DEEPEST_GUIDES) if one.parent is not None]
    trunk = "".join("  " if ancestor.is_last else "│ " for ancestor in reversed(above))
    branch = "" if entry.parent is None else "└ " if entry.is_last else "├ "
    return line((trunk + branch, "rule"), ("▸ " * folded, "accent"))


def _marks(story: Story, entry: Entry, folded: bool) -> Line:
    step, span = entry.step, entry.node.span if entry.node else None
    findings = story.findings_under(entry) if folded else story.findings.get(entry.index, [])
    failed = step.error is not None if isinstance(step, (ModelStep, ToolStep, RetrievalStep)) else span and span.failed
    echo = story.echoes.get(step.index) if isinstance(step, ToolStep) and not findings else None
    says_so = any(finding.kind in ("swallowed_error", "model_error") for finding in findings)
    return joined(
        " ",
        [
            badges(one for one in findings if one.is_alarm or not (folded or one.kind == "recording_gap")),
            line((glyph(echo), echo.severity)) if echo else (),
            line(("✗ failed", "lost")) if failed and not says_so else (),
            line(("✎ write", "accent")) if step and step.index in story.writes else (),
            *map(score_label, story.scores.get(span.span_id, ()) if span else ()),
            line((counted(entry.end - entry.index - 1, "row"), "dim")) if folded else (),
        ],
    )


def _timing(story: Story, entry: Entry, width: int) -> Line:
    run = story.run
    cells = min(width // 6, 40) if width >= _NARROWEST_WATERFALL else 0
    timed = entry.node.span if entry.node else entry.step or run
    if timed.start_ns == timed.end_ns and isinstance(entry.step, (UserStep, HarnessStep)):
        return fit((), 1 + cells + _TIME_WIDTH)
    end_ns = timed.end_ns
    total = max(run.end_ns - run.start_ns, 1)
    first = max(min((timed.start_ns - run.start_ns) * cells // total, cells - 1), 0)
    length = round(((run.end_ns if end_ns is None else end_ns) - timed.start_ns) * cells / total)
    # A call that was rebuilt from the messages ran some time between two model calls.
    is_measured = entry.node is not None or entry.step is None
    bar = ("━" if is_measured and end_ns is not None else "╌") * min(length, cells - first) or "╸"
    took = "…" if end_ns is None else duration(end_ns - timed.start_ns) if is_measured else ""
    drawn = line(" " * first, (bar, entry.step.kind if entry.step and entry.step.kind != "user" else "rule"))
    return line(" ", *fit(drawn if cells else (), cells), (took.rjust(_TIME_WIDTH), "dim"))
