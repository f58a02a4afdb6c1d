"""The result of a diff."""

from typing import Literal, get_args

from msgspec import Struct

from ...loaders.envelopes import Entry, Envelope
from ...loaders.values import Json

type Area = Literal[
    "model",
    "sampling",
    "system_prompt",
    "tools",
    "harness",
    "input",
    "retrieval",
    "path",
    "tool_arguments",
    "result_schema",
    "tool_result",
    "delivery",
    "handoff",
    "answer",
]
AREAS: tuple[Area, ...] = get_args(Area.__value__)

# `reworded` is a reply that states the same values in other words.
type How = Literal["changed", "added", "removed", "moved", "reworded"]


class Change(Struct, frozen=True):
    area: Area
    path: str
    before: Json
    after: Json
    how: How = "changed"
    agent: str = ""  # for a setting, in a run with several agents


class Row(Struct, frozen=True):
    """A step of each run, side by side. A step with no partner and no change is one that the other cannot record."""

    a: Entry | None
    b: Entry | None
    changes: tuple[Change, ...] = ()
    is_downstream: bool = False

    @property
    def step(self) -> Entry:
        step = self.b or self.a
        assert step is not None
        return step

    @property
    def differs_in_substance(self) -> bool:
        return any(change.how != "reworded" for change in self.changes)


class Diff(Struct, frozen=True, kw_only=True):
    a: Envelope
    b: Envelope
    settings: tuple[Change, ...]
    rows: tuple[Row, ...]
    first: int | None  # the row of the first divergence
    unknown: tuple[Area, ...]  # what one side or both did not record, wholly or in part

    @property
    def changes(self) -> tuple[Change, ...]:
        return (*self.settings, *(change for row in self.rows for change in row.changes))

    def steps_near(self, row: int) -> tuple[Entry | None, Entry | None]:
        """Each run's step in a row or, where it has none, what it did next, or else last."""
        nearest = (*self.rows[row:], *reversed(self.rows[:row]))
        return next((each.a for each in nearest if each.a), None), next((each.b for each in nearest if each.b), None)
