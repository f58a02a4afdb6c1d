"""Inputs of any size, made from the test recordings with fresh ids, times and part numbers."""

import json
import random
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count, islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))

from builders import RECORDINGS, START_NS, Script, otlp_line

from agentsight_tui.loaders.conventions.hints import CONVERSATION_KEYS

MEGABYTE = 10**6
CONCURRENT_RUNS = 20
SECONDS_BETWEEN_RUNS = 2

_CONVERSATION = "|".join(rf'(?<="{re.escape(key)}","value":\{{"stringValue":")' for key in CONVERSATION_KEYS)
_VARIABLE = re.compile(
    rf'((?:{_CONVERSATION})[^"]+|(?<=UnixNano":")\d+|(?<=Id":")[0-9a-f]{{16,32}}(?=")|P-\d{{4}}|\bcall_[0-9a-zA-Z]*\d\w*)'
)


@dataclass(frozen=True)
class Item:
    """A span or a log record as JSON, and the text that goes around a list of them."""

    signal: str
    frame: str
    text: str


@dataclass(frozen=True)
class Written:
    path: Path
    newest_id: str = ""
    oldest_id: str = ""

    @property
    def files(self) -> list[Path]:
        return sorted(self.path.rglob("*.jsonl")) if self.path.is_dir() else [self.path]


class Template:
    def __init__(self, path: Path) -> None:
        self._items = [(item, _VARIABLE.split(item.text)) for item in _items_in(path)]
        self._variables = {word for _, pieces in self._items for word in pieces[1::2]}
        self._start_ns = min(int(word) for word in self._variables if word.isdigit() and len(word) == 19)

    def fill(self, start_ns: int, chance: random.Random) -> list[Item]:
        fresh = {word: self._fresh(word, start_ns, chance) for word in sorted(self._variables)}
        filled: list[Item] = []
        for item, pieces in self._items:
            words = pieces[:]
            words[1::2] = [fresh[word] for word in pieces[1::2]]
            filled.append(Item(item.signal, item.frame, "".join(words)))
        return filled

    def _fresh(self, word: str, start_ns: int, chance: random.Random) -> str:
        if word.isdigit() and len(word) == 19:
            return str(int(word) - self._start_ns + start_ns)
        if word.startswith("P-"):
            return f"P-{chance.randrange(1000, 10_000)}"
        return ("call_" if word.startswith("call_") else "") + chance.randbytes(max(8, len(word) // 2)).hex()


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _items_in(path: Path) -> Iterator[Item]:
    for line in path.read_bytes().splitlines():
        for signal, records in (("Spans", "spans"), ("Logs", "logRecords")):
            for group in json.loads(line).get(f"resource{signal}", ()):
                for scope in group[f"scope{signal}"]:
                    resource, name = _compact(group["resource"]), _compact(scope["scope"])
                    frame = f'{{"resource":{resource},"scope{signal}":[{{"scope":{name},"{records}":['
                    yield from (Item(signal, frame, _compact(record)) for record in scope[records])


@cache
def _templates() -> list[Template]:
    return [Template(path) for path in sorted(RECORDINGS.glob("*/*.jsonl")) if path.parent.name != "formats"]


def runs(seed: int = 0, start_ns: int = START_NS) -> Iterator[list[Item]]:
    chance = random.Random(seed)
    for number in count():
        yield chance.choice(_templates()).fill(start_ns + number * SECONDS_BETWEEN_RUNS * 10**9, chance)


def interleaved(source: Iterable[list[Item]]) -> Iterator[Item]:
    chance = random.Random(0)
    going: list[list[Item]] = []
    for run in source:
        going.append(run[::-1])
        while len(going) >= CONCURRENT_RUNS:
            place = chance.randrange(len(going))
            yield going[place].pop()
            if not going[place]:
                del going[place]
    for run in going:
        yield from reversed(run)


def lines(items: Iterable[Item], to_a_line: int) -> Iterator[bytes]:
    """As a Collector batches them: one signal to a line, grouped by resource."""
    remaining = iter(items)
    while batch := list(islice(remaining, to_a_line)):
        for signal in ("Logs", "Spans"):
            groups: dict[str, list[str]] = {}
            for item in batch:
                if item.signal == signal:
                    groups.setdefault(item.frame, []).append(item.text)
            if groups:
                body = ",".join(frame + ",".join(texts) + "]}]}" for frame, texts in groups.items())
                yield f'{{"resource{signal}":[{body}]}}\n'.encode()


def run_id(items: list[Item]) -> str:
    """Of the trace that has most of the items, as a recording may also hold a warm-up."""
    ids = [json.loads(item.text)["traceId"] for item in items]
    return max(ids, key=ids.count)


def write_runs(path: Path, size: float, *, to_a_line: int = 8, seed: int = 0) -> Written:
    ends: list[list[Item]] = []

    def enough() -> Iterator[list[Item]]:
        total = 0
        for run in runs(seed):
            ends[1:] = [run]
            yield run
            if (total := total + sum(len(item.text) for item in run)) >= size:
                return

    with path.open("wb") as file:
        file.writelines(lines(interleaved(enough()), to_a_line))
    return Written(path, run_id(ends[-1]), run_id(ends[0]))


def write_files(folder: Path, files: int) -> Written:
    """One run to a file, a hundred files to a folder."""
    run: list[Item] = []
    for number, run in enumerate(islice(runs(), files)):
        path = folder / f"{number // 100:03}" / f"{number:05}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"".join(lines(run, 512)))
    return Written(folder, run_id(run), run_id(next(runs())))


def write_wide_run(path: Path, spans: int) -> Written:
    """One request that fans out into this many small spans, a tenth of them tool calls."""
    script = Script().user("Check every part.")
    for number in range(spans - 2):
        tool = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": "get_part",
            "gen_ai.tool.call.arguments": _compact({"id": f"P-{number}"}),
            "gen_ai.tool.call.result": _compact({"id": f"P-{number}", "stock": number % 17}),
        }
        request = {"http.request.method": "GET", "url.path": f"/parts/{number}"}
        script.span(*(("GET /parts", request) if number % 10 else ("execute_tool get_part", tool)), seconds=0.001)
    return _write_script(path, script.reply("All are checked."))


def write_long_run(path: Path, steps: int) -> Written:
    """Every request repeats the history, so the file grows with the square of the steps."""
    script = Script().user("Check every part.")
    for number in range(steps // 2 - 1):
        script.call("get_part", {"id": f"P-{number}"}, {"id": f"P-{number}", "price": number * 1.25, "stock": 3})
    return _write_script(path, script.reply("All are checked."))


def write_large_result(path: Path, size: float) -> Written:
    """The model is given the first half of it."""
    rows = [{"id": f"P-{number}", "price": number * 1.25, "note": "ships soon"} for number in range(int(size // 57))]
    result = json.dumps({"rows": rows})
    script = Script().user("List every part.").call("list_parts", {}, result, injected=result[: len(result) // 2])
    return _write_script(path, script.reply("The first is P-0, and the last costs $7.31."))


def _write_script(path: Path, script: Script) -> Written:
    records = script.records()
    with path.open("w", encoding="utf-8") as file:
        file.writelines(otlp_line(records[start : start + 8]) for start in range(0, len(records), 8))
    return Written(path, script.trace_id, script.trace_id)
