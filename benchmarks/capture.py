"""What capture costs an agent: time on its own thread for each tool call, and CPU time in the background.

    python benchmarks/capture.py

Each case runs in a new process, with the default redaction, in runs of ten calls whose results all differ.
"""

import statistics
import subprocess
import sys
import tempfile
import time

from agentsight_tui import harness

CALLS, RUNS = 10, 100
TARGET_MS = 0.2

# Whether capture is on, the guard, and the records in a result.
CASES = {
    "capture off, 1 KB result": (False, None, 10),
    "capture on, 1 KB result": (True, None, 10),
    "capture and guard, 1 KB result": (True, harness.Guard(max_steps=100, break_loops=True), 10),
    "capture on, 20 KB result": (True, None, 200),
}


def records(first: int, count: int) -> list[dict[str, object]]:
    return [
        {"part": f"P-{n}", "name": "deep groove bearing", "price": n / 4, "stock": n % 90, "aisle": "north 12"}
        for n in range(first, first + count)
    ]


def measure(name: str, folder: str) -> None:
    is_on, guard, size = CASES[name]
    capturing = harness.capture(folder) if is_on else None
    results = [records(page * size, size) for page in range(CALLS * RUNS)]
    taken: list[float] = []

    @harness.tool
    def search(query: str, page: int) -> list[dict[str, object]]:
        return results[page]

    @harness.agent(guard=guard)
    def run(first: int) -> None:
        for page in range(first, first + CALLS):
            start = time.perf_counter_ns()
            search("bearing", page)
            taken.append((time.perf_counter_ns() - start) / 1e6)

    others = time.process_time() - time.thread_time()
    for first in range(0, len(results), CALLS):
        run(first)
        time.sleep(0.02)  # a model's turn
    if capturing:
        capturing.shutdown()
    background = (time.process_time() - time.thread_time() - others) * 1e3 / len(taken)
    median, p95 = statistics.median(taken), statistics.quantiles(taken, n=20)[-1]
    print(f"{name:32} {median:9.3f} {median / TARGET_MS:9.2f} {p95:9.3f} {background:14.2f}")


def main() -> None:
    if len(sys.argv) > 1:
        with tempfile.TemporaryDirectory() as folder:
            measure(sys.argv[1], folder)
        return
    print(f"{'ms for each call':32} {'median':>9} {'÷ target':>9} {'p95':>9} {'background CPU':>14}", flush=True)
    for name in CASES:
        subprocess.run([sys.executable, __file__, name], check=True)


if __name__ == "__main__":
    main()
