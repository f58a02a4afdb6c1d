import gzip
import random

import pytest
from layouts import (
    APPENDED,
    Reading,
    as_json,
    as_protobuf,
    json_lines,
    logs_request,
    metrics_request,
    numbered_requests,
    otlp_span,
    prefixed,
    read,
    request,
)

REQUESTS = numbered_requests(4)
LINES = [json_lines([each]) for each in REQUESTS]
BAD_LINES = {
    LINES[3][:150] + b"\n": "record is cut off by the end of the line",
    b'{"resourceSpans":[\n': "record is",
    b'{"resourceSpans": [oops]}\n': "record is not valid JSON: invalid character",
    b'{"resourceSpans": 7}\n': "resourceSpans is not a list",
    LINES[3][40:]: "not a trace record",
    b"Traceback (most recent call last):\n": "not a trace record",
    b'{"level": "info"}\n': "not a trace record",
    b"null\n": "not a trace record",
    b"[1, 2]\n": "not a trace record",
    b"\xfe\x00\x81 junk\n": "not a trace record",
}


@pytest.mark.parametrize("position", [0, 1, 2])
@pytest.mark.parametrize("bad", BAD_LINES)
def test_a_damaged_line_is_reported_and_hides_no_other(bad, position):
    reading = read(b"".join([*LINES[:position], bad, *LINES[position:2]]))
    assert reading.names == ["step 0", "step 1"]
    assert len(reading.problems) == 1
    assert reading.messages[0].startswith(f"file:{position + 1}: {BAD_LINES[bad]}")


@pytest.mark.parametrize("layout", APPENDED)
def test_records_appended_after_a_writer_died_in_mid_record_all_load(layout):
    parts = [APPENDED[layout](each) for each in REQUESTS]
    for kept in range(8, len(parts[1]) - 12):
        reading = read(parts[0] + parts[1][:kept] + parts[2] + parts[3])
        assert [name for name in reading.names if name != "step 1"] == ["step 0", "step 2", "step 3"], kept
        assert reading.problems


def test_a_growing_file_goes_on_past_damage_without_waiting_for_its_end():
    reading = Reading().append(LINES[0] + LINES[1][:150]).append(LINES[2])
    assert (reading.names, [problem.line for problem in reading.problems]) == (["step 0", "step 2"], [2])


@pytest.mark.parametrize("indent", [None, 2])
def test_a_damaged_element_hides_no_other_in_its_array(indent):
    reading = read(as_json(REQUESTS, indent).replace(b'"step 1"', b"step 1"))
    assert reading.names == ["step 0", "step 2", "step 3"]
    assert len(reading.problems) == 1


def test_damage_in_an_indented_document_names_its_first_line_and_the_line_at_fault():
    lines = as_json(REQUESTS[0], 2).splitlines(keepends=True)
    broken = b"".join(lines).replace(b'"step 0"', b"step 0")
    at_fault = len(lines) + 1 + broken[: broken.index(b"step 0")].count(b"\n")
    reading = read(as_json(REQUESTS[1], 2) + b"\n" + broken + b"\n" + as_json(REQUESTS[2], 2))
    assert reading.names == ["step 1", "step 2"]
    assert reading.messages == [
        f"file:{len(lines) + 1}: record is not valid JSON: invalid character on line {at_fault}"
    ]


@pytest.mark.parametrize("position", [0, 1])
@pytest.mark.parametrize("layout", ["prefixed protobuf", "zstd json messages", "zstd protobuf messages"])
def test_a_damaged_binary_record_is_named_by_its_offset(layout, position):
    parts = [APPENDED[layout](each) for each in REQUESTS[:3]]
    parts[position] = parts[position][:12].ljust(len(parts[position]), b"\xff")
    reading = read(b"".join(parts))
    assert reading.names == [f"step {number}" for number in range(3) if number != position]
    assert len(reading.problems) == 1
    assert reading.messages[0].startswith(f"file: at byte {position * len(parts[0])}: ")


@pytest.mark.parametrize("length", [3, 100_000, 2**32 - 1])
def test_a_wrong_length_hides_no_later_record(length):
    parts = [prefixed(as_protobuf(each)) for each in REQUESTS[:3]]
    reading = read(parts[0] + length.to_bytes(4) + parts[1][4:] + parts[2])
    assert (reading.names, len(reading.problems)) == (["step 0", "step 2"], 1)


def test_gzip_that_is_cut_gives_the_lines_before_the_cut():
    data = gzip.compress(json_lines([request(otlp_span(n, random.Random(n).randbytes(500).hex())) for n in range(20)]))
    reading = read(data[: len(data) // 2])
    assert 8 <= len(reading.records) <= 10
    assert "file: gzip data is cut off" in reading.messages


def test_a_file_emptied_under_its_writer_starts_with_zeros_and_still_loads():
    reading = read(bytes(5000) + LINES[0] + LINES[1])
    assert (reading.names, reading.messages) == (["step 0", "step 1"], ["file:1: not a trace record"])


def test_a_record_in_a_legacy_encoding_loads_and_says_what_it_lost():
    reading = read(json_lines([request(otlp_span(0, "24 °C"))]).decode().encode("cp1252"))
    assert reading.records[0].attributes == {"note": "24 \ufffdC"}
    assert reading.messages == ["file:1: record is not UTF-8, so some of its characters are lost"]


def test_a_file_whose_only_record_is_cut_is_a_damaged_trace():
    reading = read(LINES[0][:100])
    assert reading.reader.rejection is None
    assert reading.messages == ["file:1: record is cut off by the end of the file"]


def test_endless_other_output_does_not_flood_the_problems_or_crowd_out_damage():
    reading = read(LINES[0] + b"GET /health 200\n" * 5000 + LINES[1][:-9] + b"\n" + LINES[2])
    assert reading.names == ["step 0", "step 2"]
    assert reading.messages[20] == "file:22: not a trace record; after 20 of these, no more are listed"
    assert [problem.line for problem in reading.problems[21:]] == [5002]


@pytest.mark.parametrize(
    "data",
    [
        b"null",
        b"123",
        b'"x"',
        b"[]",
        b"{}",
        b"\n",
        b"# Notes\n",
        b'{"name": "app"}',
        b'{"batches": [1]}',
        b"\x89PNG\r\n",
    ],
)
def test_a_file_that_is_no_trace_is_turned_down_with_a_reason(data):
    reading = read(data)
    assert (reading.records, reading.problems) == ([], [])
    assert reading.reader.rejection == "not a trace file: it holds no record in a known format"


def test_an_empty_file_is_empty_once_saved_and_nothing_yet_while_it_may_grow():
    assert read(b"").reader.rejection == "the file is empty"
    growing = Reading().append(b"").append(b"starting up\n" + LINES[0][:20])
    assert (growing.reader.format, growing.reader.rejection) == (None, None)
    assert growing.append(LINES[0][20:]).names == ["step 0"]


@pytest.mark.parametrize("layout", ["json lines", "bare protobuf", "prefixed protobuf"])
@pytest.mark.parametrize("document", [metrics_request(), logs_request({"timeUnixNano": "5", "body": {}})])
def test_valid_otlp_with_no_spans_is_a_trace_file_with_no_records(layout, document):
    reading = read(APPENDED[layout](document))
    assert (reading.records, reading.problems, reading.reader.rejection) == ([], [], None)
    assert reading.reader.format.name == "OTLP JSON"
