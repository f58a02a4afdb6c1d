"""What a page is asked to show, and where its links lead."""

import re

from msgspec import Struct

from ...analysis.finding import Finding
from ..page import Page
lazy from ...analysis.entities.claims import Mention


class View(Struct, frozen=True, kw_only=True):
    exact: bool = False  # the text as recorded
    attributes: bool = False  # the span, in place of the step
    unfolded: bool = False
    mention: "Mention | None" = None  # a value that is being followed back
    finding: Finding | None = None  # the one that the user came for
    search: re.Pattern[str] | None = None


class Detail(Struct, frozen=True):
    page: Page
    pattern: re.Pattern[str] | None = None  # what to mark in it
    matches: tuple[int, ...] = ()  # the rows that hold what is being searched for


class GoTo(Struct, frozen=True):
    """A link to a step, or to another run. A Hypothesis, a Finding and a Mention are links too."""

    step: int | None = None
    run_id: str | None = None
