import json
import random

import every_format
import pytest
from agent_logs import json_lines
from every_format import ANSWER, CALLS, QUESTION, WRITERS
from folders import only_run, read_folder, runs_of, story

from agentsight_tui.loaders.formats.format import Origin
from agentsight_tui.loaders.reading.file_reader import FileReader

each_format = pytest.mark.parametrize("name", WRITERS)


@each_format
def test_each_format_tells_the_same_story(name, tmp_path):
    run = only_run(tmp_path, WRITERS[name](7))
    assert story(run) == [QUESTION, *["model", "get_part"] * 6, ANSWER]
    assert (run.status, run.answer, run.tool_calls) == ("complete", ANSWER, 6)
    assert (run.input_tokens, run.output_tokens) == (every_format.INPUT_TOKENS, every_format.OUTPUT_TOKENS)
    assert [(step.arguments, step.injected) for step in run.tool_steps] == [call[1:] for call in CALLS]
    assert {step.delivery for step in run.tool_steps} <= {"same", "unknown"}
    assert {step.thread for step in run.steps} == {0}


@each_format
def test_any_split_into_appends_and_any_order_of_records_gives_the_same_run(name, tmp_path):
    data, chance = WRITERS[name](7), random.Random(name)
    whole = only_run(tmp_path, data)
    path = tmp_path / "growing"
    reader, records = FileReader(Origin(path, tmp_path), "growing"), []
    for end in [*sorted(chance.sample(range(len(data)), 40)), len(data)]:
        path.write_bytes(data[:end])
        records += reader.read(final=end == len(data))
    chance.shuffle(records)
    [run] = runs_of(records).values()
    assert run.tree == whole.tree
    assert (story(run), run.status) == (story(whole), whole.status)


@pytest.mark.parametrize("name", sorted(WRITERS.keys() - every_format.ONE_RUN_TO_A_FILE))
def test_runs_that_share_a_file_stay_apart(name, tmp_path):
    (tmp_path / "all.jsonl").write_bytes(WRITERS[name](1) + WRITERS[name](2))
    runs, problems = read_folder(tmp_path)
    assert ([run.tool_calls for run in runs.values()], problems) == ([6, 6], [])


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


@each_format
def test_a_value_of_the_wrong_type_anywhere_is_never_a_fault_of_ours(name, tmp_path):
    chance = random.Random(name)
    for _ in range(60):
        documents = [json.loads(line) for line in WRITERS[name](7).splitlines()]
        for holder, key in chance.sample(list(_places(documents)), 6):
            if holder is not documents:
                holder[key] = chance.choice([None, -1, 1e99, True, "", "x", [], [[]], [None], {}, {"type": {}}])
        (tmp_path / "odd.jsonl").write_bytes(json_lines(documents))
        _, problems = read_folder(tmp_path)
        assert [cause for cause in problems if cause.startswith("unexpected")] == []
