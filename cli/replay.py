"""`replay`: a recorded case, or a folder of playbooks, against a live model."""

import os
from importlib.util import find_spec
from pathlib import Path

import click

from ..harness import INSTALL
from ..loaders.playbooks import Playbook, playbooks_in
from ..loaders.problems import InputError
from ..report.lines import line
from ..report.safe import one_line
from .options import examples, json_option, pass_setup, source_options
from .output import complain, print_json, print_lines, show_progress
from .setup import Setup, split_run
lazy from ..analysis.compare import Comparison, compare
lazy from ..harness.live import Model, Rerun, Variation
lazy from ..harness.outcome import Outcome, judge, open_playbook
lazy from ..report.diffs.as_json import diff_json
lazy from ..report.diffs.compare_page import compare_page
lazy from ..report.diffs.diff_page import DiffPage
lazy from ..report.export.files import write_new
lazy from ..report.export.otlp import otlp_lines
lazy from ..report.export.playbook import playbook_of
lazy from .pages import print_page

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(
    epilog=examples(
        "agentsight-tui replay traces/::7f3a91c2 --base-url http://localhost:11434/v1 --model qwen3",
        "agentsight-tui replay run.jsonl --base-url $URL --system-prompt new.txt --times 5",
        "agentsight-tui replay run.jsonl --base-url $URL --from-step 4",
        "agentsight-tui replay playbooks/ --base-url $URL",
    )
)
@click.argument("source", metavar="SOURCE[::RUN]", type=click.Path(readable=False))
@click.option("--base-url", required=True, metavar="URL", help="The OpenAI-compatible endpoint. There is no default.")
@click.option("--model", metavar="NAME", help="Ask for this model, and not the recorded one.")
@click.option("--system-prompt", type=_FILE, metavar="FILE", help="Send this in place of the recorded system prompt.")
@click.option("--from-step", type=click.IntRange(min=1), metavar="N", help="Keep the steps before N as recorded.")
@click.option("--times", type=click.IntRange(1, 1000), default=1, metavar="N", help="Run it N times, and compare.")
@click.option(
    "--api-key-env", default="OPENAI_API_KEY", show_default=True, metavar="NAME", help="The variable with the API key."
)
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default="replays",
    show_default=True,
    help="The folder for the new runs' traces.",
)
@json_option
@source_options
@pass_setup
def replay(
    setup: Setup,
    source: str,
    base_url: str,
    model: str | None,
    system_prompt: Path | None,
    from_step: int | None,
    times: int,
    api_key_env: str,
    output: Path,
    as_json: bool,
) -> None:
    """Send a recorded case to a model again, answer its tool calls from the recording, and show what changed.

    SOURCE may also be a playbook, or a folder of them. No tool runs. The exit status is 1 if an expectation failed.
    """
    if not (find_spec("openai") and find_spec("pydantic")):
        raise InputError(f"replay needs the harness extra: {INSTALL}")

    endpoint = Model(base_url, os.environ.get(api_key_env, "").strip())
    variation = Variation(model, _read_prompt(system_prompt) if system_prompt else None, from_step or 0)
    paths = playbooks_in(Path(source)) if split_run(source)[1] is None else []
    cases = {str(path): open_playbook(path) for path in paths} or {source: playbook_of(setup.diagnose(source))}
    is_suite = bool(paths) and Path(source).is_dir()
    failed = 0
    for name, playbook in cases.items():
        attempts = [
            _attempt(setup, playbook, endpoint, variation, output, f"{name} {n + 1}/{times}") for n in range(times)
        ]
        outcomes = [outcome for outcome, _ in attempts]
        failed += not all(outcome.passed for outcome in outcomes)
        if as_json:
            _print_json(name, attempts)
            continue
        if not is_suite:
            _print_changes(outcomes)
        _print_verdict(name, attempts)
    if is_suite and not as_json:
        print_lines([line(f"{len(cases) - failed} passed, {failed} failed")])
    complain(f"Saved the new runs in {output}.")
    raise click.exceptions.Exit(int(failed > 0))


def _read_prompt(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig").strip()
    except UnicodeDecodeError:
        raise InputError(f"{path}: the prompt must be UTF-8; save it again in that encoding") from None


def _attempt(
    setup: Setup, playbook: Playbook, endpoint: Model, variation: Variation, folder: Path, label: str
) -> tuple[Outcome, Path]:
    show_progress(f"replaying {label}")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # before anything is paid for
        run, stopped = Rerun(playbook, variation).play(endpoint)
        write_new(path := folder / f"{run.id[:12]}.jsonl", "".join(otlp_lines(run.spans.values())))
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}; name another folder with --output") from None
    finally:
        show_progress("")
    return judge(playbook, playbook.expect.live, run, stopped, setup.options, setup.settings.redaction), path


def _comparison(outcomes: list[Outcome]) -> Comparison:
    return compare([outcomes[0].diff.a, *(outcome.diff.b for outcome in outcomes)])


def _print_changes(outcomes: list[Outcome]) -> None:
    first, *others = outcomes
    print_page(compare_page(_comparison(outcomes)) if others else DiffPage(first.diff, in_columns=False).page)
    print_lines([()])


def _print_verdict(name: str, attempts: list[tuple[Outcome, Path]]) -> None:
    failures = [(outcome, path) for outcome, path in attempts if not outcome.passed]
    count = f"  {len(attempts) - len(failures)} of {len(attempts)} passed" if len(attempts) > 1 else ""
    print_lines([line(("FAIL ", "lost") if failures else ("PASS ", "added"), one_line(name), (count, "dim"))])
    for outcome, path in failures:
        print_lines(line("  ", one_line(failure), (f"  {path}", "dim")) for failure in outcome.failures)


def _print_json(name: str, attempts: list[tuple[Outcome, Path]]) -> None:
    print_json(
        {
            "case": name,
            "id": outcome.diagnosis.run.id,
            "trace": str(path),
            "passed": outcome.passed,
            "failures": outcome.failures,
            "answer": outcome.diagnosis.run.answer,
            "diff": diff_json(outcome.diff),
        }
        for outcome, path in attempts
    )
