"""Taking text out of the explorer: to the clipboard, a file, a pager or an editor."""

import signal
from collections.abc import Callable
from pathlib import Path

import click
from textual.app import SuspendNotSupported

from ..report.export.files import write_new
from ..report.safe import printable
from .crash import failure_message
from .prompt import Prompt
lazy from .screens.pane_screen import PaneScreen

# Terminals drop a longer OSC 52 sequence without a word: this is 100,000 bytes in base64.
_CLIPBOARD_BYTES = 74_994


def copy_text(screen: PaneScreen) -> None:
    if not (text := _text(screen)):
        return
    if len(text.encode(errors="replace")) > _CLIPBOARD_BYTES:
        _ask_for_file(screen, "Too long for the clipboard. Save to:", text)
        return
    screen.shell.copy_to_clipboard(printable(text))
    save = screen.shell.keymap.caption("save")
    screen.say(f"Copied {len(text):,} characters. If your terminal did not take them, {save} saves a file.")


def save_text(screen: PaneScreen) -> None:
    if text := _text(screen):
        _ask_for_file(screen, "Save to:", text)


def page_text(screen: PaneScreen) -> None:
    # A pager passes escape sequences on to the terminal.
    _hand_over(screen, lambda text: click.echo_via_pager(printable(text)))


def edit_text(screen: PaneScreen) -> None:
    _hand_over(screen, click.edit)


def _text(screen: PaneScreen) -> str | None:
    if not (text := screen.text_to_copy()):
        screen.say("There is no text here.")
    return text


def _hand_over(screen: PaneScreen, program: Callable[[str], object]) -> None:
    if not (text := _text(screen)):
        return
    # Ctrl-C is meant for the other program.
    on_interrupt = signal.signal(signal.SIGINT, lambda _number, _frame: None)
    try:
        with screen.shell.suspend():
            try:
                program(text)
            except (click.ClickException, OSError) as error:
                screen.say(f"{error}. Check $PAGER and $EDITOR.", "error")
    except SuspendNotSupported:
        screen.say("This terminal cannot be handed to another program.", "error")
    finally:
        signal.signal(signal.SIGINT, on_interrupt)


def _ask_for_file(screen: PaneScreen, label: str, text: str, name: str = "agentsight.txt") -> None:
    def write(path: str) -> None:
        try:
            write_new(Path(path).expanduser(), text)
        except FileExistsError:
            _ask_for_file(screen, "That file exists. Save to:", text, path)
        except (OSError, RuntimeError) as error:
            screen.say(failure_message(error), "error")
        else:
            screen.say(f"Saved {len(text):,} characters to {Path(path).absolute()}")

    screen.ask(Prompt(label, write, name))
