"""A tool step: its arguments, then what the tool returned beside what the model was given."""

from collections.abc import Iterator

from ...analysis.finding import Finding
from ...analysis.volatile import is_volatile
from ...loaders.steps import Delivery, Step, ToolStep
from ...loaders.values import as_text
from ..aligned import Aligned
from ..lines import Line, line
from ..outline import Outline
from ..page import Cell, LazyRows, Row, Section, remark
from ..story import Story
from .draft import Draft
from .parts import heading, section, text_section
from .values import claim_rows
from .view import View

_INJECTED: dict[Delivery, Line] = {
    "same": heading("Injected: the model saw", "the same"),
    "reformatted": heading("Injected: the model saw", "same data"),
    "cut": line(("Injected: the model saw ", "heading"), ("a part", "error")),
    "changed": line(("Injected: the model saw ", "heading"), ("other data", "warning")),
    "never": line(("Injected: the model saw ", "heading"), ("nothing", "error")),
    "unknown": heading("Injected: the model saw"),
}


def tool_draft(story: Story, step: ToolStep, view: View) -> Draft:
    draft = Draft(list(_call(story, step, view)), text=step.result or step.error or as_text(step.arguments))
    if view.mention and view.mention.place == "arguments":
        draft.opens_at = (draft.sections[0], Outline(as_text(step.arguments)).row_of(view.mention.path) or 0)
    if step.error is not None and not _is_the_error(step):
        draft.add(text_section("Error", step.error or "The call failed, with no message.", view, style="error"))
        draft.opens_at = draft.opens_at or (draft.sections[-1], 0)
    if step.raw is not None and step.injected is not None:
        _add_both(draft, step, view)
    elif step.result is not None:
        _add_one(draft, step, view)
    elif step.error is None:
        is_running = step.end_ns is None and story.run.status == "running"
        draft.add(section("Result", [remark("None yet." if is_running else "The recording holds no result.")]))
    _add_earlier(draft, story, step, view)
    return draft


def _call(story: Story, step: ToolStep, view: View) -> Iterator[Section]:
    if step.arguments is None:
        yield section("Arguments", [remark("Not recorded.")])
        return
    yield text_section("Arguments", step.arguments, view)
    claims = story.step_claims.of(step.index)
    unmatched = [claim for claim in claims if claim.support == "unmatched" and not claim.doubt]
    # A model is expected to make up a request's id or timestamp.
    yield Section((), claim_rows(story, [claim for claim in unmatched if not is_volatile(claim.mention.path)]))


def _add_both(draft: Draft, step: ToolStep, view: View) -> None:
    differs = step.delivery in ("cut", "changed")
    both = Aligned(
        step.raw or "",
        step.injected or "",
        (_raw_heading(step), _INJECTED[step.delivery]),
        is_cut=step.delivery == "cut",
        marked=differs,
        exact=view.exact,
        folded=not (view.unfolded or view.mention or view.search),
    )
    draft.add(*both.sections)
    field = both.place_of(both.left.row_of(_path(view))) if view.mention or not differs else None
    draft.opens_at = draft.opens_at or field or both.first_difference
    draft.searched_from = both.sections[0]


def _add_one(draft: Draft, step: ToolStep, view: View) -> None:
    """Only one side was recorded, or the result never reached the model."""
    outline = Outline(step.result or "", exact=view.exact)
    if step.delivery == "never":
        never = Cell(line(("No later request holds this result.", "dim")))
        rows = LazyRows(len(outline), lambda i: Row(outline.cell(i), Cell() if i else never), outline.searchable)
        result = Section(_raw_heading(step), rows, _INJECTED["never"])
    elif step.raw is None:
        result = section("Injected: the model saw", outline.rows(), "" if step.error else "raw was not recorded")
    else:
        result = Section((*_raw_heading(step), ("  no request that holds it is recorded", "dim")), outline.rows())
    draft.add(result)
    field = outline.row_of(_path(view))
    draft.opens_at = draft.opens_at or (None if field is None else (result, field))
    draft.searched_from = result


def _add_earlier(draft: Draft, story: Story, step: ToolStep, view: View) -> None:
    """Where a finding rests on two calls of the same tool, two results that differ are the evidence."""
    own = story.findings.get(story.of_step[step.index].index, [])
    for finding in filter(None, [*own, story.echoes.get(step.index)]):
        later = story.locate(finding.step).step
        earlier = _earlier_call(story, step, finding) if later is step else step
        if not (isinstance(later, ToolStep) and earlier and earlier.name == later.name):
            continue
        if earlier.result is not None and later.result is not None and earlier.result != later.result:
            titles = _returned(story, earlier, step), _returned(story, later, step)
            both = Aligned(earlier.result, later.result, titles, exact=view.exact)
            draft.add(*both.sections)
            if view.finding == finding:
                draft.opens_at = both.first_difference or (both.sections[0], 0)
            return


def _earlier_call(story: Story, step: ToolStep, finding: Finding) -> ToolStep | None:
    turns = [turn for turn in story.diagnosis.conversation.earlier if turn.id == finding.related_run]
    steps: list[Step] = list(story.run.earlier_calls) if finding.kind == "inconsistent_result" else []
    steps += [call for turn in turns for call in turn.tool_steps]
    steps += [story.run.steps[index] for index in finding.related_steps if 0 <= index < step.index]
    calls = [one for one in reversed(steps) if isinstance(one, ToolStep) and one.name == step.name]
    return max(calls, key=lambda one: one.arguments == step.arguments, default=None)


def _returned(story: Story, call: ToolStep, shown: ToolStep) -> Line:
    if call is shown:
        return heading("This step returned")
    is_own = story.locate(call.index).step is call
    return heading(f"Step {call.index + 1} returned" if is_own else "An earlier turn returned")


def _is_the_error(step: ToolStep) -> bool:
    return step.raw is not None and step.error is not None and step.raw.strip().startswith(step.error.strip())


def _raw_heading(step: ToolStep) -> Line:
    return line(("Raw: the tool returned", "heading"), (" an error" * _is_the_error(step), "error"))


def _path(view: View) -> str:
    if view.mention:
        return view.mention.path
    return view.finding.paths[0] if view.finding and view.finding.paths else ""
