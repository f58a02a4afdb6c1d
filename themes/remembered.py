"""The theme that the user last picked on screen."""

from pathlib import Path

from platformdirs import user_config_path

from .palettes import THEMES


def _file() -> Path:
    return user_config_path("agentsight-tui") / "theme"


def recall_theme() -> str | None:
    try:
        name = _file().read_text(errors="replace").strip()
    except OSError:
        return None
    return name if name in THEMES else None


def remember_theme(name: str) -> None:
    """Raises OSError."""
    _file().parent.mkdir(parents=True, exist_ok=True)
    _file().write_text(f"{name}\n")
