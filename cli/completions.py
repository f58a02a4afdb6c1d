"""`completions`: Click's script for a shell."""

import click
from click.shell_completion import get_completion_class

from .options import examples


@click.command(
    epilog=examples(
        'eval "$(agentsight-tui completions bash)"',
        "agentsight-tui completions fish > ~/.config/fish/completions/agentsight-tui.fish",
    )
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completions(context: click.Context, shell: str) -> None:
    """Print the script that completes commands and options in a shell."""
    completion = get_completion_class(shell)
    assert completion is not None
    click.echo(completion(context.find_root().command, {}, "agentsight-tui", "_AGENTSIGHT_TUI_COMPLETE").source())
