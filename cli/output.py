"""Writing to standard output and standard error."""

import os
import shutil
import sys
import traceback
from collections.abc import Iterable
from functools import cache
from itertools import islice

lazy from msgspec.json import encode
lazy from rich.style import Style

from ..report.safe import escape_in_json, one_line, printable
lazy from ..report.lines import Line
lazy from ..report.styles import terminal_style

_LINES_A_WRITE = 100


def terminal_width() -> int | None:
    """None when the output goes to a pipe or a file, where lines stay whole for `grep`."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def print_lines(lines: Iterable[Line]) -> None:
    """In colour on a terminal, and with control codes made visible wherever it goes."""
    coloured = sys.stdout.isatty() and "NO_COLOR" not in os.environ and os.environ.get("TERM") != "dumb"
    texts = map(_in_colour if coloured else _plain, lines)
    while batch := list(islice(texts, _LINES_A_WRITE)):  # containers often switch Python's own buffering off
        sys.stdout.write("\n".join(batch) + "\n")
    sys.stdout.flush()


def _plain(styled: Line) -> str:
    return printable("".join([words for words, _ in styled])).rstrip()


def _in_colour(styled: Line) -> str:
    return "".join([_style(names).render(printable(words)) for words, names in styled]).rstrip()


@cache
def _style(names: str) -> Style:
    return terminal_style(names)


def print_json(values: Iterable[object]) -> None:
    """JSON Lines, in UTF-8 whatever the locale."""
    for value in values:
        sys.stdout.buffer.write(escape_in_json(encode(value)) + b"\n")
    sys.stdout.buffer.flush()


def abandon_output() -> None:
    """Python would try what could not be written again as it exits, and change the exit status."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def complain(message: str) -> None:
    print(printable(message), file=sys.stderr)


def report_crash(error: Exception) -> None:
    """Only where it happened: an exception's message can quote a payload."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    complain(f"Traceback (most recent call last):\n{frames}agentsight-tui failed with {type(error).__name__}.")


def show_progress(text: str) -> None:
    """One line on a terminal's standard error, which the next call replaces. Empty text clears it."""
    if sys.stderr.isatty():
        print(f"\r{one_line(text)}\x1b[K", end="", file=sys.stderr, flush=True)
