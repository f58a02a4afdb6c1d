"""The side that runs in the agent's own process: capture, guard and replay. It needs the `harness` extra.

Each name is imported when it is first used, so that an agent in production loads nothing of replay.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .capturing import capture
    from .decorators import agent, tool
    from .guard import Guard, StepLimitError
    from .mock import Replay
    from .switchboard import ReplayError

__all__ = ["Guard", "Replay", "ReplayError", "StepLimitError", "agent", "capture", "tool"]

INSTALL = "pip install 'agentsight-tui[harness]'"

_MODULES = {
    "capture": "capturing",
    "agent": "decorators",
    "tool": "decorators",
    "Guard": "guard",
    "StepLimitError": "guard",
    "Replay": "mock",
    "ReplayError": "switchboard",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return getattr(import_module(f".{_MODULES[name]}", __name__), name)
    except ModuleNotFoundError as error:
        raise ImportError(f"{name} needs {error.name}, of the harness extra: {INSTALL}") from None
