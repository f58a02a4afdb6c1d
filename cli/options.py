"""The options that commands share. Their values collect in the call's `Setup`."""

from collections.abc import Callable
from pathlib import Path
from time import time_ns
from typing import Any

import click

from ..store.query.moments import parse_moment
from .setup import Setup

pass_setup = click.make_pass_decorator(Setup, ensure=True)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
sources_argument = click.argument(
    "sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(readable=False)
)


def examples(*commands: str) -> str:
    """A command's epilog."""
    return "\b\nExamples:\n" + "\n".join(f"  {command}" for command in commands)


def _remember(context: click.Context, parameter: click.Parameter, value: object) -> None:
    setattr(context.ensure_object(Setup), parameter.name or "", value)


def _moment(text: str) -> int:
    return parse_moment(text, time_ns())


def _seconds(text: str) -> float:
    if not 0 < float(text) <= 1e9:
        raise ValueError(f"{text} is no number of seconds above 0")
    return float(text)


def _shared[F: Callable[..., Any]](*names: str, **details: Any) -> Callable[[F], F]:
    return click.option(*names, expose_value=False, callback=_remember, **details)


def _together[F: Callable[..., Any]](*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


_FILE = click.Path(dir_okay=False, path_type=Path)

config_option = _shared(
    "--config", type=_FILE, metavar="FILE", envvar="AGENTSIGHT_TUI_CONFIG", help="Read settings from this TOML file."
)
source_options = _together(
    _shared("--since", type=_moment, metavar="TIME", help="Only runs since then: 30m, 2d, 14:30 or an ISO time."),
    _shared("--until", type=_moment, metavar="TIME", help="Only runs until then."),
    _shared("--filter", metavar="TERMS", help="Only runs that match, such as 'kind:loop tool:get_part'."),
    _shared("--no-cache", is_flag=True, help="Neither read nor write the index cache."),
    config_option,
)
analysis_options = _together(
    _shared(
        "--stall-after",
        type=_seconds,
        metavar="SECONDS",
        help="Call it a stall after this long (60 by default).",
    ),
    _shared("--reference", type=_FILE, metavar="FILE", help="Check tool results against these trusted records."),
    _shared("--reference-key", metavar="FIELD", help="The field that identifies a record, if it cannot be inferred."),
    _shared("--baseline", metavar="RUN", help="Check results' shapes against this good run or envelope."),
)
