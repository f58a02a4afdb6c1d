"""The values that a model states, and where each came from."""

from typing import Literal

from msgspec import Struct

type EntityKind = Literal["number", "amount", "date", "time", "id", "url", "email", "name"]
type Support = Literal["found", "computed", "unmatched"]
type Place = Literal["user", "system", "history", "result", "raw", "document", "arguments", "handoff", "reply"]


class Mention(Struct, frozen=True, kw_only=True):
    """One occurrence of a value in a run."""

    step: int
    place: Place
    text: str  # as it is written there
    path: str = ""  # its field, where the place holds JSON, such as `items[2].price`
    start: int | None = None  # its offset, where the place holds prose


class Claim(Struct, frozen=True, kw_only=True):
    """A value that the model wrote: in a reply, a hand-off or a tool call's arguments."""

    mention: Mention
    kind: EntityKind
    support: Support
    sources: tuple[Mention, ...] = ()  # where it was found, or the operands that it was computed from
    arithmetic: str | None = None  # such as `2 × 412.50 + 325 = 1,150`
    only_in_raw: Mention | None = None  # the tool returned it, but the model was not given it
    conflict: str | None = None  # why a look-alike is no support, such as "is the unit_price of P-5310, not of P-1042"
    doubt: str | None = None  # why an unmatched value may be no fault, such as "it may be a count"


class Hop(Struct, frozen=True, kw_only=True):
    """One link on the way back from a value to its origin."""

    mention: Mention
    note: str  # such as "returned by get_part", or "this argument has no source"
    sources: tuple[Mention, ...] = ()  # where to go next; none at the origin
