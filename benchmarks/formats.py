"""How long `check` takes on each format, as a ratio to OTLP JSON Lines.

    python benchmarks/formats.py [--megabytes 100] [--real FOLDER]... [NAME...]

OTLP and its kin hold the test recordings, and the other formats one scripted run, repeated under new ids until they
fill the size when unpacked. The cache is cold. The target is on wall time for each unpacked byte. A format that does
not repeat the history in every request holds many more model calls in those bytes, so the ratio for each call is
given too. The scripted run is short and dense, which is the worst case; `--real` times copies of your own files.
"""

import argparse
import gzip
import hashlib
import json
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, count, cycle
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))

import every_format as story
from builders import RECORDINGS
from inputs import MEGABYTE
from layouts import APPENDED, as_json, console_output, jaeger_download, prefixed, spans_of, zipkin_span, zstd
from measuring import clear_cache, command, isolate

TARGET = 3
BASELINE = "otlp-json"

_ID = re.compile(
    rb'[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[0-9a-f]{32}\b|(?<="agentId":")\w+'
    rb'|(?<="session_id": ")[^"]+|(?<=^\{"id": ")[^"]+|(?<=^\{"id":")[^"]+',
    re.MULTILINE,
)

Copies = Iterator[list[bytes]]


@dataclass(frozen=True)
class Layout:
    """`copies` gives unpacked records without end, a few runs' at a time. `pack` makes a file of records."""

    copies: Callable[[], Copies]
    pack: Callable[[list[bytes]], bytes] = b"".join
    file_each: bool = False


def recordings() -> Iterator[list[Any]]:
    """The requests of each. Those with content in log records are left out, since most formats have none."""
    for path in sorted(RECORDINGS.glob("*/*.jsonl")):
        requests = [json.loads(line) for line in path.read_bytes().splitlines()]
        if all("resourceSpans" in request for request in requests):
            yield requests


def recorded(write: Callable[[list[Any]], Iterable[bytes]]) -> Callable[[], Copies]:
    def copies() -> Copies:
        originals = [(list(write(each)), {span.trace_id for span in spans_of(each)}) for each in recordings()]
        for copy, (records, trace_ids) in enumerate(cycle(originals)):
            yield [renamed(record, trace_ids, copy) for record in records]

    return copies


def renamed(record: bytes, trace_ids: set[str], copy: int) -> bytes:
    for old in trace_ids:
        new = hashlib.blake2b(f"{old} {copy}".encode(), digest_size=16).digest()
        record = record.replace(old.encode(), new.hex().encode()).replace(bytes.fromhex(old), new)
    return record


def otlp(layout: str) -> Callable[[], Copies]:
    return recorded(lambda requests: map(APPENDED[layout], requests))


def numbered(write: Callable[[int], bytes]) -> Callable[[], Copies]:
    return lambda: ([write(number)] for number in count(1))


def message_list(number: int) -> bytes:
    messages: list[Any] = [{"role": "system", "content": story.SYSTEM}, {"role": "user", "content": story.QUESTION}]
    for call_id, arguments, result in story.CALLS:
        call = {"id": call_id, "type": "function", "function": {"name": "get_part", "arguments": json.dumps(arguments)}}
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call_id, "content": result})
    return as_json({"id": str(number), "messages": [*messages, {"role": "assistant", "content": story.ANSWER}]}) + b"\n"


def zstd_each(records: list[bytes]) -> bytes:
    return b"".join(prefixed(zstd.compress(record)) for record in records)


LAYOUTS = {
    BASELINE: Layout(otlp("json lines")),
    "otlp-json-pretty": Layout(otlp("pretty")),
    "otlp-json-gzip": Layout(otlp("json lines"), lambda records: gzip.compress(b"".join(records), 1)),
    "otlp-json-zstd": Layout(otlp("json lines"), lambda records: zstd.compress(b"".join(records))),
    "otlp-json-zstd-messages": Layout(otlp("back to back"), zstd_each),
    "otlp-protobuf": Layout(otlp("prefixed protobuf")),
    "otlp-protobuf-zstd-messages": Layout(otlp("bare protobuf"), zstd_each),
    "console": Layout(recorded(lambda requests: [console_output(spans_of(requests))])),
    "jaeger": Layout(
        recorded(lambda requests: map(as_json, jaeger_download(spans_of(requests))["data"])),
        lambda traces: b'{"data":[%b]}' % b",".join(traces),
    ),
    "zipkin": Layout(
        recorded(lambda requests: (as_json(zipkin_span(span)) for span in spans_of(requests))),
        lambda spans: b"[%b]" % b",".join(spans),
    ),
    **{
        name.lower().replace(" ", "-"): Layout(numbered(write), file_each=name in story.ONE_RUN_TO_A_FILE)
        for name, write in story.WRITERS.items()
    },
    "message-lists": Layout(numbered(message_list)),
}


def fill(folder: Path, layout: Layout, size: int) -> int:
    """Returns the unpacked bytes written."""
    copies: list[list[bytes]] = []
    written = 0
    for records in layout.copies():
        copies.append(records)
        if (written := written + sum(map(len, records))) >= size:
            break
    for number, records in enumerate(copies if layout.file_each else [list(chain.from_iterable(copies))]):
        (folder / f"{number}.trace").write_bytes(layout.pack(records))
    return written


def fill_with_copies(folder: Path, originals: Path, size: int) -> int:
    """Copies of a folder of uncompressed traces, with fresh ids in their text and their names. Returns the bytes."""
    files = [path for path in sorted(originals.rglob("*.json*")) if path.stat().st_size]
    if not files:
        sys.exit(f"{originals} has no JSON files")
    written = 0
    for copy, path in ((copy, path) for copy in count() for path in files):
        target = folder / str(copy) / os.fsdecode(with_fresh_ids(bytes(path.relative_to(originals)), copy))
        target.parent.mkdir(parents=True, exist_ok=True)
        if (written := written + target.write_bytes(with_fresh_ids(path.read_bytes(), copy))) >= size:
            break
    return written


def with_fresh_ids(text: bytes, copy: int) -> bytes:
    return _ID.sub(lambda old: hashlib.blake2b(b"%b %d" % (old[0], copy), digest_size=16).hexdigest().encode(), text)


def time_check(write: partial[int]) -> tuple[float, int, int]:
    """Wall seconds with a cold cache, the unpacked bytes, and the model calls found."""
    with tempfile.TemporaryDirectory() as folder:
        size = write(Path(folder))
        clear_cache()
        done = command("check", "--json", folder)
    if done.errors and write.func is fill:  # real files may have damaged lines, but ours must not
        sys.exit(done.errors.decode())
    return done.seconds, size, sum(json.loads(line)["model_calls"] for line in done.output.splitlines())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(LAYOUTS))
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--real", type=Path, action="append", default=[], metavar="FOLDER", help="time copies of these")
    options = parser.parse_args()
    size = int(options.megabytes * MEGABYTE)
    writers: dict[str, partial[int]] = {}
    for name in (BASELINE, *(options.names or ([] if options.real else LAYOUTS))):
        writers[name] = partial(fill, layout=LAYOUTS[name], size=size)
    for originals in options.real:
        writers[f"real {originals.name}"] = partial(fill_with_copies, originals=originals, size=size)
    with tempfile.TemporaryDirectory() as home:
        isolate(Path(home))
        time_check(partial(fill, layout=LAYOUTS[BASELINE], size=8 * MEGABYTE))  # compiles the modules
        report(writers)


def report(writers: dict[str, partial[int]]) -> None:
    baseline: tuple[float, float] | None = None
    print(f"{'format':28}{'seconds':>8}{'model calls':>13}{'each byte':>11}{'each call':>11}")
    for name, write in writers.items():
        seconds, size, calls = time_check(write)
        baseline = baseline or (seconds / size, seconds / calls)
        by_byte, by_call = seconds / size / baseline[0], seconds / calls / baseline[1]
        verdict = f"  over the target of {TARGET}" if by_byte > TARGET else ""
        print(f"{name:28}{seconds:8.2f}{calls:13,}{by_byte:11.2f}{by_call:11.2f}{verdict}", flush=True)


if __name__ == "__main__":
    main()
