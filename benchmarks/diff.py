"""How long a diff of two long runs takes, beyond loading them.

    python benchmarks/diff.py [--steps 2000]

Each run is a session file in which every model call asks for one tool. Times are CPU time, the best of three.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from agentsight_tui.analysis.diagnosis import Diagnosis
from agentsight_tui.analysis.diff import diff
from agentsight_tui.loaders.assembly import assemble
from agentsight_tui.loaders.formats.format import Origin
from agentsight_tui.loaders.problems import Problem
from agentsight_tui.loaders.reading.file_reader import FileReader
from agentsight_tui.report.diffs.diff_page import DiffPage

TARGET_SECONDS = 1.0

Call = tuple[str, dict[str, object], dict[str, object]]


def calls(count: int, seed: int) -> list[Call]:
    """Two seeds give the same calls, with other request ids and times."""
    noise = random.Random(seed)
    return [
        (
            ("get_part", "get_supplier", "get_quote")[number % 3],
            {"id": f"P-{number}", "fields": ["price", "stock"]},
            {
                "request_id": f"{noise.getrandbits(64):016x}",
                "fetched_at": f"2027-01-02T12:{noise.randrange(60):02}:{noise.randrange(1, 60):02}Z",
                "price": number * 1.25,
                "offers": [
                    {"supplier": f"S-{offer}", "stock": number % 17, "note": "ships in a week"} for offer in range(5)
                ],
            },
        )
        for number in range(count)
    ]


def repriced(made: list[Call], every: int) -> list[Call]:
    return [
        (name, given, result | {"price": -1} if at % every == every - 1 else result)
        for at, (name, given, result) in enumerate(made)
    ]


CASES: dict[str, Callable[[list[Call]], list[Call]]] = {
    "a faithful rerun": list,
    "one result differs": lambda made: repriced(made, len(made) // 2 + 1),
    "every result differs": lambda made: repriced(made, 1),
    "every argument differs": lambda made: [(name, given | {"page": 2}, result) for name, given, result in made],
    "the calls are shuffled": lambda made: random.Random(0).sample(made, len(made)),
}


def write(path: Path, made: list[Call]) -> Path:
    messages: list[dict[str, object]] = [{"role": "user", "content": "Check every part."}]
    for number, (name, arguments, result) in enumerate(made):
        request = {"id": f"call_{number}", "function": {"name": name, "arguments": json.dumps(arguments)}}
        messages.append({"role": "assistant", "tool_calls": [request]})
        messages.append({"role": "tool", "tool_call_id": f"call_{number}", "content": json.dumps(result)})
    messages.append({"role": "assistant", "content": "Done."})
    path.write_text(json.dumps({"id": path.stem, "messages": messages}) + "\n")
    return path


def load(path: Path) -> Diagnosis:
    found = FileReader(Origin(path, path.parent), path.name).read(final=True)
    return Diagnosis(
        run=assemble(path.stem, [each for each in found if not isinstance(each, Problem)], source=path.name)
    )


def seconds(work: Callable[[], object]) -> float:
    times: list[float] = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def measure(name: str, before: Path, after: Path) -> float:
    loading = seconds(lambda: (load(before), load(after)))
    a, b = load(before), load(after)
    diffing = seconds(lambda: DiffPage(diff(a, b), in_columns=True))
    changes = len(diff(a, b).changes)
    print(f"{name:24}{len(b.run.steps):7,}{changes:9,}{loading:9.2f} s{diffing:9.2f} s{diffing / loading:9.1f}")
    return diffing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--steps", type=int, default=2000)
    count = parser.parse_args().steps // 2
    print(f"{'second run':24}{'steps':>7}{'changes':>9}{'loading':>11}{'diff, page':>11}{'ratio':>9}")
    with tempfile.TemporaryDirectory() as folder:
        before = write(Path(folder, "before.jsonl"), calls(count, seed=1))
        slowest = max(
            measure(name, before, write(Path(folder, "after.jsonl"), change(calls(count, seed=2))))
            for name, change in CASES.items()
        )
    print(f"slowest: {slowest:.2f} s; the target for 2,000 steps is under {TARGET_SECONDS:.0f} s")
    sys.exit(slowest >= TARGET_SECONDS * max(count / 1000, 1))


if __name__ == "__main__":
    main()
