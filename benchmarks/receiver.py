"""Whether the explorer keeps answering keys while its receiver takes 5,000 spans a second.

    python benchmarks/receiver.py [SECONDS]

The installed command runs in a pseudo-terminal. Another process sends it the recordings' spans under new trace ids, in
protobuf batches of 512 as the SDKs do. Meanwhile a sign is typed in the search box, and timed from
the key to the first output that shows it.
"""

import http.client
import itertools
import multiprocessing
import os
import re
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

TESTS = Path(__file__).parent.parent / "tests"
sys.path.insert(0, str(TESTS / "support"))

from real_exporters import readable, spans_in  # noqa: E402
from terminal import Terminal  # noqa: E402

SPANS_A_SECOND = 5000
BATCH = 512
KEY_PAUSE_SECONDS = 0.1


def batches() -> list[tuple[bytes, int, set[bytes]]]:
    """Each request's body, how many spans it holds, and their trace ids."""
    from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans

    files = [path for path in sorted(TESTS.glob("recordings/*/*.jsonl")) if "_logs" not in path.parent.name]
    spans = spans_in(*(path for path in files if path.parent.name != "formats"))
    groups = [spans[start : start + BATCH] for start in range(0, len(spans), BATCH)]
    return [
        (
            encode_spans([*map(readable, group)]).SerializeToString(),
            len(group),
            {bytes.fromhex(span.trace_id) for span in group},
        )
        for group in groups
    ]


def send(port: int, seconds: float, prepared: list[tuple[bytes, int, set[bytes]]]) -> tuple[int, int, float]:
    """The spans and bytes that were acknowledged, and the time that took."""
    connection = http.client.HTTPConnection("127.0.0.1", port)
    places = [
        [found.start() for one in ids for found in re.finditer(re.escape(one), body)] for body, _, ids in prepared
    ]
    began, sent, size = time.monotonic(), 0, 0
    for lap in itertools.count():
        for (body, count, _), starts in zip(prepared, places, strict=True):
            time.sleep(max(0, began + sent / SPANS_A_SECOND - time.monotonic()))
            if sent >= seconds * SPANS_A_SECOND:
                return sent, size, time.monotonic() - began
            renamed = bytearray(body)
            for start in starts:
                renamed[start + 12 : start + 16] = lap.to_bytes(4)
            connection.request("POST", "/v1/traces", renamed, {"Content-Type": "application/x-protobuf"})
            response = connection.getresponse()
            assert response.status == 200, response.read()
            response.read()
            sent, size = sent + count, size + len(body)
    raise AssertionError


def time_a_key(terminal: Terminal) -> float:
    """Milliseconds until a typed sign shows. It is then taken back."""
    began = time.perf_counter()
    terminal.send("§")
    while "§".encode() not in (data := terminal.child.read_nonblocking(1 << 16, 60)):
        terminal.written += data
    took = time.perf_counter() - began
    terminal.send("\x7f")
    rested = time.monotonic() + KEY_PAUSE_SECONDS
    while terminal.read(KEY_PAUSE_SECONDS / 2) or time.monotonic() < rested:
        pass
    return took * 1000


def p95(times: list[float]) -> float:
    return statistics.quantiles(times, n=20, method="inclusive")[-1]


def main(seconds: float) -> None:
    prepared = batches()
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as sender,
        Terminal("tail", "received", "--listen", "0", "--no-cache", size=(160, 40), cwd=folder) as terminal,
    ):
        terminal.until(lambda: re.search(r"localhost:\d+\s", terminal.text))
        port = int(re.findall(r"localhost:(\d+)", terminal.text)[0])
        sender.submit(send, port, 0.1, prepared).result()
        terminal.sees("flagged")
        terminal.send("/")
        idle = [time_a_key(terminal) for _ in range(21)][1:]
        sending, busy = sender.submit(send, port, seconds, prepared), []
        while not sending.done():
            busy.append(time_a_key(terminal))
        sent, size, took = sending.result()
    print(f"| {os.cpu_count()} cores | figure |\n|---|---:|")
    print(f"| Spans acknowledged a second, of {SPANS_A_SECOND:,} offered | {sent / took:,.0f} |")
    print(f"| Protobuf a second | {size / took / 2**20:.0f} MB |")
    print(f"| Key to paint, idle: median, p95 | {statistics.median(idle):.0f} ms, {p95(idle):.0f} ms |")
    print(f"| Key to paint, receiving: median, p95 | {statistics.median(busy):.0f} ms, {p95(busy):.0f} ms |")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 10)
