from builders import Script, recording
from command import run, run_json


def test_show_prints_the_cause_then_the_tree_then_raw_beside_injected():
    text = run("show", recording("pydantic_ai/truncation_zh")).stdout

    places = [text.index(part) for part in ("cause    harness", "══ Tree", "Raw: the tool returned", "cut here")]
    assert places == sorted(places)


def test_a_correct_total_is_shown_with_its_arithmetic():
    text = run("show", recording("pydantic_ai/clean"), "--full").stdout

    assert "rests on" in text
    assert any("= $582.85" in line and "+" in line for line in text.splitlines())


def test_json_steps_hold_raw_and_injected():
    (shown,) = run_json("show", recording("pydantic_ai/truncation_zh"))

    assert [step["kind"] for step in shown["steps"]] == ["user", "model", "tool", "model"]
    step = shown["steps"][2]
    assert (step["name"], step["arguments"]["city"], step["delivery"]) == ("get_weather", "杭州", "cut")
    assert len(step["raw"]) > len(step["injected"])


def test_a_source_with_several_runs_lists_the_candidates(tmp_path):
    scripts = [Script().user(question).reply("Hello.") for question in ("First?", "Second?")]
    for script in scripts:
        script.write(tmp_path / "a.jsonl")

    result = run("show", tmp_path)

    assert result.exit_code == 2
    assert all(script.trace_id[:8] in result.stderr for script in scripts)
    assert "Second?" in run("show", f"{tmp_path}::{scripts[1].trace_id[:8]}").stdout


def test_a_long_run_prints_only_the_steps_with_findings_unless_all_is_asked_for(tmp_path):
    script = Script().user("List them.")
    for page in range(30):
        script.call("list_parts", {"page": page}, {"page": page})
    path = script.reply("Done.").write(tmp_path / "a.jsonl")

    assert run("show", path).stdout.endswith("--full prints the other 62 steps.\n")
    assert run("show", path, "--full").stdout.count("══ Step") == 62
