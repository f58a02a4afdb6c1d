"""What an explorer was opened on."""

from collections.abc import Callable
from time import time_ns

from msgspec import Struct

from ...store.store import Store


class Session(Struct, frozen=True):
    store: Store
    title: str  # the sources, as the user named them
    live: bool = False
    now: Callable[[], int] = time_ns
    terms: str = ""  # the filter that the store has to begin with

    @property
    def waiting_for(self) -> str | None:
        return self.title if self.live else None
