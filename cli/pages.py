"""For commands that open a screen on a terminal, and print the same page anywhere else."""

import sys

import click

from ..report.lines import restyle
from ..report.page import Page
from ..report.run_text import text_lines
from .output import print_lines, terminal_width
lazy from ..tui.shell import Shell

plain_option = click.option("--plain", is_flag=True, help="Print text, even on a terminal.")


def wants_screen(plain: bool) -> bool:
    return not plain and sys.stdin.isatty() and sys.stdout.isatty()


def run_app(app: Shell, mouse: bool) -> None:
    app.run(mouse=mouse)
    if app.return_code:
        raise click.exceptions.Exit(app.return_code)


def print_page(page: Page) -> None:
    width = terminal_width()
    print_lines([restyle(page.title, "heading")])
    print_lines(
        shown
        for row in map(page.__getitem__, range(len(page)))
        for shown in (((), row.left.text) if row.is_heading else text_lines([row], width))
    )
