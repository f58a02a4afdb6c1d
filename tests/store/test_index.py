import json
import os
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest
from msgspec.structs import replace
from stores import CACHED, Followed, facts, looping, opened, order, read
from terminal import COMMAND

from agentsight_tui.analysis import diagnosis
from agentsight_tui.analysis.options import Options
from agentsight_tui.analysis.settings import AnalysisSettings
from agentsight_tui.store import dispatch, reading
from agentsight_tui.store.index import cache as cache_module
from agentsight_tui.store.index import tables as tables_module
from agentsight_tui.store.settings import StoreSettings
from agentsight_tui.store.workers import Workers

TABLES = ("runs", "spans", "steps", "findings")


@pytest.fixture
def traces(tmp_path):
    folder = tmp_path / "traces"
    folder.mkdir()
    for script in (order(0), looping(1), order(2)):
        script.write(folder / "a.jsonl")
    with (folder / "a.jsonl").open("a") as file:
        file.write("damaged\n")
    order(3).write(folder / "b.jsonl")
    return folder


@pytest.fixture
def cache():
    return Path(os.environ["XDG_CACHE_HOME"], "agentsight-tui/index")


@pytest.fixture
def analysed(monkeypatch):
    prompts, real = [], diagnosis.diagnose
    monkeypatch.setattr(diagnosis, "diagnose", lambda run, *rest: prompts.append(run.prompt) or real(run, *rest))
    return prompts


def everything(source, settings=CACHED):
    with opened(source, settings=settings) as store, store.connect() as database:
        tables = {name: database.sql(f"FROM {name} ORDER BY ALL").fetchall() for name in TABLES}
        return facts(store.wait()), tables


def uncached(source):
    return everything(source, StoreSettings(cache=False))


def test_the_tables_describe_the_runs_and_locate_each_span(traces):
    with opened(traces) as store, store.connect() as database:
        assert database.sql("SELECT count(*), sum(spans), count_if(flagged) FROM runs").fetchall() == [(4, 22, 1)]
        assert database.sql("SELECT kind, tool FROM findings WHERE severity != 'note'").fetchall() == [
            ("loop", "search")
        ]
        assert database.sql("SELECT DISTINCT delivery, result_fields FROM steps WHERE name = 'track'").fetchall() == [
            ("same", ["state"])
        ]
        located = database.sql("SELECT span_id, source, byte_offset, byte_length FROM spans").fetchall()
    assert len(located) == 22
    for span_id, source, offset, length in located:
        assert json.loads(Path(source).read_bytes()[offset : offset + length])["spanId"] == span_id


def test_a_second_reading_analyses_nothing_and_says_the_same(traces, analysed):
    expected = uncached(traces)
    assert everything(traces) == expected
    analysed.clear()
    assert everything(traces) == expected
    assert analysed == []


def test_rows_that_are_staged_in_many_files_make_the_same_tables(traces, tmp_path, monkeypatch):
    expected, settings = uncached(traces), replace(CACHED, cache_folder=str(tmp_path / "it's [mine]"))
    monkeypatch.setattr(tables_module, "_BYTES_TO_A_BATCH", 1)
    assert everything(traces, settings) == expected
    assert len(list(tmp_path.glob("it*/**/*.parquet"))) == len(TABLES)
    assert everything(traces, settings) == expected


def test_the_cache_is_private_and_holds_no_payload(traces, cache):
    read(traces, settings=CACHED)
    assert sorted(path.stem for path in cache.rglob("*.parquet")) == sorted(TABLES)
    assert not [path for path in (cache, *cache.rglob("*")) if path.stat().st_mode & 0o077]
    assert b"You help." not in next(cache.rglob("catalog")).read_bytes()


def test_a_growing_file_resumes_even_from_a_half_written_line_and_after_a_rename(traces, tmp_path, analysed):
    text = order(4).write(tmp_path / "more").read_text()
    for half in (text[:-200], text[-200:]):
        read(traces, settings=CACHED)
        with (traces / "a.jsonl").open("a") as file:
            file.write(half)
    (traces / "a.jsonl").rename(traces / "rotated.jsonl")
    analysed.clear()
    found = everything(traces)
    assert analysed == ["Where is order 4?"]
    assert found == uncached(traces)


def test_an_edit_that_keeps_the_size_invalidates_that_file_alone(traces, analysed):
    read(traces, settings=CACHED)
    path = traces / "b.jsonl"
    modified = path.stat().st_mtime_ns
    path.write_text(path.read_text().replace("order 3", "order 9"))
    os.utime(path, ns=(modified + 10**9,) * 2)
    analysed.clear()
    read(traces, settings=CACHED)
    assert analysed == ["Where is order 9?"]


def test_a_file_that_was_long_untouched_is_not_opened_again_unless_it_was_written_to(traces, analysed, monkeypatch):
    monkeypatch.setattr(reading, "_CLOCK_TICK_NS", -(10**9))
    read(traces, settings=CACHED)
    path, paths, real = traces / "b.jsonl", [], os.open
    monkeypatch.setattr(os, "open", lambda name, *rest, **named: paths.append(name) or real(name, *rest, **named))
    read(traces, settings=CACHED)
    assert str(path) not in paths

    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_text(path.read_text().replace("order 3", "order 9"))
    os.utime(path, ns=(before.st_mtime_ns,) * 2)
    analysed.clear()
    read(traces, settings=CACHED)
    assert analysed == ["Where is order 9?"]


def test_what_another_process_cached_holds_in_this_one(traces, tmp_path, analysed):
    (tmp_path / "settings.toml").write_text("[store]\nsmall_megabytes = 0\n")
    subprocess.run([COMMAND, "check", traces, "--config", tmp_path / "settings.toml"], capture_output=True)
    assert (read(traces, settings=CACHED).flagged, analysed) == (1, [])


def test_a_removed_file_takes_its_runs_with_it(traces):
    read(traces, settings=CACHED)
    (traces / "a.jsonl").unlink()
    assert everything(traces) == uncached(traces)


def test_other_settings_or_other_code_are_analysed_afresh(traces, analysed, monkeypatch):
    assert read(traces, settings=CACHED).flagged == 1
    lenient = Options(AnalysisSettings(loop_repeats=9))
    assert read(traces, settings=CACHED, options=lenient).flagged == 0
    monkeypatch.setattr(cache_module, "code_version", lambda: b"another rule")
    read(traces, settings=CACHED, options=lenient)
    assert len(analysed) == 12


@pytest.mark.parametrize("name", ["catalog", "steps.parquet"])
@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: data.replace(b"track", b"trick")])
def test_a_damaged_cache_costs_only_time(traces, cache, name, damage):
    expected = everything(traces)
    path = next(cache.rglob(name))
    path.write_bytes(damage(path.read_bytes()) + b"!")
    assert everything(traces) == expected


def test_a_cache_that_cannot_be_written_costs_only_time(traces, tmp_path):
    (tmp_path / "file").touch()
    assert everything(traces, replace(CACHED, cache_folder=str(tmp_path / "file/cache"))) == uncached(traces)


def test_a_store_outlasts_the_removal_of_its_cache_by_another(traces, cache):
    read(traces, settings=CACHED)
    with opened(traces, settings=CACHED) as first, opened(traces, settings=CACHED) as second:
        assert facts(first.wait()) == facts(second.wait())
        shutil.rmtree(cache)
        with first.connect() as database:
            assert database.sql("SELECT count(*) FROM spans").fetchall() == [(22,)]


def test_the_least_recently_used_index_goes_when_the_cache_is_full(traces, cache):
    read(traces / "a.jsonl", settings=CACHED)
    (old,) = cache.iterdir()
    (old / "ballast").write_bytes(bytes(1 << 20))
    read(traces, settings=replace(CACHED, cache_megabytes=1))
    assert [folder == old for folder in cache.iterdir()] == [False]


def test_the_worker_that_wrote_the_tables_ends_without_idling(traces, cache, monkeypatch):
    ended, close = threading.Event(), Workers.close
    monkeypatch.setattr(dispatch, "_IDLE_SECONDS", 3600)
    monkeypatch.setattr(
        Workers, "close", lambda pool: close(pool) or (any(cache.rglob("runs.parquet")) and ended.set())
    )
    with Followed(traces, settings=StoreSettings(small_megabytes=0, workers=1)):
        assert ended.wait(30)


def test_an_open_query_needs_no_file_with_a_name(traces, cache, tmp_path_factory, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(temporary := tmp_path_factory.mktemp("temporary")))
    read(traces, settings=CACHED)
    with opened(traces, settings=CACHED) as store, store.connect() as database:
        shutil.rmtree(cache)
        assert list(temporary.iterdir()) == []
        assert database.sql("SELECT count(*) FROM spans").fetchall() == [(22,)]
