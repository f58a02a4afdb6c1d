import base64
import json

import pytest
from builders import RECORDINGS, Script, load, recording
from customers import PRIVATE, support_call
from google.protobuf.json_format import ParseDict
from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

from agentsight_tui.analysis.conversation import Conversation
from agentsight_tui.analysis.diagnosis import diagnose
from agentsight_tui.analysis.redaction import RedactionSettings
from agentsight_tui.report.export import FORMATS, export

# The recordings hold nothing personal, so these make the redactor rewrite what their findings rest on.
EAGER = RedactionSettings(patterns={"supplier": r"S-\d+"}, keys=("supplier_name",))
MESSAGE_LIST = {
    "id": "ticket-7",
    "messages": [
        {"role": "user", "content": "Stock of P-1?"},
        {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "stock", "arguments": "{}"}}]},
        {"role": "tool", "tool_call_id": "c", "content": "null"},
        {"role": "assistant", "content": "There are 412 in stock."},
    ],
}


def of_last_turn(runs):
    return diagnose(runs[-1], conversation=Conversation(earlier=tuple(runs[:-1])))


def reopened(diagnosis, tmp_path, redaction=None):
    path = tmp_path / "export.jsonl"
    path.write_text(export(diagnosis, "otlp", redaction).text, encoding="utf-8")
    return load(path)


def outline(diagnosis):
    return [(finding.kind, finding.severity, finding.step) for finding in diagnosis.findings]


@pytest.mark.parametrize("path", sorted(RECORDINGS.glob("*/truncation.jsonl")), ids=lambda path: path.parent.name)
def test_every_frameworks_run_opens_again_with_the_same_findings(path, tmp_path):
    original = diagnose(load(path)[0])
    assert original.findings
    (again,) = reopened(original, tmp_path)
    assert again.spans == original.run.spans
    assert diagnose(again).findings == original.findings


@pytest.mark.parametrize("path", sorted(RECORDINGS.glob("pydantic_ai/*.jsonl")), ids=lambda path: path.stem)
def test_every_kind_of_fault_survives_redaction(path, tmp_path):
    original = of_last_turn(load(path))
    assert outline(of_last_turn(reopened(original, tmp_path, EAGER))) == outline(original)


def test_a_message_list_becomes_valid_otlp_with_the_same_findings(tmp_path):
    source = tmp_path / "ticket.jsonl"
    source.write_text(json.dumps(MESSAGE_LIST))
    original = diagnose(load(source)[0])
    (again,) = reopened(original, tmp_path)
    assert outline(diagnose(again)) == outline(original) != []
    assert {len(bytes.fromhex(span_id)) for span_id in again.spans} == {8}


@pytest.mark.parametrize("name", ["openai_otel_v2_logs/clean", "strands/swallowed_error"])
def test_the_protocols_own_parser_accepts_every_line(name):
    def with_base64_ids(fields):
        ids = {key for key in fields if key in ("traceId", "spanId", "parentSpanId")}
        return fields | {key: base64.b64encode(bytes.fromhex(fields[key])).decode() for key in ids}

    lines = export(diagnose(load(recording(name))[0]), "otlp", None).text.splitlines()
    documents = [json.loads(text, object_hook=with_base64_ids) for text in lines]
    messages = [ParseDict(each, TracesData() if "resourceSpans" in each else LogsData()) for each in documents]
    assert all(message.ByteSize() for message in messages)


def test_other_turns_are_exported_only_if_a_finding_rests_on_them(tmp_path):
    assert len(reopened(of_last_turn(load(recording("pydantic_ai/corrected_two_traces"))), tmp_path)) == 2
    greeting = Script().user("Hello").reply("Hello.").run()
    assert len(reopened(of_last_turn([support_call().run(), greeting]), tmp_path)) == 1


@pytest.mark.parametrize("format_name", FORMATS)
def test_every_format_is_redacted_and_says_what_it_masked(format_name):
    diagnosis = diagnose(support_call().run())
    exported = export(diagnosis, format_name, RedactionSettings())
    assert [value for value in PRIVATE if value in exported.text] == []
    assert "1 e-mail address and 2 names" in exported.notice
    assert "cannot recognise" in exported.notice
    assert "Okafor" in export(diagnosis, format_name, None).text


@pytest.mark.parametrize("format_name", FORMATS)
def test_a_run_whose_own_id_is_personal_does_not_give_it_away(format_name, tmp_path):
    source = tmp_path / "ticket.jsonl"
    source.write_text(json.dumps(MESSAGE_LIST | {"id": "ana@post.example"}))
    assert "post.example" not in export(diagnose(load(source)[0]), format_name, RedactionSettings()).text
