"""What the rules cost in CPU time, beside reading and assembling the same runs.

    python benchmarks/findings.py FOLDER

The entity check is left out, and so is loading the price table, which happens once.
"""

import sys
import time
from collections import Counter
from pathlib import Path

from agentsight_tui.analysis.case import Case
from agentsight_tui.analysis.diagnosis import diagnose
from agentsight_tui.analysis.findings import RULES
from agentsight_tui.loaders.assembly import assemble
from agentsight_tui.loaders.formats.format import Origin
from agentsight_tui.loaders.problems import Problem
from agentsight_tui.loaders.reading.file_reader import FileReader
from agentsight_tui.loaders.runs import Run
from agentsight_tui.loaders.spans import Record


def runs_in(path: Path) -> list[Run]:
    by_run: dict[str, list[Record]] = {}
    for record in FileReader(Origin(path, path.parent), path.name).read(final=True):
        if not isinstance(record, Problem):
            by_run.setdefault(record.trace_id, []).append(record)
    return [assemble(run_id, records, source=path.name) for run_id, records in by_run.items()]


def main(folder: Path) -> None:
    start = time.process_time()
    runs = [run for path in sorted(folder.rglob("*.jsonl")) for run in runs_in(path) if run.has_activity]
    loading = time.process_time() - start
    for run in runs:
        diagnose(run)
    spent: Counter[str] = Counter()
    for run in runs:
        start = time.process_time_ns()
        case = Case(run)
        for kind, find in RULES.items():
            if kind == "unmatched_entity":
                spent["shared"] += time.process_time_ns() - start
                start = time.process_time_ns()
            case.findings += list(find(case))
            spent[kind] += time.process_time_ns() - start
            start = time.process_time_ns()
    del spent["unmatched_entity"]
    for kind, nanoseconds in spent.most_common():
        print(f"{kind:22}{nanoseconds / len(runs) / 1e6:7.3f} ms")
    total = spent.total() / 1e9
    print(f"{len(runs)} runs: {total / len(runs) * 1000:.2f} ms each, {total / loading:.2f} × loading them")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
