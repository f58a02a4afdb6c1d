"""All that findings depend on besides the run and its conversation."""

from hashlib import blake2b

import msgspec
from msgspec import Struct

from ..loaders.references import Reference
from .settings import AnalysisSettings
from .shapes import Shape

Baseline = dict[str, tuple[Shape, ...]]  # the shapes of each tool's results in a known good run


class Options(Struct, frozen=True):
    settings: AnalysisSettings = AnalysisSettings()
    reference: Reference | None = None
    baseline: Baseline | None = None

    def fingerprint(self) -> str:
        """Equal in any process for options that give equal findings, so it can be part of a cache key."""
        parts = (self.settings, self.reference and self.reference.fingerprint, self.baseline)
        return blake2b(msgspec.json.encode(parts, order="sorted"), digest_size=16).hexdigest()
