"""`export`: one run as a file, redacted unless the user says otherwise."""

import sys
from pathlib import Path

import click

from ..loaders.problems import InputError, file_errors
from ..report import export as exports
from ..report.export.files import write_new
from ..report.safe import printable
from .options import analysis_options, examples, pass_setup, source_options
from .output import complain
from .setup import Setup, split_run


@click.command(
    epilog=examples(
        "agentsight-tui export traces/::7f3a91c2 -o incident.md",
        "agentsight-tui export traces/::7f3a91c2 -o run.jsonl",
        "agentsight-tui export good.jsonl --format envelope -o baseline.json",
        "agentsight-tui export run.jsonl --format markdown -o - | less",
    )
)
@click.argument("run", metavar="SOURCE[::RUN]", type=click.Path(readable=False))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, readable=False, allow_dash=True, path_type=Path),
    help="The file to write, or - for standard output.",
)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(exports.FORMATS)),
    help=" ".join(f"{name} ({each.suffix}): {each.description}." for name, each in exports.FORMATS.items())
    + " By default the file's suffix decides, or else it is otlp.",
)
@click.option("--redact/--no-redact", default=True, help="Mask personal data and secrets, which is the default.")
@click.option("--force", is_flag=True, help="Replace the file if there is one.")
@analysis_options
@source_options
@pass_setup
def export(setup: Setup, run: str, output: Path, format_name: str | None, redact: bool, force: bool) -> None:
    """Save one run to hand to somebody else, or to keep as a baseline."""
    is_file = str(output) != "-"
    if is_file and output.exists() and not force:
        raise InputError(f"{output}: the file exists; choose another name, or add --force")
    diagnosis = setup.diagnose(run)
    sources = Path(split_run(run)[0]), Path(diagnosis.run.source)
    if is_file and output.exists() and any(source.exists() and source.samefile(output) for source in sources):
        raise InputError(f"{output}: that is the trace itself, which is never changed; choose another name")
    format_name = format_name or exports.format_for(output)
    exported = exports.export(diagnosis, format_name, setup.settings.redaction if redact else None)
    if is_file:
        with file_errors(output):
            write_new(output, exported.text, overwrite=force)
        complain(f"Wrote {output} ({format_name}).")
    else:
        sys.stdout.buffer.write(printable(exported.text).encode() if sys.stdout.isatty() else exported.text.encode())
        sys.stdout.buffer.flush()
    complain(exported.notice)
