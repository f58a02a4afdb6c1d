import gzip
import os
import select
import subprocess
import sys
import threading
from functools import partial
from queue import SimpleQueue

from builders import Script, otlp_line
from msgspec.structs import replace
from stores import CACHED, IN_WORKERS, Followed, facts, looping, opened, order, read

from agentsight_tui.loaders.listing import stretches
from agentsight_tui.store import completion, dispatch, examination, ingest, loading, reading
from agentsight_tui.store.filtering import Filter
from agentsight_tui.store.query.filter import parse_filter
from agentsight_tui.store.store import Store
from agentsight_tui.store.workers import Task, WorkerError, Workers


def test_the_newest_runs_show_first_and_one_opened_early_is_completed(tmp_path, monkeypatch):
    split, path = looping(50), tmp_path / "a.jsonl"
    *early, root = split.records()
    path.write_text(otlp_line(early[:-1]))
    for number in range(20):
        order(number).write(path)
    with path.open("a") as file:
        file.write(otlp_line([early[-1], root]))
    held, release = [], threading.Event()
    monkeypatch.setattr(ingest, "_FIRST_LOOK_BYTES", 100)
    monkeypatch.setattr(Workers, "submit", lambda _, task: held.append(task) or release.set())
    with Followed(path, follow=False, settings=IN_WORKERS) as explorer:
        release.wait(30)
        (first,) = explorer.seen[0].runs
        diagnosis = explorer.store.diagnose(first.id)
    assert (first.id, first.prompt, first.analysed, first.findings) == (split.trace_id, "Find it", False, ())
    assert explorer.seen[0].progress.stage == "reading"
    assert len(diagnosis.run.spans) == 10
    assert [finding.kind for finding in diagnosis.findings if finding.is_alarm] == ["loop"]


def test_a_run_opened_early_has_no_findings_while_too_many_files_are_unread_to_search(tmp_path, monkeypatch):
    for number in range(4):
        os.utime((looping if number == 3 else order)(number).write(tmp_path / f"{number}.jsonl"), (number, number))
    release = threading.Event()
    monkeypatch.setattr(ingest, "_FIRST_LOOK_BYTES", 2000)
    monkeypatch.setattr(Workers, "submit", lambda *_: release.set())
    with Followed(tmp_path, follow=False, settings=IN_WORKERS) as explorer:
        release.wait(30)
        newest = explorer.seen[0].runs[0].id
        searched = explorer.store.diagnose(newest)
        monkeypatch.setattr(completion, "MOST_STRETCHES", 1)
        unsearched = explorer.store.diagnose(newest)
    assert (len(searched.hypotheses), unsearched.findings) == (1, ())


def test_a_file_that_is_rotated_in_mid_read_is_still_read(tmp_path, monkeypatch):
    path, real = order().write(tmp_path / "a.jsonl"), reading.list_stretches

    def after_a_rename(*arguments):
        if path.exists():
            path.rename(tmp_path / "b.jsonl")
        return real(*arguments)

    monkeypatch.setattr(reading, "list_stretches", after_a_rename)
    snapshot = read(tmp_path)
    assert ([run.spans for run in snapshot.runs], snapshot.problems) == ([4], [])


def test_the_work_on_a_long_conversation_is_linear(tmp_path, monkeypatch):
    for number in range(150):
        order(number, attributes={"gen_ai.conversation.id": "c1"}).write(tmp_path / "a.jsonl")
    loads, real = [], loading.assemble
    monkeypatch.setattr(loading, "assemble", lambda *given, **named: loads.append(1) or real(*given, **named))
    assert len(read(tmp_path).runs) == 150
    assert len(loads) < 2 * 150


def mentions(word, run):
    return [record.offset for record in run.records if word in record.text]


def test_a_filter_narrows_by_raw_bytes_and_by_summary(tmp_path):
    for script in (order(1), order(2), looping(3)):
        script.write(tmp_path / "a.jsonl")
    with opened(tmp_path) as store:
        store.narrow(Filter(probe=partial(mentions, b"order 2")))
        snapshot = store.wait()
        assert ([run.prompt for run in snapshot.runs], snapshot.total) == (["Where is order 2?"], 3)
        assert [len(offsets) for offsets in store.found().values()] == [2]
        with store.connect(["runs"]) as database:
            assert database.sql("SELECT count(*) FROM runs").fetchall() == [(1,)]
        store.narrow(Filter(accepts=lambda run: run.is_flagged))
        assert [run.prompt for run in store.wait().runs] == ["Find it"]
        store.narrow(None)
        assert len(store.wait().runs) == 3


def test_a_search_need_analyse_nothing_and_the_unfiltered_runs_stay_within_reach(tmp_path):
    for script in (order(1), looping(2)):
        script.write(tmp_path / "a.jsonl")
    with opened(tmp_path) as store:
        store.narrow(Filter(probe=partial(mentions, b"order 1")))
        assert [run.analysed for run in store.wait(analysed=False).runs] == [False]
        assert [run.is_flagged for run in store.unfiltered()] == [True, False]


def test_a_search_reads_again_only_the_runs_that_may_match(tmp_path, monkeypatch):
    wanted = order(1).user("Any news of the gasket?").reply("None.")
    records = wanted.records()
    for name, some in (("a", records[::2]), ("b", records[1::2])):
        (tmp_path / f"{name}.jsonl").write_text(otlp_line(some))
    order(2).write(tmp_path / "a.jsonl")
    fetched, real = [], examination.fetch
    monkeypatch.setattr(
        examination, "fetch", lambda stored, scratch: fetched.append(stored.id) or real(stored, scratch)
    )
    with Store([str(tmp_path)]) as store:
        store.narrow(parse_filter("gasket"))
        store.start()
        assert [run.id for run in store.wait(analysed=False).runs] == fetched == [wanted.trace_id]
        store.narrow(parse_filter('"order 2"'))
        assert [run.prompt for run in store.wait().runs] == ["Where is order 2?"]


def test_the_first_look_goes_past_a_long_run(tmp_path, monkeypatch):
    path = tmp_path / "a.jsonl"
    for script in (order(1), order(2), Script().user("word " * 4000).reply("So?")):
        script.write(path)
    monkeypatch.setattr(ingest, "_FIRST_LOOK_BYTES", path.stat().st_size // 3)
    with Followed(path, follow=False, settings=IN_WORKERS) as explorer:
        explorer.store.wait()
    assert len(explorer.seen[0].runs) == 3


def test_the_first_look_waits_for_a_worker_to_list_a_long_last_line(tmp_path, monkeypatch):
    path = order(1).write(tmp_path / "a.jsonl")
    with path.open("a") as file:
        file.write(otlp_line([*order(2).records(), *order(3).records()]))
    monkeypatch.setattr(ingest, "_FIRST_LOOK_BYTES", 100)
    monkeypatch.setattr(ingest, "_LONG_LINE_BYTES", 1000)
    monkeypatch.setattr(ingest, "_BUSY_PUBLISH_SECONDS", 5)
    monkeypatch.delattr(stretches, "list_lines")  # which leaves only the workers able to list
    with Followed(path, follow=False, settings=IN_WORKERS) as explorer:
        explorer.store.wait()
    assert [run.prompt for run in explorer.seen[0].runs] == ["Where is order 3?", "Where is order 2?"]


def test_a_long_backlog_starts_in_one_worker_that_is_then_replaced(tmp_path, monkeypatch):
    for number in range(12):
        (looping if number % 2 else order)(number).write(tmp_path / "a.jsonl")
    expected, pools, real = facts(read(tmp_path)), [], Workers.submit
    for name, value in (("_LONG_BACKLOG_BYTES", 0), ("_WARMING_BYTES", 20_000), ("_WORKER_TASK_BYTES", 1)):
        monkeypatch.setattr(dispatch, name, value)
    monkeypatch.setattr(Workers, "submit", lambda workers, task: pools.append(workers) or real(workers, task))
    assert facts(read(tmp_path, settings=IN_WORKERS)) == expected
    _listing, warming, rest = dict.fromkeys(pools)
    assert (pools.count(warming), pools.count(rest)) == (2, 10)  # two of these runs weigh just over 20,000


def test_tasks_that_come_one_at_a_time_need_only_one_worker():
    results = SimpleQueue()
    workers = Workers(4, (), lambda _, result: results.put(result))
    pids = {workers.submit(Task(os.getpid, print)) or results.get(timeout=30) for _ in range(8)}
    workers.close()
    assert len(pids) == 1


def test_a_search_survives_the_death_of_a_worker(tmp_path, monkeypatch):
    order(1).write(tmp_path / "a.jsonl")
    real, killed = Workers.submit, []

    def submit(workers, task):
        if task.call.func.__name__ != "probe":
            return real(workers, task)
        killed.append(task)
        return real(workers, Task(partial(os._exit, 1), task.done))

    monkeypatch.setattr(Workers, "submit", submit)
    with opened(tmp_path, settings=IN_WORKERS) as store:
        store.narrow(Filter(probe=partial(mentions, b"order 1")))
        assert len(store.wait(analysed=False).runs) == 1
    assert killed


def test_a_run_that_kills_its_worker_fails_alone(tmp_path, monkeypatch):
    fatal, real = order(1), examination.Examiner.judge
    for script in (order(0), fatal, order(2)):
        script.write(tmp_path / "a.jsonl")

    def judge(self, groups, *rest):
        if any(turn.stored.id == fatal.trace_id for turns in groups for turn in turns):
            raise WorkerError("a worker ended with status -9")
        return real(self, groups, *rest)

    monkeypatch.setattr(examination.Examiner, "judge", judge)
    monkeypatch.setattr(dispatch, "_LOCAL_TASK_BYTES", 10**9)
    runs = read(tmp_path, settings=replace(CACHED, cache=False)).runs
    assert [run.failure for run in runs] == [None, "analysis failed: a worker ended with status -9", None]


def test_a_worker_runs_at_low_priority_and_is_replaced_if_it_dies():
    results = SimpleQueue()
    workers = Workers(1, (), lambda _, result: results.put(result))
    for call in (partial(os._exit, 3), partial(os.nice, 0)):
        workers.submit(Task(call, print))
    death, niceness = results.get(timeout=30), results.get(timeout=30)
    workers.close()
    assert isinstance(death, WorkerError)
    assert niceness == min(19, os.nice(0) + 10)


def test_a_busy_worker_does_not_outlive_a_killed_parent():
    program = """
import functools, os, sys, time
from agentsight_tui.store.query.filter import parse_filter
from agentsight_tui.store.store import Store
from agentsight_tui.store.workers import Task, Workers
workers = Workers(1, [int(sys.argv[1])], print)
workers.submit(Task(functools.partial(exec, f"import os, time; os.write({sys.argv[1]}, b'!'); time.sleep(50)"), print))
time.sleep(50)
"""
    alive, held = os.pipe()
    with subprocess.Popen([sys.executable, "-c", program, str(held)], pass_fds=[held]) as parent:
        os.close(held)
        assert os.read(alive, 1) == b"!"
        parent.kill()
    assert select.select([alive], [], [], 30)[0]  # the pipe ends when its last holder does
    os.close(alive)


def test_a_small_input_starts_no_worker_and_imports_no_database(tmp_path):
    program = """
import subprocess, sys
from agentsight_tui.store.store import Store
subprocess.Popen = None
with Store([sys.argv[1]]) as store:
    store.start()
    print(store.wait().runs[0].answer, "duckdb" in sys.modules)
"""
    path = order().write(tmp_path / "a.jsonl")
    assert subprocess.check_output([sys.executable, "-c", program, path], text=True) == "Sent. False\n"


def test_progress_moves_while_one_compressed_file_is_read(tmp_path, monkeypatch):
    lines = "".join(otlp_line(order(number).records()) for number in range(400))
    (tmp_path / "a.gz").write_bytes(gzip.compress(lines.encode(), 0))
    monkeypatch.setattr(ingest, "_BUSY_PUBLISH_SECONDS", 0)
    with Followed(tmp_path, settings=IN_WORKERS, follow=False) as explorer:
        explorer.until(lambda snapshot: snapshot.progress is None and len(snapshot.runs) == 400)
    shown = [each.progress.fraction for each in explorer.seen if each.progress and each.progress.stage == "reading"]
    assert shown == sorted(shown)
    assert any(0.2 < fraction < 0.5 for fraction in shown) and any(0.6 < fraction < 1 for fraction in shown)
