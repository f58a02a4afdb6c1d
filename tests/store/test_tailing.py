import gzip
import json
import os
import time

import pytest
from builders import Script, otlp_line
from stores import Followed, order

from agentsight_tui.analysis.options import Options
from agentsight_tui.analysis.settings import AnalysisSettings
from agentsight_tui.loaders.sources.watch import Watcher
from agentsight_tui.store.keeping import Keeping
from agentsight_tui.store.settings import StoreSettings


def append(path, text):
    with path.open("ab") as file:
        file.write(text if isinstance(text, bytes) else text.encode())


def lines_of(script):
    return [otlp_line([span]) for span in script.records()]


def kinds(run):
    return [finding.kind for finding in run.findings if finding.is_alarm]


@pytest.mark.parametrize("heard_by", ["events", "timer"])
def test_a_run_grows_in_a_file_that_appears_later(tmp_path, monkeypatch, heard_by):
    if heard_by == "timer":
        monkeypatch.setattr(Watcher, "start", lambda _: None)
    path, lines = tmp_path / "new/a.jsonl", lines_of(order())
    with Followed(tmp_path, settings=StoreSettings(poll_seconds=0.02 if heard_by == "timer" else 5)) as tail:
        assert tail.until(lambda snapshot: snapshot.progress is None).error is None
        path.parent.mkdir()
        append(path, lines[0] + lines[1][:50])
        assert tail.until_spans(1).runs[0].status == "running"
        append(path, lines[1][50:] + lines[2] + lines[3].rstrip())
        snapshot = tail.until_spans(4)
    assert (snapshot.runs[0].status, snapshot.problems) == ("complete", [])


@pytest.mark.parametrize("named", [False, True])
def test_rotation_loses_nothing_that_is_written_to_either_file(tmp_path, named):
    path, rotated, lines = tmp_path / "a.jsonl", tmp_path / "a.1.jsonl", lines_of(order())
    append(path, lines[0])
    with Followed(path if named else tmp_path) as tail:
        tail.until_spans(1)
        append(path, lines[1])
        path.rename(rotated)
        append(path, lines[3])
        append(rotated, lines[2])
        (run,) = tail.until_spans(4).runs
        assert len(tail.store.diagnose(run.id).run.spans) == 4


@pytest.mark.parametrize("later_runs", [1, 3])
def test_a_run_still_opens_after_truncation_even_if_the_file_has_regrown(tmp_path, later_runs):
    first = order(0)
    path = first.write(tmp_path / "a.jsonl")
    with Followed(tmp_path) as tail:
        tail.until_spans(4)
        path.write_text("".join(line for number in range(later_runs) for line in lines_of(order(number + 1))))
        assert tail.store.diagnose(first.trace_id).run.answer == "Sent."
        assert not tail.until_spans(*[4] * (later_runs + 1)).problems


def test_what_is_written_just_before_a_file_is_removed_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(Watcher, "start", lambda _: None)
    script, path = order(), tmp_path / "a.jsonl"
    first, *rest = lines_of(script)
    append(path, first)
    with Followed(tmp_path) as tail:
        tail.until_spans(1)
        append(path, "".join(rest))
        path.unlink()
        tail.until_spans(4)
        assert tail.store.diagnose(script.trace_id).run.answer == "Sent."


def test_a_run_whose_bytes_are_gone_says_so_and_gets_no_new_finding(tmp_path, monkeypatch):
    monkeypatch.setattr(Keeping, "keep", lambda *_, now: None)
    lines, path = lines_of(order()), tmp_path / "a.jsonl"
    append(path, "".join(lines[:2]))
    with Followed(tmp_path) as tail:
        tail.until_spans(2)
        path.write_text("".join(lines[2:]))
        (run,) = tail.until(lambda snapshot: snapshot.runs[0].failure).runs
    assert "removed or rewritten" in run.failure
    assert not kinds(run)


def test_a_compressed_file_is_followed_too(tmp_path):
    path, lines = tmp_path / "a.jsonl.gz", lines_of(order())
    append(path, gzip.compress(lines[0].encode()))
    with Followed(tmp_path) as tail:
        tail.until_spans(1)
        append(path, gzip.compress("".join(lines[1:]).encode()))
        assert not tail.until_spans(4).problems


def test_an_empty_named_file_is_waited_for_and_a_live_damaged_line_has_its_number(tmp_path):
    path = tmp_path / "a.jsonl"
    path.touch()
    with Followed(path) as tail:
        order().write(path)
        tail.until_spans(4)
        append(path, '{"resourceSpans": oops}\n')
        assert tail.until(lambda snapshot: snapshot.problems).problems[0].line == 5


def test_a_later_turn_is_evidence_for_the_one_before(tmp_path):
    session, path = {"gen_ai.conversation.id": "c1"}, tmp_path / "a.jsonl"
    first = order(0, attributes=session)
    first.write(path)
    with Followed(tmp_path) as tail:
        (before,) = tail.until_spans(4).runs
        second = order(1, attributes=session)
        second.write(path)
        tail.until_spans(4, 4)
        tail.until(lambda snapshot: snapshot.runs[1].revision > before.revision)
        assert [turn.id for turn in tail.store.conversation(first.trace_id)] == [first.trace_id, second.trace_id]
        assert [run.id for run in tail.store.diagnose(first.trace_id).conversation.later] == [second.trace_id]
        assert [run.id for run in tail.store.diagnose(second.trace_id).conversation.earlier] == [first.trace_id]


def waiting(number=0):
    request = {"type": "tool_call", "id": "c1", "name": "track", "arguments": {}}
    return Script(start_ns=10**18 + number).user("Where is it?").model([request], finish="tool_call")


def test_an_unfinished_run_stalls_when_it_is_silent_and_recovers_when_it_ends(tmp_path):
    script, options = waiting(), Options(AnalysisSettings(stall_after=1))
    with Followed(tmp_path, options=options) as tail:
        script.write(tmp_path / "a.jsonl", ended=False)
        tail.until(lambda snapshot: snapshot.runs and kinds(snapshot.runs[0]) == ["stall"])
        assert "stall" in kinds(tail.store.diagnose(script.trace_id))
        script.write(tmp_path / "a.jsonl")
        assert "stall" not in kinds(tail.until_spans(2).runs[0])


def test_a_busy_source_that_goes_silent_is_one_notice_but_an_earlier_stall_stands(tmp_path):
    stalled = waiting()
    for name, age, scripts in (("old", 900, [stalled]), ("new", 300, [waiting(number) for number in (1, 2, 3)])):
        for script in scripts:
            script.write(tmp_path / name, ended=False)
        os.utime(tmp_path / name, (time.time() - age,) * 2)
    with Followed(tmp_path) as tail:
        snapshot = tail.store.wait()
    assert [run.id for run in snapshot.runs if kinds(run)] == [stalled.trace_id]
    assert snapshot.notices == ("the source has gone silent with 3 runs unfinished",)


def test_a_document_that_is_rewritten_whole_shows_its_latest_state(tmp_path):
    path, messages = tmp_path / "chat.json", [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "A"}]
    path.write_text(json.dumps({"id": "chat", "messages": messages}, indent=1))
    with Followed(tmp_path) as tail:
        tail.until(lambda snapshot: snapshot.runs and snapshot.runs[0].answer == "A")
        messages += [{"role": "user", "content": "And?"}, {"role": "assistant", "content": "B"}]
        path.write_text(json.dumps({"id": "chat", "messages": messages}, indent=1))
        assert len(tail.until(lambda snapshot: snapshot.runs[0].answer == "B").runs) == 1
