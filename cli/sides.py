"""Opening an argument that names either a run or a saved envelope."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from ..analysis import envelope
from ..analysis.baseline import Baseline
from ..analysis.diagnosis import Diagnosis
from ..loaders.envelopes import Envelope, read_envelope
from .setup import Setup, split_run

if TYPE_CHECKING:
    from ..store.store import Store


class Side(Struct, frozen=True):
    content: Diagnosis | Envelope
    store: "Store | None" = None  # that holds the run

    @property
    def envelope(self) -> Envelope:
        return self.content if isinstance(self.content, Envelope) else envelope.envelope_of(self.content.run)


class Sides(ExitStack):
    """Reads each source once, and keeps its store open until the block ends."""

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self._setup = setup
        self._stores: dict[tuple[str, ...], Store] = {}

    def open(self, argument: str) -> Side:
        source, prefix = split_run(argument)
        if saved := read_envelope(Path(source)):
            return Side(saved)
        store = self.store(source)
        return Side(store.diagnose(store.resolve(prefix).id), store)

    def store(self, *sources: str) -> "Store":
        if sources not in self._stores:
            self._stores[sources] = self.enter_context(self._setup.read(sources))
        return self._stores[sources]


def baseline_of(setup: Setup, argument: str) -> Baseline:
    with Sides(setup) as sides:
        return envelope.baseline_of(sides.open(argument).envelope)
