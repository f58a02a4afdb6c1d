"""The optional TOML file. Each of its tables belongs to one folder."""

from pathlib import Path

import msgspec
from platformdirs import user_config_path

from ..analysis.redaction.settings import RedactionSettings
from ..analysis.settings import AnalysisSettings
from ..loaders.problems import InputError, file_errors
from ..store.settings import StoreSettings
from ..tui.settings import ScreenSettings
lazy from ..analysis.findings import RULES


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    analysis: AnalysisSettings = AnalysisSettings()
    store: StoreSettings = StoreSettings()
    screen: ScreenSettings = ScreenSettings()
    redaction: RedactionSettings = RedactionSettings()


def read_settings(named: Path | None) -> Settings:
    path = named or user_config_path("agentsight-tui") / "config.toml"
    if named is None and not path.exists():
        return Settings()
    try:
        with file_errors(path):
            text = path.read_text(encoding="utf-8-sig")
        settings = msgspec.toml.decode(text, type=Settings)
    except UnicodeDecodeError:
        raise InputError(f"{path}: TOML must be UTF-8; save it again in that encoding") from None
    except msgspec.DecodeError as error:
        cause = str(error).replace("Object contains unknown field", "there is no setting").replace("`$.", "`")
        raise InputError(f"{path}: {cause}") from None
    _check_ignored(path, settings.analysis.ignore)
    return settings


def _check_ignored(path: Path, kinds: tuple[str, ...]) -> None:
    if not kinds:
        return

    if unknown := [kind for kind in kinds if kind not in RULES]:
        raise InputError(f"{path}: `analysis.ignore`: {unknown[0]!r} is no finding; the kinds are {', '.join(RULES)}")
