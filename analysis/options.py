"""All that findings depend on besides the run and its conversation."""

from hashlib import blake2b

import msgspec
from msgspec import Struct

from .prices import PriceNotes
from .redaction import RedactionSettings
from .settings import AnalysisSettings
lazy from ..loaders.references import Reference
lazy from .baseline import Baseline


class Options(Struct, frozen=True):
    settings: AnalysisSettings = AnalysisSettings()
    reference: "Reference | None" = None
    baseline: "Baseline | None" = None
    redaction: RedactionSettings | None = None  # if set, the run is masked before anything is said about it
    price_notes: PriceNotes | None = None

    def fingerprint(self) -> str:
        """Equal in any process for options that give equal findings, so it can be part of a cache key."""
        parts = (self.settings, self.reference and self.reference.fingerprint, self.baseline, self.redaction)
        return blake2b(msgspec.json.encode(parts, order="sorted"), digest_size=16).hexdigest()
