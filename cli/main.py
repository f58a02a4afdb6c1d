"""The `agentsight-tui` command. Each subcommand is imported only when it is called."""

import atexit
import gc
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import cast

import click

lazy from ..loaders.problems import InputError
lazy from .output import abandon_output, complain, report_crash

# A command's module, its name there, and its line in `--help`.
COMMANDS = {
    "tail": ("explore", "tail", "Follow files and folders in the live explorer."),
    "open": ("explore", "open_", "Explore saved runs, starting at the likeliest cause."),
    "demo": ("demo", "demo", "Try the live explorer on bundled recordings."),
    "check": ("check", "check", "Print each run's likely cause and findings."),
    "show": ("show", "show", "Print one run: cause, findings, tree and steps."),
    "diff": ("diff", "diff", "Compare two runs or saved envelopes."),
    "compare": ("compare", "compare", "Find the odd one out among runs of one task."),
    "search": ("search", "search", "Find runs by what was said in them."),
    "sql": ("sql", "sql", "Query runs, spans, steps and findings with DuckDB."),
    "export": ("export", "export", "Save a redacted run, report, envelope or playbook."),
    "replay": ("replay", "replay", "Run a recorded case against a model again."),
    "completions": ("completions", "completions", "Print the script that completes commands in a shell."),
}

_EXAMPLES = """\b
Examples:
  agentsight-tui demo
  agentsight-tui tail traces/
  agentsight-tui open traces/::7f3a91c2
  agentsight-tui diff good.jsonl bad.jsonl
"""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name, _ = COMMANDS[cmd_name]
        return getattr(import_module(f".{module}", __package__), name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, _, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> object:
        """Status 1 means that something was found, so no failure may end with it."""
        try:
            return super().invoke(ctx)
        except InputError as error:
            complain(str(error))
            ctx.exit(2)
        except KeyboardInterrupt:
            ctx.exit(130)
        except click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError:
            raise
        except OSError as error:  # such as a full disk
            complain(f"{error.filename or 'agentsight-tui'}: {error.strerror or type(error).__name__}")
            abandon_output()
            ctx.exit(2)
        except Exception as error:
            report_crash(error)
            ctx.exit(2)


@click.group(
    "agentsight-tui", cls=_Commands, epilog=_EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="agentsight-tui", prog_name="agentsight-tui")
def main() -> None:
    """Find the span behind an AI agent's wrong answer.

    A SOURCE is a file, a folder, - for standard input, [user@]host:path or a clickhouse:// URL. Add ::RUN, the start
    of a run's id, to name one of its runs.
    """
    gc.set_threshold(500_000, 20, 100)  # a command makes a great many objects, and few of them are garbage
    atexit.register(gc.freeze)  # nor is there any point in taking them apart as it ends
    # The locale may not have a trace's characters.
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
