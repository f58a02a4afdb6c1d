import json

import pytest
from builders import load

OPENAI = [
    {"role": "system", "content": "You help."},
    {"role": "user", "content": "Price of A?"},
    {
        "role": "assistant",
        "content": None,
        "tool_calls": [{"id": "c1", "type": "function", "function": {"name": "price", "arguments": '{"sku": "A"}'}}],
    },
    {"role": "tool", "tool_call_id": "c1", "content": '{"price": 7}'},
    {"role": "assistant", "content": "It is 7."},
]
ANTHROPIC = [
    {"role": "user", "content": [{"type": "text", "text": "Price of A?"}]},
    {
        "role": "assistant",
        "content": [
            {"type": "thinking", "thinking": "Look it up."},
            {"type": "tool_use", "id": "c1", "name": "price", "input": {"sku": "A"}},
        ],
    },
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": '{"price": 7}'}]},
    {"role": "assistant", "content": [{"type": "text", "text": "It is 7."}]},
]


def runs_in(tmp_path, *documents):
    path = tmp_path / "chat.json"
    path.write_text("".join(json.dumps(document) + "\n" for document in documents))
    return load(path)


@pytest.mark.parametrize("document", [OPENAI, {"messages": OPENAI}, {"system": "You help.", "messages": ANTHROPIC}])
def test_each_shape_tells_the_same_story(tmp_path, document):
    (run,) = runs_in(tmp_path, document)

    assert [step.kind for step in run.steps] == ["user", "model", "tool", "model"]
    assert (run.answer, run.model_steps[-1].system_prompt, run.has_times) == ("It is 7.", "You help.", False)
    assert [message.role for message in run.model_steps[-1].context] == ["system", "user", "assistant", "tool"]
    (step,) = run.tool_steps
    assert (step.arguments, step.raw, step.injected, step.delivery) == ({"sku": "A"}, None, '{"price": 7}', "unknown")


def test_each_line_is_a_run_under_its_own_id(tmp_path):
    runs = runs_in(tmp_path, {"id": "first", "messages": OPENAI}, {"id": "second", "messages": OPENAI})

    assert [run.id for run in runs] == ["first", "second"]


def test_messages_after_the_last_model_call_are_kept(tmp_path):
    (objected,) = runs_in(tmp_path, [*OPENAI, {"role": "user", "content": "That is wrong."}])
    (unfinished,) = runs_in(tmp_path, OPENAI[:4])

    assert (objected.prompt, objected.answer) == ("That is wrong.", "It is 7.")
    assert unfinished.tool_steps[0].injected == '{"price": 7}'
