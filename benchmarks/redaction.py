"""What redaction leaks, what it masks needlessly, and what survives it, on a file of support dialogues.

    python benchmarks/redaction.py DIALOGUES.jsonl

The file holds a message list on each line. The personal values are taken from its tool calls and results, by the
names that tau-bench gives their fields, and are then looked for in every format of each dialogue's export. A name
that any dialogue has in such a field counts wherever it is written.
"""

import json
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from agentsight_tui.analysis.diagnosis import Diagnosis, diagnose
from agentsight_tui.analysis.diff import diff
from agentsight_tui.analysis.diff.words import word_parts
from agentsight_tui.analysis.redaction import RedactionSettings
from agentsight_tui.loaders.assembly import assemble
from agentsight_tui.loaders.formats.format import Origin
from agentsight_tui.loaders.payloads import leaves
from agentsight_tui.loaders.problems import Problem
from agentsight_tui.loaders.reading.file_reader import FileReader
from agentsight_tui.loaders.steps import ModelStep, ToolStep, UserStep
from agentsight_tui.report.export import FORMATS, export

NAMES = {"first_name", "last_name"}
PERSONAL = {*NAMES, "address1", "address2", "city", "zip", "email", "dob", "user_id"}


def opened(text: str) -> Diagnosis:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.jsonl")
        path.write_text(text, encoding="utf-8")
        records = list(FileReader(Origin(path, path.parent), path.name).read(final=True))
    spans = [each for each in records if not isinstance(each, Problem)]
    return diagnose(assemble(spans[0].trace_id, spans, source=path.name))


def personal_values(line: str, fields: set[str]) -> Iterator[str]:
    for message in json.loads(line)["messages"]:
        payloads = [call["function"]["arguments"] for call in message.get("tool_calls") or ()]
        for payload in [*payloads, message["content"]] if message["role"] == "tool" else payloads:
            if payload.startswith(("{", "[")):
                found = leaves(json.loads(payload))
                yield from (str(value) for path, value in found if value and path.rpartition(".")[2] in fields)


def texts(diagnosis: Diagnosis) -> Iterator[str]:
    for step in diagnosis.run.steps:
        if isinstance(step, UserStep):
            yield step.text
        elif isinstance(step, ModelStep):
            yield step.output.text if step.output else ""
        elif isinstance(step, ToolStep):
            yield f"{step.arguments} {step.result}"
    yield diagnosis.run.model_steps[0].system_prompt or ""


def main() -> None:
    counts: Counter[str] = Counter()
    beyond: Counter[str] = Counter()
    lines = Path(sys.argv[1]).read_text(encoding="utf-8").rstrip("\n").split("\n")
    names = {name for line in lines for name in personal_values(line, NAMES)}
    for line in lines:
        original, values = opened(line), set(personal_values(line, PERSONAL))
        values |= names.intersection(re.findall(r"\w+", line.replace("\\n", " ")))
        exports = {name: export(original, name, RedactionSettings()).text for name in FORMATS}
        everything = re.sub(r"\\+n", " ", " ".join(exports.values()))
        leaked = [v for v in values if re.search(rf"(?i)(?<![a-z0-9]){re.escape(v)}(?![a-z0-9])", everything)]
        again = opened(exports["otlp"])
        for before, after in zip(texts(original), texts(again), strict=True):
            for is_same, masked, _ in word_parts(before, after):
                rest = re.sub(
                    "(?i)" + "|".join(map(re.escape, sorted(values | {"\0"}, key=len, reverse=True))), "", masked
                )
                if not is_same and re.search(r"\w", rest):
                    beyond[masked] += 1
        old, new = (Counter((f.kind, f.severity, f.step) for f in each.findings) for each in (original, again))
        changed = {severity for _, severity, _ in (old - new) + (new - old)}
        counts.update({
            "dialogues": 1,
            "personal values": len(values),
            "values leaked": len(leaked),
            "dialogues whose warnings or errors changed": bool(changed - {"note"}),
            "dialogues whose notes changed": "note" in changed,
            "dialogues that differ from their export": bool(diff(again, original).changes),
        })  # fmt: skip
    for name, count in counts.items():
        print(f"{name}: {count:,}")
    print(f"other texts masked: {len(beyond)}", *(f"  {text}" for text in sorted(beyond)), sep="\n")


if __name__ == "__main__":
    main()
