"""The other turns of a run's conversation."""

from msgspec import Struct

from ..loaders.runs import Run


class Conversation(Struct, frozen=True):
    """Runs with the same conversation id, oldest first."""

    earlier: tuple[Run, ...] = ()
    later: tuple[Run, ...] = ()
