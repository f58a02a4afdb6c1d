"""Opening an argument that names either a run or a saved envelope."""

from contextlib import ExitStack
from pathlib import Path

from msgspec import Struct

from ..analysis import envelope
from ..analysis.baseline import Baseline
from ..analysis.diagnosis import Diagnosis
from ..loaders.envelopes import Envelope, read_envelope
from .setup import Setup, resolve, split_run
lazy from ..store.store import Store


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
        self._stores: dict[str, Store] = {}

    def open(self, argument: str) -> Side:
        source, prefix = split_run(argument)
        if saved := read_envelope(Path(source)):
            return Side(saved)
        if source not in self._stores:
            self._stores[source] = self.enter_context(self._setup.started([source]))
        store = self._stores[source]
        return Side(store.diagnose(resolve(store, prefix).id), store)


def baseline_of(setup: Setup, argument: str) -> Baseline:
    with Sides(setup) as sides:
        return envelope.baseline_of(sides.open(argument).envelope)
