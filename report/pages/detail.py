"""The page for a row of the tree."""

import re
from itertools import islice

from ...analysis.entities import follow
from ...loaders.steps import HarnessStep, ModelStep, RetrievalStep, ToolStep, UserStep
from ..aligned import Aligned
from ..lines import Line, line
from ..outline import payload_rows
from ..page import Page, Section, remark
from ..safe import one_line
from ..story import Entry, Story
from .draft import Draft
from .model import model_draft
from .parts import evidence_sections, heading, section, step_row, text_section
from .span import span_draft
from .summary import summary_draft
from .tool import tool_draft
from .values import hop_rows
from .view import Detail, View

_MOST_MATCHES = 1000


def detail_of(story: Story, entry: Entry, view: View) -> Detail:
    draft, told = _draft(story, entry, view), story.diagnosis
    draft.add(*evidence_sections(story, entry))
    pinned = hop_rows(story, follow(story.run, view.mention, told.conversation, told.claims)) if view.mention else ()
    if view.mention and view.mention.place == "reply":
        # A sum can have more operands than there is room to pin.
        draft.sections.insert(0, Section((), pinned[:-1]))
        return Detail(Page(_title(story, entry, view), draft.sections, text=draft.text))
    page = Page(_title(story, entry, view), draft.sections, pinned=pinned, opens_at=draft.opens_at, text=draft.text)
    if view.mention is None:
        matches = tuple(islice(page.find(view.search), _MOST_MATCHES)) if view.search else ()
        page.start = matches[0] if matches else page.start
        # A model step's later matches are in its context, which repeats the steps before it.
        return Detail(page, view.search, () if isinstance(entry.step, ModelStep) else matches)
    pattern = re.compile(rf"(?<![0-9A-Za-z.]){re.escape(view.mention.text[:200])}(?![0-9A-Za-z])")
    if not draft.opens_at or not view.mention.path:
        first = page.first_row_of(draft.searched_from) if draft.searched_from else 0
        page.start = next(page.find(pattern, first), page.start)
    return Detail(page, pattern)


def _title(story: Story, entry: Entry, view: View) -> Line:
    span = story.run.spans.get(entry.span_id or "")
    if view.attributes and span:
        name = f"Span {span.name}"
    elif entry.step:
        name = f"Step {entry.step.index + 1} of {len(story.run.steps)}: {entry.step.name or entry.step.kind}"
    else:
        name = f"Span {span.name}" if span and entry.index else "This run"
    return line(one_line(name, 100), ("  exact text" if view.exact else "", "accent"))


def _draft(story: Story, entry: Entry, view: View) -> Draft:
    span = story.run.spans.get(entry.span_id or "")
    if span and (view.attributes or (entry.step is None and (entry.index or not story.run.steps))):
        return span_draft(span, view)
    match step := entry.step:
        case ToolStep():
            return tool_draft(story, step, view)
        case ModelStep():
            return model_draft(story, step, view)
        case UserStep():
            return _user_draft(story, step, view)
        case RetrievalStep():
            return _retrieval_draft(step, view)
        case HarnessStep():
            return _harness_draft(story, step, view)
        case None:
            return summary_draft(story)


def _user_draft(story: Story, step: UserStep, view: View) -> Draft:
    draft = Draft([text_section("The user wrote", step.text, view)], text=step.text)
    replies = [one.index for one in story.run.model_steps if one.reply and one.index < step.index]
    if replies:
        draft.add(section("After this reply", [step_row(story, replies[-1])]))
    return draft


def _retrieval_draft(step: RetrievalStep, view: View) -> Draft:
    draft = Draft([text_section("Query", step.query or "Not recorded.", view)])
    if step.error is not None:
        draft.add(text_section("Error", step.error or "The call failed, with no message.", view, style="error"))
    for number, document in enumerate(step.documents, 1):
        score = "" if document.score is None else f"score {document.score:g}"
        draft.add(text_section(f"Document {document.id or number}", document.text or "Not recorded.", view, score))
    if not step.documents:
        draft.add(section("Documents", [remark("None.")]))
    return draft


def _harness_draft(story: Story, step: HarnessStep, view: View) -> Draft:
    draft = Draft([section("The harness", payload_rows(step.detail or step.name))], text=step.after)
    if step.before is not None and step.after is not None:
        titles = heading("Raw: the model wrote"), heading("The user was given")
        both = Aligned(step.before, step.after, titles, exact=view.exact)
        draft.add(*both.sections)
        draft.opens_at = both.first_difference
    elif text := step.after or step.before:
        draft.add(Section((), payload_rows(text, exact=view.exact)))
    if following := next((one for one in story.run.model_steps if one.index > step.index), None):
        draft.add(section("The next request", [step_row(story, following.index)]))
    return draft
