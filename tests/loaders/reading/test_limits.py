import gzip
import random

import pytest
from layouts import APPENDED, Reading, as_json, json_lines, numbered_requests, prefixed, read, zstd

MB = 1 << 20
FIRST, LAST = numbered_requests(2)


def nested(levels):
    """A request that nests exactly so deep."""
    return as_json(FIRST)[:-1] + b',"extra":' + b"[" * (levels - 1) + b"]" * (levels - 1) + b"}"


def bomb(start, filler, megabytes, end=b""):
    return zstd.compress(start) + zstd.compress(filler * (MB // len(filler))) * megabytes + zstd.compress(end)


def test_json_may_nest_200_deep():
    reading = read(nested(200))
    assert (reading.names, reading.problems) == (["step 0"], [])


@pytest.mark.parametrize("line", [nested(201), nested(900), nested(100_000), b'{"a":' * 100_000, b"[" * 5000 + b"]"])
def test_deeper_json_is_refused_by_name_and_the_rest_loads(line):
    reading = read(line + b"\n" + json_lines([LAST]))
    assert (reading.names, reading.messages) == (
        ["step 1"],
        ["file:1: JSON is nested deeper than the limit of 200 levels"],
    )


def test_the_nesting_limit_holds_in_a_compressed_message():
    reading = read(prefixed(zstd.compress(nested(201))) + APPENDED["zstd json messages"](LAST))
    assert reading.names == ["step 1"]
    assert reading.messages == ["file: at byte 0: JSON is nested deeper than the limit of 200 levels"]


def test_a_record_over_256_mb_is_refused_by_name_and_the_rest_loads():
    reading = read(bomb(b'{"resourceSpans":[{"schemaUrl":"', b"a", 300, b'"}]}\n' + json_lines([LAST])))
    assert (reading.names, reading.messages) == (["step 1"], ["file:1: record is over the limit of 256 MB"])


def test_a_message_that_unpacks_to_over_256_mb_is_refused_and_the_rest_loads():
    compressor = zstd.ZstdCompressor(1)
    message = b"".join(compressor.compress(bytes(MB)) for _ in range(300)) + compressor.flush()
    reading = read(prefixed(message) + APPENDED["zstd protobuf messages"](LAST))
    assert (reading.names, reading.messages) == (["step 1"], ["file: at byte 0: record is over the limit of 256 MB"])


def test_a_length_over_the_limit_is_refused_without_waiting_for_the_record():
    reading = Reading().append(APPENDED["prefixed protobuf"](FIRST) + (257 * MB).to_bytes(4))
    assert reading.messages[0].endswith("record is over the limit of 256 MB")


def test_a_bomb_of_a_hundred_gigabytes_is_not_unpacked_to_its_end():
    data = bomb(json_lines([FIRST]), b"\0", 100_000)
    reading = read(data)
    assert reading.names == ["step 0"]
    assert "compression bomb" in reading.messages[-1]
    assert reading.reader.offset < len(data) / 10


def test_a_file_compressed_over_and_over_is_refused():
    data = json_lines([FIRST])
    for _ in range(4):
        data = gzip.compress(data)
    assert read(data).reader.rejection == "not a trace file: it is compressed more than 3 times over"


JUNK = {
    "random bytes": lambda: random.Random(0).randbytes(4 * MB),
    "zeros": lambda: bytes(4 * MB),
    "a video": lambda: b"\0\0\0\x20ftypisom" + random.Random(1).randbytes(4 * MB),
    "other protobuf": lambda: b"\0\0\0\x20\x0a\x12" + random.Random(2).randbytes(4 * MB),
    "a log": lambda: b"GET /health 200\n" * (MB // 2),
    "other json lines": lambda: b'{"level":"info"}\n' * (MB // 2),
    "other json": lambda: b'{"rows":["' + b"a" * 80 * MB + b'"]}',
    "one long line": lambda: b"a" * 80 * MB,
    "a bomb": lambda: bomb(b"", b" ", 100_000),
}


@pytest.mark.parametrize("kind", JUNK)
def test_a_large_file_that_is_no_trace_is_turned_down_from_its_start(kind):
    data = JUNK[kind]()
    reading = read(data)
    assert reading.reader.rejection.startswith("not a trace file: ")
    assert (reading.records, reading.problems) == ([], [])
    assert reading.reader.offset < len(data) / 3


def test_a_patient_reader_waits_through_any_amount_of_other_output():
    data = (b"x" * 1023 + b"\n") * 20_000 + json_lines([FIRST])
    assert "in its first 16 MB" in read(data).reader.rejection
    assert read(data, patient=True).names == ["step 0"]
