import json
import shutil

import pytest
from builders import Script, recording
from command import run
from customers import PRIVATE, support_call

CLEAN, CORRUPT = recording("pydantic_ai/clean"), recording("pydantic_ai/corrupt_record")


def test_a_run_against_itself_has_no_changes_and_exit_status_0():
    done = run("diff", CLEAN, CLEAN, "--json")
    printed = json.loads(done.stdout)
    assert (done.exit_code, printed["changes"], printed["first_divergence"]) == (0, [], None)


def test_the_json_names_each_change_and_the_span_of_the_first_divergence():
    done = run("diff", CLEAN, CORRUPT, "--json")
    printed = json.loads(done.stdout)
    assert done.exit_code == 1
    assert [(change["area"], change["downstream"]) for change in printed["changes"]] == [
        ("tool_result", False),
        ("answer", True),
    ]
    steps = json.loads(run("show", CORRUPT, "--json").stdout)["steps"]
    (blamed,) = (step for step in steps if step["span_id"] == printed["first_divergence"]["b_span_id"])
    assert (blamed["name"], blamed["arguments"]) == ("get_part", {"part_id": "P-5310"})


def test_piped_text_marks_the_changed_words_and_folds_the_rest():
    folded, whole = (run("diff", CLEAN, CORRUPT, *flags).stdout for flags in ((), ("--all",)))
    assert "    - unit_price: 64.2\n    + unit_price: 46.2\n" in folded
    assert "$[-582.85-]" in folded
    assert "${+492.85+}" in folded
    assert "get_supplier" not in folded
    assert "get_supplier" in whole


def test_a_file_of_several_runs_lists_them_and_takes_a_prefix(tmp_path):
    path = tmp_path / "both.jsonl"
    for trace_id in ("a1" * 16, "b2" * 16):
        Script(trace_id=trace_id).user("Hi").reply("Hello.").write(path)
    done = run("diff", path, CLEAN)
    assert done.exit_code == 2
    assert "a1a1a1a1" in done.stderr
    assert "b2b2b2b2" in done.stderr
    assert run("diff", f"{path}::a1", f"{path}::b2").exit_code == 0


def test_a_saved_envelope_is_redacted_and_stands_in_for_its_run(tmp_path):
    saved = tmp_path / "good.envelope.json"
    done = run("export", support_call().write(tmp_path / "good.jsonl"), "-o", saved)
    assert "Masked " in done.stderr
    assert [value for value in PRIVATE if value in saved.read_text()] == []
    assert run("diff", saved, support_call().write(tmp_path / "rerun.jsonl")).exit_code == 0
    assert "84.5 → 48.5" in run("diff", saved, support_call(total=48.5).write(tmp_path / "bad.jsonl")).stdout


def test_diff_redact_masks_both_sides(tmp_path):
    a, b = support_call().write(tmp_path / "a"), support_call(sent_to="x@post.example").write(tmp_path / "b")
    printed = run("diff", a, b, "--redact", "--all").stdout
    assert "[EMAIL_2]" in printed
    assert [value for value in (*PRIVATE, "post.example") if value in printed] == []


@pytest.mark.parametrize("is_saved", [False, True])
def test_check_finds_drift_against_a_baseline(tmp_path, is_saved):
    baseline, drifted = recording("pydantic_ai/clean_search"), recording("pydantic_ai/schema_drift_twin")
    if is_saved:
        run("export", baseline, "--format", "envelope", "-o", tmp_path / "saved")
        baseline = tmp_path / "saved"
    assert run("check", drifted).exit_code == 0
    findings = json.loads(run("check", drifted, "--baseline", baseline, "--json").stdout)["findings"]
    assert {finding["kind"] for finding in findings if finding["severity"] != "note"} == {"schema_drift"}


def test_compare_names_the_odd_run_of_five_and_its_call(tmp_path):
    scripts = [support_call(total=48.5 if number == 3 else 84.5) for number in range(5)]
    for number, script in enumerate(scripts):
        script.write(tmp_path / f"{number}.jsonl")
    printed = json.loads(run("compare", tmp_path, "--json").stdout)
    assert printed["odd_one_out"]["id"] == scripts[3].trace_id
    assert printed["odd_one_out"]["first_divergence"]["path"] == "get_receipt.total"
    text = run("compare", tmp_path).stdout
    assert text.startswith("5 runs: 1 path, 2 answers, 2 envelopes\n")
    assert f'{scripts[3].trace_id[:8]}  step 5, get_receipt(order="W-2210")' in text


def test_compare_needs_two_runs():
    done = run("compare", CLEAN)
    assert done.exit_code == 2
    assert "two runs or more" in done.stderr


def test_export_replaces_a_file_only_when_asked_and_never_the_trace(tmp_path):
    trace, report = shutil.copy(CLEAN, tmp_path / "trace.jsonl"), tmp_path / "report.md"
    report.write_text("mine")
    done = run("export", trace, "-o", report)
    assert (done.exit_code, report.read_text()) == (2, "mine")
    assert "--force" in done.stderr
    assert run("export", trace, "-o", report, "--force").exit_code == 0
    assert report.read_text().startswith("# Run ")
    assert run("export", tmp_path, "-o", trace, "--force").exit_code == 2
    assert trace.read_bytes() == CLEAN.read_bytes()


def test_export_to_a_missing_folder_names_the_file(tmp_path):
    done = run("export", CLEAN, "-o", tmp_path / "nowhere" / "run.jsonl")
    assert done.exit_code == 2
    assert "nowhere/run.jsonl: No such file" in done.stderr


def test_export_uses_the_users_patterns_unless_redaction_is_off(tmp_path):
    config = tmp_path / "config.toml"
    config.write_text("[redaction.patterns]\npart = 'P-\\d{4}'\n")
    assert "P-5310" not in run("export", CLEAN, "-o", "-", "--config", config).stdout
    done = run("export", CLEAN, "-o", "-", "--config", config, "--no-redact")
    assert "P-5310" in done.stdout
    assert "Not redacted" in done.stderr


def test_a_report_masks_what_a_finding_quotes_from_the_reference(tmp_path):
    reference = tmp_path / "accounts.csv"
    reference.write_text("account_id,plan,owner\nA-17,pro,bo@post.example\nA-18,free,li@post.example\n")
    script = Script().user("Whose?").call("get_account", {}, {"account_id": "A-17", "plan": "pro", "owner": "nobody"})
    trace = script.reply("Nobody's.").write(tmp_path / "trace.jsonl")
    report = run("export", trace, "--reference", reference, "--format", "markdown", "-o", "-").stdout
    assert "reference_mismatch" in report
    assert "post.example" not in report
