import json
import random

import pytest
from layouts import (
    APPENDED,
    LAYOUTS,
    START_NS,
    TRACE_ID,
    Reading,
    as_json,
    json_lines,
    logs_request,
    metrics_request,
    numbered_requests,
    otlp_span,
    read,
    request,
    zstd,
)

from agentsight_tui.loaders.formats.format import Origin
from agentsight_tui.loaders.formats.otlp_json import read_request
from agentsight_tui.loaders.reading.file_reader import FileReader, read_lines

LOG = {"timeUnixNano": str(START_NS), "traceId": TRACE_ID, "spanId": "0000000000abc001", "body": {"stringValue": "hi"}}
AWKWARD = 'line\nbreaks \u2028 \u0085, }{ "quotes" \\ NaN \\ud83d ] 😀'
MIXED = [
    metrics_request(),
    request(otlp_span(0), otlp_span(1, AWKWARD)),
    logs_request(LOG),
    metrics_request(),
    request(otlp_span(2, "x" * 300)),
]


def records_of(requests):
    return [record for each in requests for record in read_request(each)]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_spans_and_logs_among_its_metrics(layout):
    reading = read(LAYOUTS[layout](MIXED))
    assert reading.names == ["step 0", "step 1", "step 2"]
    assert reading.records[1].attributes == {"note": AWKWARD}
    assert reading.records[2].event.body == "hi"
    assert (reading.records, reading.problems) == (records_of(MIXED), [])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_split_of_the_bytes_into_appends_gives_the_same_records(layout):
    data = LAYOUTS[layout](MIXED)
    for seed, longest in enumerate((1, 3, 17, 17, 200, 200, 2000)):
        chance, reading, at = random.Random(seed), Reading(), 0
        while at < len(data):
            size = chance.randint(1, longest)
            reading.append(data[at : at + size])
            at += size
        assert (reading.records, reading.problems) == (records_of(MIXED), [])
        assert reading.append(b"", final=True).problems == []


@pytest.mark.parametrize("layout", APPENDED)
def test_a_file_cut_at_any_byte_gives_its_whole_records_and_reports_the_cut(layout):
    requests = numbered_requests(2)
    first, second = map(APPENDED[layout], requests)
    for kept in range(len(second) + 1):
        saved = read(first + second[:kept])
        # The record is whole before its line break, closing bracket or checksum is.
        assert saved.records in (records_of(requests[:1]), records_of(requests))
        if len(saved.records) == 1 and second[:kept].strip(b"\xef\xbb\xbf\r\n"):
            assert any("cut off" in message for message in saved.messages), kept
        growing = Reading().append(first + second[:kept])
        assert (growing.records, growing.problems) == (saved.records, [])
    assert (saved.records, saved.problems) == (records_of(requests), [])


@pytest.mark.parametrize("indent", [None, 2])
def test_an_array_cut_at_any_byte_gives_its_whole_elements(indent):
    data = as_json(numbered_requests(3), indent)
    ends = [len(as_json(numbered_requests(count), indent)[:-1].rstrip()) for count in (1, 2, 3)]
    for kept in range(ends[0], len(data)):
        reading = read(data[:kept])
        assert len(reading.records) == sum(end <= kept for end in ends)
        assert len(reading.problems) == 1
        assert "cut off" in reading.messages[0]


@pytest.mark.parametrize("layout", ["json lines", "array", "pretty", "zstd", "bare protobuf", "zstd json messages"])
def test_records_far_larger_than_a_chunk_load(layout):
    requests = [request(otlp_span(number, random.Random(number).randbytes(400_000).hex())) for number in range(3)]
    assert read(LAYOUTS[layout](requests)).records == records_of(requests)


def test_a_long_array_is_streamed_without_being_read_to_its_end(tmp_path):
    path = tmp_path / "with space, é.json"
    path.write_bytes(as_json([request(otlp_span(0, "x" * 10_000))] * 500))
    reader = FileReader(Origin(path, tmp_path), "file")
    assert next(reader.read(True)).name == "step 0"
    assert reader.offset < path.stat().st_size / 5


def test_a_zstd_frame_is_read_as_far_as_it_has_been_flushed():
    compressor, reading = zstd.ZstdCompressor(), Reading()
    for count, each in enumerate(numbered_requests(3), 1):
        reading.append(compressor.compress(json_lines([each]), compressor.FLUSH_BLOCK))
        assert len(reading.records) == count


def test_a_zstd_frame_need_not_end_where_a_record_does():
    data = json_lines(MIXED)
    frames = b"".join(zstd.compress(data[at : at + 100]) for at in range(0, len(data), 100))
    assert read(frames).records == records_of(MIXED)


@pytest.mark.parametrize("start", [b"\n", b"\n\n\n\n\n\n\n\n\n\n\n\n", b"\n" * 600, b"\n  "])
def test_a_text_file_that_starts_with_blank_lines_is_not_taken_for_protobuf(start):
    assert Reading().append(start + json_lines(numbered_requests(1))).names == ["step 0"]


def test_bare_nan_and_half_an_emoji_are_ordinary_output():
    span = otlp_span(0, attributes=[{"key": "score", "value": {"doubleValue": float("nan")}}], name="cut \ud83d")
    data = json.dumps(request(span), indent=1).encode()
    reading = read(data + data)
    assert [(span.name, span.attributes) for span in reading.records] == [("cut \ufffd", {"score": "NaN"})] * 2
    assert reading.problems == []


def test_a_renamed_file_is_followed_through_the_open_file(tmp_path):
    path, (first, second) = tmp_path / "live.jsonl", numbered_requests(2)
    path.write_bytes(json_lines([first]))
    reader = FileReader(Origin(path, tmp_path), "file")
    assert [span.name for span in reader.read(False)] == ["step 0"]
    with path.rename(tmp_path / "rotated.jsonl").open("a+b") as file:
        file.write(json_lines([second]))
        assert [span.name for span in reader.read(False, file)] == ["step 1"]


def test_lines_from_the_middle_of_a_trace_file_report_all_that_is_wrong(tmp_path):
    items = list(read_lines(b"oops\n" + json_lines(numbered_requests(1)), Origin(tmp_path, tmp_path), "file"))
    assert [str(items[0]), items[1].name] == ["file:1: not a trace record", "step 0"]
