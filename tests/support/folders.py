"""Reading files as the store does, for tests of formats whose runs span files or raise problems."""

import json

from agentsight_tui.loaders.assembly import assemble
from agentsight_tui.loaders.formats.format import Origin
from agentsight_tui.loaders.problems import Problem
from agentsight_tui.loaders.reading.file_reader import FileReader


def runs_of(records, *, following=False):
    by_run = {}
    for record in records:
        by_run.setdefault(record.trace_id, []).append(record)
    return {run_id: assemble(run_id, its, source="test", following=following) for run_id, its in by_run.items()}


def read_folder(folder):
    """The runs by id, and the causes of the problems."""
    paths = sorted(path for path in folder.rglob("*.json*") if not path.name.endswith(".meta.json"))
    read = [item for path in paths for item in FileReader(Origin(path, folder), path.name).read(final=True)]
    problems = [item.cause for item in read if isinstance(item, Problem)]
    return runs_of(item for item in read if not isinstance(item, Problem)), problems


def only_run(folder, content):
    """The one run in these bytes, this log or this document, which must load with no problem."""
    data = content.bytes() if hasattr(content, "bytes") else content
    (folder / "trace.json").write_bytes(data if isinstance(data, bytes) else json.dumps(data, indent=1).encode())
    runs, problems = read_folder(folder)
    assert problems == []
    [run] = runs.values()
    return run


def story(run):
    """Each step in a word or two."""
    return [
        step.text if step.kind == "user" else (step.reply or "model") if step.kind == "model" else step.name
        for step in run.steps
    ]
