"""Damages recordings at random and reads them, for a bounded time: `python tests/fuzz/fuzz.py --seconds 60 [PATH...]`.

A case fails if reading, assembly or analysis raises or takes too long, or if reading it in pieces gives other records.
Each kind of failure is printed once, with its input saved. The exit status is 1 if there was any.
"""

import argparse
import copy
import json
import random
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from builders import RECORDINGS
from layouts import LAYOUTS, Reading, as_json, console_span, jaeger_download, read, spans_of, zipkin_span

from agentsight_tui.analysis.diagnosis import Options, diagnose
from agentsight_tui.loaders.assembly import assemble

LARGEST_SEED = 400_000
SLOW_SECONDS = 2
ODD_VALUES = [
    *(None, True, 0, -1, 1.5, 1e308, 2**63, 10**400, float("nan")),
    *("", " ", "0", "-5", "1e999", "9" * 5000, "\ud83d", "\x1b[2J", "\0", "[", '{"a":', "null", "[[]]", "[" * 3000),
    *("0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59Z", "user", "assistant", "tool"),
    *([], {}, [None], [[]], [{}], ["a", 1], {"": {}}, {"type": [], "role": {}, "content": 1}),
]
ODD_BYTES = [
    b"\n",
    b"\r\n",
    b"{",
    b"}",
    b"[",
    b"]",
    b'"',
    b"\\",
    b",",
    b"\0",
    b"NaN",
    b"\\ud83d",
    b"\xff" * 4,
    b'{"a":',
]


def documents_in(path):
    """A seed's documents, or its bytes if it is not JSON or JSON Lines."""
    data = path.read_bytes()
    with suppress(ValueError):
        return [json.loads(data)]
    with suppress(ValueError):
        return [json.loads(line) for line in data.split(b"\n") if line.strip()]
    return data


def places(value):
    """Every (container, key) within a value."""
    found, pending = [], [value]
    while pending:
        holder = pending.pop()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            found.append((holder, key))
            if isinstance(holder[key], (dict, list)):
                pending.append(holder[key])
    return found


def with_odd_values(value, chance):
    value = copy.deepcopy(value)
    everywhere = places(value)
    for holder, key in chance.sample(
        everywhere, min(len(everywhere), chance.choice((1, 3, 10, 40, len(everywhere) // 8)))
    ):
        other, other_key = chance.choice(everywhere)
        holder[key] = odd_value(holder[key], other[other_key], chance)
    for holder, key in chance.sample(everywhere, min(len(everywhere), chance.choice((0, 1, 10)))):
        if isinstance(holder, dict):
            holder.pop(key, None)
        else:
            other = chance.randrange(len(holder))
            holder[key] = holder[other]
    return value


def odd_value(old, another, chance):
    if isinstance(old, str) and chance.random() < 0.6:
        # Most of what a trace says is JSON inside a string.
        with suppress(ValueError, RecursionError):
            if isinstance(inner := json.loads(old), (dict, list)) and chance.random() < 0.8:
                return json.dumps(with_odd_values(inner, chance))
        return another if isinstance(another, str) and chance.random() < 0.5 else old[: chance.randint(0, len(old))]
    return copy.deepcopy(chance.choice(ODD_VALUES))


def with_odd_bytes(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice((1, 1, 2, 8))):
        at, source = chance.randint(0, len(data)), chance.randint(0, len(data))
        patch = chance.choice((b"", chance.randbytes(1), chance.choice(ODD_BYTES), data[source : source + 80]))
        data[at : at + chance.choice((0, 1, 1, 40, 4000))] = patch
    return bytes(data)


def make_case(seed, chance):
    if isinstance(seed, bytes):
        return with_odd_bytes(seed, chance)
    is_otlp = all(isinstance(each, dict) and each.keys() & {"resourceSpans", "resourceLogs"} for each in seed)
    if is_otlp and chance.random() < 0.3:
        with suppress(Exception):  # not every seed can be written as protobuf
            return with_odd_bytes(chance.choice(list(LAYOUTS.values()))(seed), chance)
    if is_otlp and chance.random() < 0.2:
        spans = [span for span in spans_of(seed) if span.end_ns]
        seed = chance.choice(([*map(console_span, spans)], [jaeger_download(spans)], [[*map(zipkin_span, spans)]]))
    if chance.random() < 0.2:
        return with_odd_bytes(b"\n".join(as_json(each, chance.choice((None, 1))) for each in seed), chance)
    return "\n".join(map(json.dumps, with_odd_values(seed, chance))).encode()


def latest(records):
    return {(each.trace_id, each.span_id, getattr(each, "event", None) and repr(each)): each for each in records}


def try_case(data, chance):
    reading = read(data)
    for problem in reading.problems:
        assert "unexpected " not in problem.cause.partition(":")[0], problem.cause[:60]
    in_pieces, at = Reading(), 0
    while at < len(data):
        size = chance.choice((1, 7, 500, 5000, 50_000))
        in_pieces.append(data[at : at + size])
        at += size
    in_pieces.append(b"", final=True)
    # How much a damaged compressed frame yields before it fails depends on where the reads fall.
    if not any(" data is " in problem.cause for problem in reading.problems):
        assert latest(in_pieces.records) == latest(reading.records), "other records when read in pieces"
    by_run = {}
    for record in reading.records:
        by_run.setdefault(record.trace_id, []).append(record)
    for run_id, records in by_run.items():
        diagnose(assemble(run_id, records, source="fuzz"), Options())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[RECORDINGS], help="seed files or folders")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    files = [file for path in options.paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path])]
    seeds = [documents_in(file) for file in files if file.is_file() and 0 < file.stat().st_size < LARGEST_SEED]
    failures, cases, deadline = {}, 0, time.monotonic() + options.seconds
    while time.monotonic() < deadline:
        cases += 1
        chance = random.Random(f"{options.seed} {cases}")
        data, started = make_case(chance.choice(seeds), chance), time.process_time()
        try:
            try_case(data, chance)
            assert time.process_time() - started < SLOW_SECONDS, "slow"
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            kind = f"{frame.filename}:{frame.lineno}: {type(error).__name__}: {str(error)[:100]}"
            if kind not in failures:
                with tempfile.NamedTemporaryFile(prefix="fuzz-", delete=False) as file:
                    file.write(data)
                failures[kind] = file.name
                print(f"{kind} ({file.name})", flush=True)
    print(f"{cases} cases, {len(failures)} kinds of failure")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
