"""Finding text in the steps of one run."""

import re
from collections.abc import Iterator

from ..loaders.payloads import unescape
from ..loaders.steps import HarnessStep, ModelStep, RetrievalStep, ToolStep, UserStep
from ..loaders.values import as_text, encode
from .story import Entry, Story


def entries_matching(story: Story, pattern: re.Pattern[str]) -> list[int]:
    """A text counts where it arises, and not in each later request that repeats it."""
    return [
        entry.index
        for entry in story.entries
        if any(pattern.search(text) or pattern.search(unescape(unescape(text))) for text in _texts(entry) if text)
    ]


def _texts(entry: Entry) -> Iterator[str | None]:
    match step := entry.step:
        case UserStep():
            yield step.text
        case ToolStep():
            yield from (step.name, as_text(step.arguments), step.raw, step.injected, step.error)
        case ModelStep():
            yield from (step.name, step.error, *(message.text for message in step.added if message.role == "system"))
            yield from (step.output.text, step.output.reasoning) if step.output else ()
        case RetrievalStep():
            yield from (step.name, step.query, step.error, *(document.text for document in step.documents))
        case HarnessStep():
            yield from (step.name, step.detail, step.before, step.after)
        case None if entry.node:
            yield entry.node.span.name
            yield encode(entry.node.span.attributes) if entry.node.role == "plumbing" else None
        case None:
            pass
