"""Measures the installed command against the speed targets.

    python benchmarks/run.py [--scale 0.1] [NAME...]

At scale 1 the large inputs are 1 GB, and need 3 GB of temporary space. Ratios to the floor are meant for that size:
at a smaller one, start-up takes a larger share. With no NAME, all but the soak are run.
"""

import argparse
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import cycle, islice, takewhile
from pathlib import Path
from statistics import median

import inputs
from inputs import MEGABYTE, Written
from measuring import Finished, Screen, bare_app, beside, clear_cache, command, floor, isolate, p95

GIGABYTE = 1000 * MEGABYTE
SOAK_SPANS_A_SECOND = 500

# What the header says once all is listed, and once all is analysed.
LISTED = r"analysing|last span"
ANALYSED = r"last span"


class Bench:
    def __init__(self, folder: Path, scale: float) -> None:
        self.folder = folder
        self.scale = scale
        self.misses = 0

    @cached_property
    def large(self) -> Written:
        return inputs.write_runs(self.folder / "large.jsonl", GIGABYTE * self.scale)

    @cached_property
    def small(self) -> Written:
        return inputs.write_runs(self.folder / "small.jsonl", MEGABYTE)

    def sizes(self, make: Callable[[Path, float], Written], full: float) -> Iterator[tuple[Written, bool]]:
        """An input at a tenth of its size and then in full, which is when targets apply."""
        for share in (0.1, 1):
            folder = Path(tempfile.mkdtemp(dir=self.folder))
            written = make(folder / "input", full * self.scale * share)
            print(f"  {sum(path.stat().st_size for path in written.files) / MEGABYTE:,.0f} MB")
            yield written, share == 1
            shutil.rmtree(folder)

    def report(
        self, name: str, value: float, target: float | None = None, *, per: tuple[float, str] | None = None, unit="s"
    ) -> None:
        judged = value / per[0] if per else value
        figure = f"{value:9.3f} s " if unit == "s" else f"{value:9.0f} {unit}"
        line = f"    {name:38}{figure}" + (f"{judged:8.2f} × {per[1]:8} {per[0]:6.2f} s" if per else " " * 28)
        if target is not None:
            self.misses += judged > target
            line += f" target {target:g}: {'MISSED' if judged > target else 'met'}"
        print(line.rstrip(), flush=True)


def warm_up(bench: Bench) -> None:
    """Compiles every module, the workers' too."""
    written = inputs.write_runs(bench.folder / "warm.jsonl", 15 * MEGABYTE)
    command("check", written.path)
    for _ in range(2):
        with Screen("tail", written.path) as screen:
            screen.until(ANALYSED)
            screen.settle()


def cold(measure: Callable[[], float]) -> Callable[[], float]:
    def with_an_empty_cache() -> float:
        clear_cache()
        return measure()

    return with_an_empty_cache


def drawn(written: Written, pattern: str) -> float:
    with Screen("tail", written.path) as screen:
        return screen.until(pattern)


def first_paint(bench: Bench, name: str, written: Written) -> None:
    seconds, bare = beside(bare_app, cold(lambda: drawn(written, written.newest_id[:8])), 5)
    bench.report(name, seconds, 2, per=(bare, "bare app"))


def selected_run(lines: list[str]) -> str | None:
    return next((found[1] for line in lines if (found := re.match(r"›\S (\w{8})", line))), None)


def many_runs(bench: Bench, written: Written, *, judged: bool, memory: float) -> None:
    def timed(name: str, measure: Callable[[], float], target: float, tries: int = 3) -> None:
        seconds, baseline = beside(partial(floor, written.files), measure, tries)
        bench.report(name, seconds, target if judged else None, per=(baseline, "floor"))

    def search() -> float:
        return command("search", "ORD-00000", written.path).seconds

    def check() -> float:
        checks.append(command("check", written.path))
        assert checks[-1].output == checks[0].output, "the cache changed the result"
        return checks[-1].seconds

    checks: list[Finished] = []
    first_paint(bench, "newest runs on screen, cold", written)
    timed("every run listed, cold", cold(lambda: drawn(written, LISTED)), 1)
    timed("search, cold", cold(search), 1)
    timed("every run analysed, cold", cold(check), 6, tries=1)
    timed("the same, cached", check, 0.3)
    timed("search, cached", search, 1)
    bench.report("peak memory, check", checks[0].megabytes, memory, unit="MB")
    clear_cache()
    with Screen("tail", written.path) as screen:
        screen.until(ANALYSED)
        screen.idle(4 * bench.scale)  # while the index is written
        bench.report("peak memory, explorer", screen.memory.peak, memory, unit="MB")
        screen.send("O")
        screen.idle(3 * bench.scale)
        bench.report("the same, with the overview", screen.memory.peak, memory, unit="MB")


def interleaved(bench: Bench) -> None:
    for written, full in bench.sizes(inputs.write_runs, GIGABYTE):
        many_runs(bench, written, judged=full, memory=160)


def long_lines(bench: Bench) -> None:
    for written, full in bench.sizes(lambda path, size: inputs.write_runs(path, size, to_a_line=8192), GIGABYTE):
        many_runs(bench, written, judged=full, memory=300)


def small_files(bench: Bench) -> None:
    for written, full in bench.sizes(lambda path, files: inputs.write_files(path, int(files)), 10_000):
        many_runs(bench, written, judged=full, memory=160)


def keys_during_ingest(bench: Bench) -> None:
    latencies: list[float] = []
    while len(latencies) < 40:
        clear_cache()
        with Screen("tail", bench.large.path) as screen:
            screen.until(bench.large.newest_id[:8])
            screen.idle(0.3)
            busy_until = screen.now() + max(1, 8 * bench.scale)
            keys = takewhile(lambda _, end=busy_until: screen.now() < end, cycle("jjjjkkkk"))
            latencies += screen.key_latencies(keys, selected_run)
    bench.report("key to paint, p95", p95(latencies), 0.05)


def one_run(bench: Bench, make: Callable[[Path, float], Written], full: float, *, opening: str = "") -> None:
    for written, _ in bench.sizes(make, full):
        per = (min(floor(written.files), floor(written.files)), "floor")
        for name in ("check", "show"):
            clear_cache()
            finished = command(name, written.path)
            bench.report(f"{name}, cold", finished.seconds, per=per)
        bench.report("peak memory, show", finished.megabytes, unit="MB")
        with Screen("open", written.path) as screen:
            bench.report("the run on screen", screen.until(r"Step [\d,]+ of"), per=per)
            screen.settle()
            screen.send(opening)
            screen.settle()
            bench.report("key to paint, p95", p95(screen.key_latencies(islice(cycle("kkkkjjjj"), 32))), 0.05)


def wide_run(bench: Bench) -> None:
    one_run(bench, lambda path, spans: inputs.write_wide_run(path, int(spans)), 100_000)


def long_run(bench: Bench) -> None:
    one_run(bench, lambda path, steps: inputs.write_long_run(path, int(steps)), 2000)


def large_result(bench: Bench) -> None:
    one_run(bench, inputs.write_large_result, 10 * MEGABYTE, opening="\t")


def append(screen: Screen, path: Path, run: list[inputs.Item]) -> float:
    """The time from the write until the run's id is drawn."""
    data, start = b"".join(inputs.lines(run, 512)), screen.now()
    with path.open("ab") as file:
        file.write(data)
    return screen.until(inputs.run_id(run)[:8]) - start


def live(bench: Bench) -> None:
    folder = bench.folder / "live"
    folder.mkdir()
    written = inputs.write_runs(folder / "traces.jsonl", 10 * MEGABYTE)
    first_paint(bench, "newest runs on screen, 10 MB", written)
    with Screen("tail", folder) as screen:
        screen.until(ANALYSED)
        screen.settle()
        delays: list[float] = []
        for run in islice(inputs.runs(seed=1, start_ns=inputs.START_NS + 10**15), 30):
            delays.append(append(screen, written.path, run))
            screen.idle(0.2)
    bench.report("appended span on screen, median", median(delays))
    bench.report("appended span on screen, p95", p95(delays), 0.1)


def soak(bench: Bench) -> None:
    """The file is rotated every 100 MB, and the one before it removed."""
    folder, seconds = bench.folder / "soak", 600 * bench.scale
    folder.mkdir()
    path, runs = folder / "traces.jsonl", inputs.runs(seed=2)
    delays, memory, spans, written = list[float](), list[float](), 0, 0
    with Screen("tail", folder) as screen:
        screen.settle()
        start = screen.now()
        while screen.now() < start + seconds:
            batch = list(islice(runs, 4))
            with path.open("ab") as file:
                file.writelines(inputs.lines(inputs.interleaved(batch[:-1]), 8))
            delays.append(append(screen, path, batch[-1]))
            spans += sum(item.signal == "Spans" for run in batch for item in run)
            written += len(batch)
            memory.append(screen.memory.now())
            if path.stat().st_size > 100 * MEGABYTE:
                path.replace(folder / "traces.1.jsonl")
            screen.idle(start + spans / SOAK_SPANS_A_SECOND - screen.now())
    early, late = median(memory[len(memory) // 10 : len(memory) // 5]), median(memory[-len(memory) // 10 :])
    bench.report("rate", spans / seconds, unit="spans/s")
    bench.report("appended span on screen, p95", p95(delays), 0.1)
    bench.report("memory early on", early, unit="MB")
    bench.report("memory at the end", late, 160, unit="MB")
    bench.report("growth for each run", (late - early) * MEGABYTE / (0.8 * written), unit="bytes")


def commands(bench: Bench) -> None:
    bench.report("--help", min(command("--help").seconds for _ in range(3)))
    for size, written in (("1 MB", bench.small), ("large", bench.large)):
        new, old = f"{written.path}::{written.newest_id}", f"{written.path}::{written.oldest_id}"
        calls = {
            "show": ("show", new),
            "diff": ("diff", old, new),
            "export": ("export", new, "-o", bench.folder / "exported.jsonl"),
            "search": ("search", "P-1234", written.path),
            "sql": ("sql", "SELECT name, count(*) FROM steps GROUP BY name", written.path),
        }
        for name, words in calls.items():
            clear_cache()
            bench.report(f"{name}, {size}, cold", command(*words).seconds)
            (bench.folder / "exported.jsonl").unlink(missing_ok=True)
        calls |= {"check": ("check", written.path), "check --json": ("check", written.path, "--json")}
        for name, words in calls.items():
            bench.report(f"{name}, {size}, cached", command(*words).seconds)


BENCHMARKS = {
    benchmark.__name__.replace("_", "-"): benchmark
    for benchmark in (
        live,
        interleaved,
        long_lines,
        small_files,
        keys_during_ingest,
        wide_run,
        long_run,
        large_result,
        commands,
        soak,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--scale", type=float, default=1)
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}")
    start = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="agentsight-benchmarks-") as folder:
        isolate(Path(folder))
        bench = Bench(Path(folder), arguments.scale)
        warm_up(bench)
        for name in arguments.names or [name for name in BENCHMARKS if name != "soak"]:
            print(name, flush=True)
            try:
                BENCHMARKS[name](bench)
            except (RuntimeError, TimeoutError) as error:
                print(f"    FAILED: {error}")
                bench.misses += 1
    print(f"{bench.misses} missed or failed, in {time.monotonic() - start:.0f} s")
    sys.exit(bench.misses > 0)


if __name__ == "__main__":
    main()
