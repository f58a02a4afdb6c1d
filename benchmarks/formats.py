"""How long `check` takes on each format, as a ratio to OTLP JSON Lines.

    python benchmarks/formats.py [--megabytes 100] [NAME...]

Every format holds the test recordings, repeated under new ids until they fill the size when unpacked. The cache is
cold. The target is on wall time for each unpacked byte. A format that does not repeat the history in every request
holds many more model calls in those bytes, so the ratio for each call is given too.
"""

import argparse
import gzip
import hashlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, cycle
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import format_writers as writers
import layouts
from builders import RECORDINGS, load

from agentsight_tui.loaders.runs import Run

TARGET = 3
BASELINE = "otlp-json"


@dataclass(frozen=True)
class Sample:
    """The recordings of one stack. Agent logs write them as the turns of one session."""

    requests: list[Any]
    runs: list[Run]

    @property
    def spans(self) -> list[Any]:
        return layouts.spans_of(self.requests)


@dataclass(frozen=True)
class Layout:
    """`records` are a sample's, unpacked. `pack` makes a file of such records."""

    records: Callable[[Sample], list[bytes]]
    pack: Callable[[list[bytes]], bytes] = b"".join
    file_each: bool = False


def _otlp(layout: str) -> Callable[[Sample], list[bytes]]:
    return lambda sample: list(map(layouts.APPENDED[layout], sample.requests))


def _lines(write: Callable[[Sequence[Run]], list[Any]]) -> Callable[[Sample], list[bytes]]:
    return lambda sample: [layouts.json_lines(write(sample.runs))]


def _zstd_each(records: list[bytes]) -> bytes:
    return b"".join(layouts.prefixed(layouts.zstd.compress(record)) for record in records)


LAYOUTS = {
    BASELINE: Layout(_otlp("json lines")),
    "otlp-json-pretty": Layout(_otlp("pretty")),
    "otlp-json-gzip": Layout(_otlp("json lines"), lambda records: gzip.compress(b"".join(records), 1)),
    "otlp-json-zstd": Layout(_otlp("json lines"), lambda records: layouts.zstd.compress(b"".join(records))),
    "otlp-json-zstd-messages": Layout(_otlp("back to back"), _zstd_each),
    "otlp-protobuf": Layout(_otlp("prefixed protobuf")),
    "otlp-protobuf-zstd-messages": Layout(_otlp("bare protobuf"), _zstd_each),
    "console": Layout(lambda sample: [layouts.console_output(sample.spans)]),
    "jaeger": Layout(
        lambda sample: list(map(layouts.as_json, layouts.jaeger_download(sample.spans)["data"])),
        lambda traces: b'{"data":[%b]}' % b",".join(traces),
    ),
    "zipkin": Layout(
        lambda sample: [layouts.as_json(layouts.zipkin_span(span)) for span in sample.spans],
        lambda spans: b"[%b]" % b",".join(spans),
    ),
    "langfuse": Layout(_lines(writers.langfuse)),
    "mlflow": Layout(_lines(writers.mlflow)),
    "agentsight": Layout(_lines(writers.agentsight)),
    "claude-code": Layout(_lines(writers.claude_code), file_each=True),
    "codex": Layout(_lines(writers.codex), file_each=True),
    "atif": Layout(_lines(writers.atif), file_each=True),
    "message-lists": Layout(_lines(writers.message_lists)),
}


def samples() -> Iterator[Sample]:
    """Stacks that keep content in log records are left out, since most formats have none."""
    for folder in sorted({path.parent for path in RECORDINGS.glob("*/loop.jsonl")}):
        paths = sorted(folder.glob("*.jsonl"))
        requests = [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]
        if all("resourceSpans" in request for request in requests):
            yield Sample(requests, load(*paths))


def renamed(record: bytes, trace_ids: set[str], copy: int) -> bytes:
    for old in trace_ids:
        new = hashlib.blake2b(f"{old} {copy}".encode(), digest_size=16).digest()
        record = record.replace(old.encode(), new.hex().encode()).replace(bytes.fromhex(old), new)
    return record


def fill(folder: Path, layout: Layout, every: list[Sample], size: int) -> int:
    """Returns the unpacked bytes written."""
    originals = [(layout.records(sample), {span.trace_id for span in sample.spans}) for sample in every]
    copies: list[list[bytes]] = []
    written = 0
    for copy, (records, trace_ids) in zip(count(), cycle(originals)):
        copies.append([renamed(record, trace_ids, copy) for record in records])
        if (written := written + sum(map(len, records))) >= size:
            break
    for number, records in enumerate(copies if layout.file_each else [[each for copy in copies for each in copy]]):
        (folder / f"{number}.trace").write_bytes(layout.pack(records))
    return written


def time_check(folder: Path) -> tuple[float, int]:
    """Wall seconds, and the model calls found. Any problem with the input spoils the measure."""
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"XDG_CACHE_HOME": home, "XDG_CONFIG_HOME": home}
        command = [Path(sys.executable).with_name("agentsight-tui"), "check", "--json", folder]
        started = time.perf_counter()
        done = subprocess.run(command, env=environment, capture_output=True, check=False)
        seconds = time.perf_counter() - started
    if done.returncode > 1 or done.stderr:
        sys.exit(done.stderr.decode())
    return seconds, sum(json.loads(line)["model_calls"] for line in done.stdout.splitlines())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(LAYOUTS))
    parser.add_argument("--megabytes", type=float, default=100)
    options = parser.parse_args()
    every = list(samples())
    baseline: tuple[float, float] | None = None
    print(f"{'format':28}{'seconds':>8}{'model calls':>13}{'each byte':>11}{'each call':>11}")
    for name in dict.fromkeys([BASELINE, *(options.names or LAYOUTS)]):
        with tempfile.TemporaryDirectory() as folder:
            size = fill(Path(folder), LAYOUTS[name], every, int(options.megabytes * 1e6))
            seconds, calls = time_check(Path(folder))
        baseline = baseline or (seconds / size, seconds / calls)
        by_byte, by_call = seconds / size / baseline[0], seconds / calls / baseline[1]
        verdict = f"  over the target of {TARGET}" if by_byte > TARGET else ""
        print(f"{name:28}{seconds:8.2f}{calls:13,}{by_byte:11.2f}{by_call:11.2f}{verdict}", flush=True)


if __name__ == "__main__":
    main()
