"""`sql`: one read-only query over the runs, spans, steps and findings."""

import codecs
import sys
from contextlib import ExitStack

import click

from ..report import sql_output
from .options import analysis_options, examples, json_option, pass_setup, source_options, sources_argument
from .output import print_json, print_lines, terminal_width
from .setup import Setup, progress_line
lazy from ..store.query.sql import check_query, run_query


@click.command(
    epilog=examples(
        "agentsight-tui sql 'DESCRIBE steps' traces/",
        "agentsight-tui sql 'SELECT kind, tool, count(*) FROM findings GROUP BY ALL' traces/",
        "agentsight-tui sql 'FROM runs WHERE flagged' traces/ --since 1d --csv > flagged.csv",
    )
)
@click.argument("query")
@sources_argument
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@json_option
@analysis_options
@source_options
@pass_setup
def sql(setup: Setup, query: str, sources: tuple[str, ...], as_csv: bool, as_json: bool) -> None:
    """Query the tables runs, spans, steps and findings with DuckDB. `DESCRIBE runs` lists its columns.

    The query can only read, and only those tables.
    """
    if as_csv and as_json:
        raise click.UsageError("give --csv or --json, not both")
    check_query(query)
    with setup.started(sources) as store, ExitStack() as stack:
        with progress_line() as on_progress:
            result = stack.enter_context(run_query(store, query, on_progress))
        if as_json:
            print_json(sql_output.json_objects(result.columns, result.values()))
        elif as_csv:
            sql_output.write_csv(result.columns, result.texts(), codecs.getwriter("utf-8")(sys.stdout.buffer))
            sys.stdout.buffer.flush()
        else:
            print_lines(sql_output.table_lines(result.columns, result.texts(), terminal_width()))
