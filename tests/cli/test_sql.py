import csv
import io
import re
import signal
import threading
import time
from pathlib import Path

import pytest
from builders import RECORDINGS, Script
from command import run, run_json
from rich.cells import cell_len
from stores import looping, opened, order

from agentsight_tui.report.lines import plain
from agentsight_tui.report.sql_output import table_lines
from agentsight_tui.store.index.rows import ROWS
from agentsight_tui.store.query.sql import Column, run_query

MANUAL = (Path(__file__).parents[2] / "docs/search.md").read_text(encoding="utf-8")


@pytest.fixture
def traces(tmp_path):
    order(1).write(tmp_path / "a.jsonl")
    return looping(2).write(tmp_path / "a.jsonl")


def test_rows_print_as_a_table_as_csv_and_as_json(traces):
    query = "SELECT name, count(*) AS calls, NULL AS note FROM steps WHERE kind = 'tool' GROUP BY 1 ORDER BY 1; -- end"

    assert run("sql", query, traces).stdout == "name    calls  note\nsearch      4  NULL\ntrack       1  NULL\n"
    assert run("sql", query, traces, "--csv").stdout == "name,calls,note\nsearch,4,\ntrack,1,\n"
    assert run_json("sql", query, traces)[0] == {"name": "search", "calls": 4, "note": None}


def test_json_keeps_lists_times_and_columns_of_one_name(traces):
    query = "SELECT tools, started, 1.5 AS x, 'nan'::DOUBLE AS x FROM runs WHERE flagged"

    assert run_json("sql", query, traces) == [
        {"tools": ["search"], "started": "2027-01-02 12:00:20", "x": 1.5, "x:2": "NaN"}
    ]


def test_times_are_utc_in_any_zone(traces, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Shanghai")
    time.tzset()
    query = "SELECT count(*) AS n FROM runs WHERE started = TIMESTAMPTZ '2027-01-02 20:00:20+08'"

    assert run_json("sql", query, traces) == [{"n": 1}]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("DELETE FROM runs", "only a query that reads"),
        ("WITH gone AS (DELETE FROM runs RETURNING id) FROM gone", "only a query that reads"),
        ("SELECT 1; DROP TABLE runs", "only a query that reads"),
        ("COPY runs TO '{folder}/out.csv'", "only a query that reads"),
        ("ATTACH '{folder}/out.db'", "only a query that reads"),
        ("SET enable_external_access = true", "only a query that reads"),
        ("LOAD httpfs", "only a query that reads"),
        ("FROM read_text('{folder}/a.jsonl')", "can read no file"),
        ("FROM glob('{folder}/*')", "can read no file"),
        ("FROM sqlite_scan('{folder}/out.db', 't')", "can load none"),
        ("FROM enable_profiling()", "locked"),
        ("SELECT 1; SELECT 2", "give one query"),
        ("", "give one query"),
        ("FROM traces", "there is no table traces; the tables are runs, spans"),
        ("SELECT tokens FROM runs", 'column "tokens" not found'),
        ("SELEC 1", "SELEC"),
        ("SELECT name::INT FROM runs", "Could not convert"),
    ],
)
def test_all_but_one_sound_query_of_the_tables_is_refused_with_the_cause(traces, query, cause):
    result = run("sql", query.format(folder=traces.parent), traces)

    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert "query(" not in result.stderr
    assert list(traces.parent.iterdir()) == [traces]


def test_trace_text_stays_text_in_a_terminal_and_in_a_spreadsheet(tmp_path):
    prompts = ["=1+1", "+1", "-1", "@SUM(A1)", 'a,"b"\nc', "red \x1b[31m"]
    for number, prompt in enumerate(prompts):
        Script(start_ns=10**18 + number).user(prompt).reply("Hello.").write(tmp_path / "a.jsonl")
    query = 'SELECT prompt AS "=p", -1 AS n FROM runs ORDER BY start_ns'
    header, *rows = csv.reader(io.StringIO(run("sql", query, tmp_path, "--csv").stdout))

    assert header == ["'=p", "n"]
    assert rows == [[text, "-1"] for text in ("'=1+1", "'+1", "'-1", "'@SUM(A1)", 'a,"b"\nc', "red \\x1b[31m")]
    assert run("sql", query, tmp_path).stdout.splitlines()[-2:] == ['a,"b" c       -1', "red \\x1b[31m  -1"]
    assert [row["=p"] for row in run_json("sql", query, tmp_path)] == prompts


def test_a_table_cuts_text_and_never_numbers_to_fit_a_terminal():
    columns, rows = [Column("prompt", False), Column("n", True)], [("杭州" * 40, "1234567890123456")]
    lines = [plain(shown) for shown in table_lines(columns, iter(rows), 40)]

    assert lines[1].endswith("…  1234567890123456")
    assert [cell_len(shown) for shown in lines[:2]] == [40, 40]
    assert "杭州" * 40 in plain(list(table_lines(columns, iter(rows), None))[1])


def test_a_table_leaves_out_the_noise_of_floating_point(traces):
    assert run("sql", "SELECT 0.1::DOUBLE + 0.2 AS n", traces).stdout == "  n\n0.3\n"


def test_ctrl_c_during_a_query_is_no_crash(traces):
    with opened(traces) as store, run_query(store, "FROM range(1000000000000) WHERE hash(range) = 9") as result:
        interrupt = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
        with pytest.raises(KeyboardInterrupt):
            interrupt.start()
            next(result.texts())


def test_the_first_rows_come_before_the_last_are_made(traces):
    with opened(traces) as store, run_query(store, "FROM range(1000000000000)") as result:
        assert next(result.texts()) == ("0",)


def test_the_manual_names_every_column(traces):
    for table in ROWS:
        section = MANUAL.partition(f"### `{table}`")[2].partition("###")[0]
        named = re.findall(r"`(\w+)`", "".join(re.findall(r"^\|[^|]*", section, re.MULTILINE)))
        columns = [row["column_name"] for row in run_json("sql", f"DESCRIBE {table}", traces)]
        assert sorted([*named, "start_ns", "started"]) == sorted(columns)


def test_every_query_in_the_manual_finds_something():
    queries = re.findall(r"```sql\n(.*?)```", MANUAL, re.DOTALL)
    assert queries
    with opened(RECORDINGS / "pydantic_ai") as store:
        for query in queries:
            with run_query(store, query) as result:
                assert list(result.texts()), query
