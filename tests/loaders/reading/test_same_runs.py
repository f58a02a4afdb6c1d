"""One recording gives the same runs, however it was saved."""

import json
import random

import msgspec
import pytest
from builders import RECORDINGS, load, recording
from layouts import LAYOUTS, Reading, as_json, console_output, jaeger_download, read, request, spans_of, zipkin_span

from agentsight_tui.loaders.assembly import assemble

STACKS = sorted(path.parent.name for path in RECORDINGS.glob("*/truncation.jsonl"))


def runs_of(reading):
    assert reading.problems == []
    by_run = {}
    for record in reading.records:
        by_run.setdefault(record.trace_id, []).append(record)
    return [assemble(run_id, by_run[run_id], source="file") for run_id in sorted(by_run)]


def whole(runs):
    return msgspec.to_builtins(runs, enc_hook=list)


def story(run):
    """All but the times, which some formats round, and the attributes, which some turn into text."""
    steps = [
        {name: value for name, value in msgspec.to_builtins(step, enc_hook=list).items() if not name.endswith("_ns")}
        for step in run.steps
    ]
    tree = [(node.span.span_id, node.span.name, node.depth, node.role) for node in run.tree]
    return run.id, run.name, run.status, run.answer, run.gaps, tree, steps


def requests_of(stack):
    return [json.loads(line) for line in recording(f"{stack}/truncation").read_bytes().splitlines()]


@pytest.mark.parametrize(
    ("stack", "endings"),
    [
        ("langgraph_openinference", [".binpb"]),
        ("langgraph_openinference", [".console.json"]),
        ("pydantic_ai", [".binpb"]),
        ("pydantic_ai", [".console.json"]),
        ("openai_otel_v2_logs", [".binpb", ".logs.binpb"]),
    ],
)
def test_a_recording_in_another_format_is_the_same_as_its_json_lines_twin(stack, endings):
    [run] = load(*(recording(f"formats/{stack}_truncation{ending}") for ending in endings))
    [twin] = load(recording(f"{stack}/truncation"))
    assert run.answer
    assert story(run) == story(twin)


@pytest.mark.parametrize("stack", STACKS)
def test_any_order_repetition_batching_and_layout_of_spans_gives_the_same_runs(stack):
    requests = requests_of(stack)
    expected = whole(runs_of(read(as_json(requests))))
    alone = [each for each in requests if "resourceLogs" in each] + [
        {"resourceSpans": [group | {"scopeSpans": [scoped | {"spans": [span]}]}]}
        for each in requests
        for group in each.get("resourceSpans", [])
        for scoped in group["scopeSpans"]
        for span in scoped["spans"]
    ]
    for seed in range(4):
        chance = random.Random(f"{stack} {seed}")
        shuffled = [*alone, request(), *chance.choices(alone, k=3)]
        chance.shuffle(shuffled)
        layout = chance.choice(list(LAYOUTS))
        assert whole(runs_of(read(LAYOUTS[layout](shuffled)))) == expected, (seed, layout)


SPAN_FILES = {
    "console": console_output,
    "jaeger": lambda spans: as_json(jaeger_download(spans)),
    "zipkin": lambda spans: as_json([zipkin_span(span) for span in spans]),
}


@pytest.mark.parametrize("format_", SPAN_FILES)
@pytest.mark.parametrize("stack", ["pydantic_ai", "langgraph_openinference", "strands", "vercel_ai_v6"])
def test_another_span_format_tells_the_same_story(stack, format_):
    requests = requests_of(stack)
    runs = runs_of(read(SPAN_FILES[format_](spans_of(requests))))
    assert list(map(story, runs)) == list(map(story, runs_of(read(as_json(requests)))))


def chat(answer):
    return [{"role": "user", "content": "Is P-1 in stock?"}, {"role": "assistant", "content": answer}]


def lines(values):
    return b"".join(as_json(value) + b"\n" for value in values)


@pytest.mark.parametrize("data", [as_json(chat("Yes.")), as_json(chat("Yes."), indent=2), lines(chat("Yes."))])
def test_a_bare_list_of_messages_is_one_run(data):
    assert [(run.prompt, run.answer) for run in runs_of(read(data))] == [("Is P-1 in stock?", "Yes.")]


@pytest.mark.parametrize("save", [lines, as_json])
def test_each_of_many_lists_of_messages_is_a_run(save):
    assert sorted(run.answer for run in runs_of(read(save([chat("No."), chat("Yes.")])))) == ["No.", "Yes."]


def test_a_damaged_line_among_single_messages_is_reported_and_the_run_loads():
    reading = read(b"garbage\n" + lines(chat("Yes.")))
    assert reading.messages == ["file:1: not a trace record"]
    assert assemble(reading.records[0].trace_id, reading.records, source="file").answer == "Yes."


@pytest.mark.parametrize(
    "item", ['"role": "user", "content": "hi"', '"role": "user", "content": a', '"resourceSpans": [a]']
)
def test_source_code_that_spells_out_messages_or_requests_is_no_trace(item):
    message = f"    {{{item}}},\n"
    reading = read(f"import openai\n\nprompt = input()\nmessages = [\n{message * 3}]\nask(messages)\n".encode())
    assert (reading.records, reading.problems) == ([], [])
    assert reading.reader.rejection


def test_a_growing_file_of_single_messages_stays_one_run():
    reading = Reading().append(lines(chat("No.")))
    assert [run.answer for run in runs_of(reading)] == ["No."]
    reading.append(lines(chat("Now it is.")))
    assert whole(runs_of(reading)) == whole(runs_of(read(lines(chat("No.") + chat("Now it is.")))))


def test_files_of_different_formats_may_be_joined():
    first, second = requests_of("pydantic_ai"), requests_of("strands")
    reading = read(lines([{"messages": chat("Yes.")}, *first]) + console_output(spans_of(second)))
    assert len(runs_of(reading)) == 3
