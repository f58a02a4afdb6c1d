import json

import pytest
from builders import Script, recording
from command import run, run_json
from every_format import WRITERS
from stores import IN_WORKERS, looping, opened, order

from agentsight_tui.store.examination import Examiner
from agentsight_tui.store.query.filter import parse_filter


@pytest.fixture
def traces(tmp_path):
    wanted = Script(trace_id="c0ffee00" * 4).user("Where is it?")
    wanted.call("get_order", {}, json.dumps({"order": "ORD-88213", "note": "已发往杭州"})).reply("Sent.")
    for script in (wanted, order(1), looping(2)):
        script.write(tmp_path / "a.jsonl")
    return tmp_path


def test_a_word_finds_its_run_and_the_span_where_it_arose(traces):
    result = run("search", "ord-88213", traces)

    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        f"c0ffee00  desk  2027-01-02 12:00:00  {traces}/a.jsonl",
        "  in       execute_tool get_order › gen_ai.tool.call.result  [c0ffee0000000002]",
        '           {"order":"ORD-88213","note":"已发往杭州"}',
        "  asked    Where is it?",
        "",
        "Found 1 run of 3.",
    ]


def test_the_total_is_the_same_before_and_after_the_runs_are_analysed(traces, tmp_path_factory):
    warm_up = Script().span("create_agent", {"gen_ai.operation.name": "create_agent"})
    warm_up.write(traces / "b.jsonl")
    (settings := tmp_path_factory.mktemp("settings") / "a.toml").write_text("[store]\nsmall_megabytes = 0")
    search = ("search", "nowhere", traces, "--config", settings)

    cold = run(*search).stdout
    run("check", traces, "--config", settings)

    assert "4" in cold
    assert run(*search).stdout == cold


def test_json_has_a_hit_for_each_word(traces):
    [found] = run_json("search", "杭州 where -bolt", traces)

    assert found["id"] == "c0ffee00" * 4
    assert [(hit["span_id"], hit["field"], hit["text"], hit["snippet"]) for hit in found["hits"]] == [
        ("c0ffee0000000002", "gen_ai.tool.call.result", "杭州", "已发往杭州"),
        ("c0ffee0000000001", "gen_ai.input.messages", "Where", "Where is it?"),
    ]


@pytest.mark.parametrize("text", ["kind:loop", "bolt"])
def test_a_run_that_is_found_is_shown_with_its_findings(traces, text):
    assert "was called 4 times" in run("search", text, traces).stdout


def test_no_match_is_status_0_and_a_bad_term_is_2(traces):
    nothing, bad = run("search", "nowhere", traces), run("search", "tokens:>many", traces)

    assert (nothing.exit_code, nothing.stdout) == (0, "Found 0 runs of 3.\n")
    assert (bad.exit_code, bad.stdout) == (2, "")
    assert bad.stderr.startswith("tokens:>many: ")
    assert run("search", " ", traces).exit_code == run("search", "x", traces / "missing").exit_code == 2


def test_a_word_that_many_runs_hold_has_none_of_them_analysed(traces, monkeypatch):
    for number in range(3, 25):
        order(number).write(traces / "b.jsonl")
    judged = []
    monkeypatch.setattr(Examiner, "judge", lambda _, groups, __: judged.append(groups))

    assert len(run_json("search", "help", traces)) == run("search", "help", traces).stdout.count("You help.") == 25
    assert judged == []


def test_workers_find_the_same(traces):
    with opened(traces, settings=IN_WORKERS) as store:
        store.narrow(parse_filter("杭州 attr.gen_ai.tool.name=get_*"))
        assert [run.id for run in store.wait().runs] == list(store.found()) == ["c0ffee00" * 4]


@pytest.mark.parametrize("name", WRITERS)
def test_words_are_found_in_every_format(name, tmp_path):
    (tmp_path / "trace.jsonl").write_bytes(WRITERS[name](7))

    assert len(run_json("search", '"COST 210 euros"', tmp_path)) == 1
    assert run_json("search", "parent_id", tmp_path) == []


@pytest.mark.parametrize(
    "name",
    [
        "formats/pydantic_ai_truncation.binpb",
        "formats/pydantic_ai_truncation.console.json",
        "openai_otel_v2_logs/truncation",
        "strands/truncation",
    ],
)
def test_the_answer_of_a_recording_finds_it(name):
    [checked] = [one for one in run_json("check", recording(name)) if one["answer"]]
    phrase = checked["answer"].replace('"', '\\"')

    assert [found["id"] for found in run_json("search", f'"{phrase}"', recording(name))] == [checked["id"]]


def test_control_codes_in_a_snippet_are_shown_and_not_sent(tmp_path):
    Script().user("\x1b]0;title\x07 needle \x9b2J").reply("Hello.").write(tmp_path / "a.jsonl")

    assert "\\x1b]0;title\\x07 needle \\x9b2J" in run("search", "needle", tmp_path).stdout


def test_the_filter_narrows_other_commands(traces):
    assert [one["id"] for one in run_json("check", traces, "--filter", "杭州")] == ["c0ffee00" * 4]
    assert run("check", traces, "--filter", "-kind:loop").exit_code == 0
    assert run_json("show", traces, "--filter", "kind:loop")[0]["tool_calls"] == 4
    assert run_json("sql", "SELECT count(*) AS n FROM runs", traces, "--filter", "tool:track") == [{"n": 1}]
    assert len(run_json("search", "where", traces, "--filter", "tool:track")) == 1
    assert run("check", traces, "--filter", "is:odd").exit_code == 2
