"""How much of the machine the store may use."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct
lazy from platformdirs import user_cache_path


class StoreSettings(Struct, frozen=True, forbid_unknown_fields=True):
    cache: bool = True
    cache_folder: str | None = None  # the user's cache folder if not set
    cache_megabytes: Annotated[int, Meta(ge=0)] = 1024
    workers: Annotated[int, Meta(ge=0)] | None = None  # one for each core, up to four, if not set
    poll_seconds: Annotated[float, Meta(gt=0)] = 0.5  # for file systems that send no events
    small_megabytes: Annotated[float, Meta(ge=0)] = 6  # input up to this size needs neither workers nor the cache
    copy_megabytes: Annotated[int, Meta(ge=1)] = 512  # compressed copies of followed files, for when they are truncated

    def usable_cache_folder(self) -> Path | None:
        if not self.cache or not self.cache_megabytes:
            return None
        folder = Path(self.cache_folder).expanduser() if self.cache_folder else user_cache_path("agentsight-tui")
        return folder.absolute()
