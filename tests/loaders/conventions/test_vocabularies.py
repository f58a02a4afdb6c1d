"""Spans as each instrumentation writes them, cut down to the keys that matter."""

import json

import pytest
from builders import START_NS
from folders import story

from agentsight_tui.loaders.assembly import assemble
from agentsight_tui.loaders.spans import Event, Span


def run_of(*spans):
    """Each is (name, attributes), or (name, attributes, parent's place, events). The first is the root."""
    records = []
    for place, (name, attributes, *rest) in enumerate(spans):
        parent, events = [*rest, *(0, {})[len(rest) :]]
        start, end = START_NS + place * 10**9, START_NS + (place + 1 if place else 99) * 10**9
        happened = tuple(Event(event, start, fields) for event, fields in events.items())
        records.append(Span("t", f"s{place}", f"s{parent}" if place else None, name, start, end, attributes, happened))
    return assemble("t", records, source="test")


def dumped(**fields):
    return json.dumps(fields)


ASKED = {"role": "user", "parts": [{"text": "Price?"}]}
CALL = {"role": "model", "parts": [{"function_call": {"name": "price", "args": {"sku": "P-1"}}}]}
RESULT = {"role": "user", "parts": [{"function_response": {"name": "price", "response": {"eur": 12}}}]}
TOLD = {"role": "model", "parts": [{"text": "Hm.", "thought": True}, {"text": "12 euros."}]}


def adk_call(contents, output):
    config = {
        "system_instruction": "Sell.",
        "temperature": 0.3,
        "tools": [{"function_declarations": [{"name": "price"}]}],
    }
    usage = {"prompt_token_count": 50, "candidates_token_count": 5, "thoughts_token_count": 2}
    return "call_llm", {
        "gcp.vertex.agent.llm_request": dumped(model="gemini-x", config=config, contents=contents),
        "gcp.vertex.agent.llm_response": dumped(content=output, usage_metadata=usage, finish_reason="STOP"),
    }


def adk_tool(name, result):
    return f"execute_tool {name}", {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.id": "adk-1",
        "gcp.vertex.agent.tool_call_args": dumped(sku="P-1"),
        "gcp.vertex.agent.tool_response": result,
        "gcp.vertex.agent.llm_request": "{}",
    }


def test_adk_s_bodies_give_the_calls_and_its_summary_of_parallel_tools_is_none():
    run = run_of(
        ("agent_run [seller]", {}),
        adk_call([ASKED], CALL),
        adk_tool("price", dumped(eur=12, vat=2)),
        adk_tool("(merged tools)", "<not serializable>"),
        adk_call([ASKED, CALL, RESULT], TOLD),
    )
    assert (run.name, story(run)) == ("seller", ["Price?", "model", "price", "12 euros."])
    [tool], call = run.tool_steps, run.model_steps[0]
    assert (tool.raw, tool.injected, tool.delivery) == ('{"eur": 12, "vat": 2}', '{"eur":12}', "cut")
    assert (call.system_prompt, call.sampling, call.tools[0].name) == ("Sell.", {"temperature": 0.3}, "price")
    assert (run.input_tokens, run.output_tokens) == (100, 14)


def monocle(kind, name, given, returned, parent=0):
    entity = {"inference": "model.llm.x", "agentic.invocation": "agent.x", "agentic.mcp.invocation": "mcp.server"}
    attributes = {"span.type": kind, "entity.1.type": entity.get(kind, "tool.x"), "entity.1.name": name}
    events = {"data.input": {"input": given}, "data.output": {"response": returned}}
    return "method", attributes, parent, events | {"metadata": {"prompt_tokens": 9, "completion_tokens": 1}}


def test_monocle_s_events_give_the_calls_though_it_keeps_only_the_first_of_parallel_requests():
    calls = [{"name": "price", "args": {"sku": sku}, "id": sku} for sku in "ab"]
    history = [dumped(human="Price?"), dumped(ai=json.dumps(calls)), dumped(tool="5"), dumped(tool="7")]
    run = run_of(
        monocle("agentic.invocation", "seller", ["Price?"], "12 euros."),
        monocle("inference", "gpt-x", history[:1], dumped(ai=calls[0])),
        monocle("agentic.tool.invocation", "price", "{'sku': 'a'}", "5"),
        monocle("agentic.mcp.invocation", "price", [dumped(sku="a")], "5", parent=2),
        monocle("agentic.tool.invocation", "price", "{'sku': 'b'}", "7"),
        monocle("inference", "gpt-x", history, dumped(ai="12 euros.")),
    )
    assert story(run) == ["Price?", "model", "price", "price", "12 euros."]
    assert [(s.arguments["sku"], s.raw, s.injected, s.requested_at) for s in run.tool_steps] == [
        ("a", "5", "5", 1),
        ("b", "7", "7", 1),
    ]
    assert (run.name, run.input_tokens, run.model_steps[0].name) == ("seller", 18, "gpt-x")


def test_a_message_that_monocle_could_not_read_is_no_lost_result():
    run = run_of(
        ("workflow", {}),
        monocle("inference", "gemini-x", [dumped(user="Price?")], dumped(model=None)),
        monocle("agentic.tool.invocation", "price", "{}", "12"),
        monocle("inference", "gemini-x", [dumped(user="Price?"), dumped(model=None), dumped(user=None)], "12 euros."),
    )
    assert (run.tool_steps[0].delivery, run.model_steps[1].context_is_whole) == ("unknown", False)


def test_one_call_seen_by_a_framework_a_client_and_a_server_is_one_step():
    mcp = {"mcp.method.name": "tools/call"}
    run = run_of(
        ("shop_price", {"openinference.span.kind": "TOOL", "tool.name": "shop_price", "input.value": dumped(sku="a")}),
        ("tools/list", {"mcp.method.name": "tools/list"}),
        ("tools/call price", mcp),
        ("tools/call price", mcp | {"gen_ai.tool.call.result": "no such part", "error.type": "tool_error"}, 2),
    )
    [step] = run.tool_steps
    assert (step.name, step.arguments, step.raw, step.error) == (
        "shop_price",
        {"sku": "a"},
        "no such part",
        "tool_error",
    )


def langfuse(kind, name, given=None, returned=None, **more):
    fields = {"type": kind, "input": given and json.dumps(given), "output": returned and json.dumps(returned)} | more
    return name, {f"langfuse.observation.{key}": value for key, value in fields.items()}


def test_langfuse_s_langchain_habits_are_undone():
    offered = {"role": "tool", "content": {"type": "function", "function": {"name": "price"}}}
    asked = {"role": "user", "content": "Price?"}
    call = {"role": "assistant", "additional_kwargs": {"tool_calls": [{"id": "c", "function": {"name": "price"}}]}}
    run = run_of(
        langfuse("span", "LangGraph"),
        langfuse("generation", "ChatOpenAI", [asked, offered], call),
        langfuse("span", "price", {}, {"content": "12", "tool_call_id": "c"}),
        langfuse("generation", "ChatOpenAI", [asked, call, {"role": "price", "content": "12"}, offered], "12 euros."),
    )
    assert story(run) == ["Price?", "model", "price", "12 euros."]
    assert (run.tool_steps[0].has_span, run.tool_steps[0].delivery) == (True, "same")
    assert [tool.name for tool in run.model_steps[0].tools] == ["price"]


@pytest.mark.parametrize(
    "details",
    [
        {"input": 60, "input_cache_read": 40, "output": 6, "output_reasoning": 4, "total": 110},
        {"input": 100, "input_cache_read": 40, "output": 10, "output_reasoning": 4, "total": 110},
    ],
)
def test_langfuse_s_buckets_add_up_whether_or_not_they_overlap(details):
    usage = run_of(langfuse("generation", "chat", "Hi", "Hello.", usage_details=details)).model_steps[0].usage
    assert (usage.input_tokens, usage.cache_read_tokens, usage.output_tokens) == (100, 40, 10)


HI = [{"role": "user", "content": "Hi"}]
SAID = {"role": "assistant", "content": [{"type": "text", "text": "Hello."}]}
LANGCHAIN = {"lc": 1, "id": ["AIMessage"], "kwargs": {"content": "Hello.", "usage_metadata": {"input_tokens": 9}}}


@pytest.mark.parametrize(
    ("sent", "answered"),
    [
        ({"system": "Greet.", "messages": HI}, SAID | {"usage": {"input_tokens": 4, "cache_read_input_tokens": 5}}),
        ({"instructions": "Greet.", "input": "Hi"}, {"output": [SAID], "usage": {"input_tokens": 9}}),
        ({"system": [{"text": "Greet."}], "messages": HI}, {"output": {"message": SAID}, "usage": {"inputTokens": 9}}),
        (
            {"systemInstruction": {"parts": [{"text": "Greet."}]}, "contents": "Hi"},
            {"candidates": [{"content": {"parts": [{"text": "Hello."}]}}], "usageMetadata": {"promptTokenCount": 9}},
        ),
        (
            {"messages": [["role='system' content='Greet.' name=None", "role='user' content='Hi' name=None"]]},
            {"generations": [[{"text": "Hello.", "message": LANGCHAIN}]]},
        ),
    ],
    ids=["Anthropic", "Responses", "Bedrock", "Gemini", "LangChain"],
)
def test_each_provider_s_bodies_are_understood(sent, answered):
    bodies = {"mlflow.spanInputs": json.dumps(sent), "mlflow.spanOutputs": json.dumps(answered)}
    run = run_of(("create", {"mlflow.spanType": '"CHAT_MODEL"'} | bodies))
    assert (story(run), run.model_steps[0].system_prompt, run.input_tokens) == (["Hi", "Hello."], "Greet.", 9)


def test_a_reply_that_is_json_is_kept_whole():
    assert json.loads(run_of(langfuse("generation", "chat", "Hi", {"mood": "glad"})).answer) == {"mood": "glad"}


def test_a_search_that_the_provider_ran_is_not_in_the_reply_and_makes_the_context_partial():
    blocks = [{"type": "server_tool_use", "name": "web_search"}, {"type": "web_search_tool_result"}, *SAID["content"]]
    run = run_of(langfuse("generation", "chat", HI, {"role": "assistant", "content": blocks}))
    assert (run.answer, run.tool_calls, run.model_steps[0].context_is_whole) == ("Hello.", 0, False)


def test_a_retriever_s_documents_are_read():
    found = {"documents": [{"page_content": "Keep it dry.", "metadata": {"source": "care.md", "score": 0.5}}]}
    attributes = {"langsmith.span.kind": "retriever", "gen_ai.prompt": {"query": "care"}, "gen_ai.completion": found}
    [step] = run_of(("search", attributes)).steps
    assert (step.query, [(d.id, d.text, d.score) for d in step.documents]) == (
        "care",
        [("care.md", "Keep it dry.", 0.5)],
    )


def test_pydantic_ai_s_older_keys_are_read():
    events = [{"event.name": "gen_ai.user.message", **HI[0]}, {"event.name": "gen_ai.choice", "message": SAID}]
    run = run_of(
        ("agent run", {"agent_name": "greeter", "logfire.msg": "run"}),
        ("chat", {"gen_ai.request.model": "gpt-x", "events": json.dumps(events)}),
        ("running tool", {"gen_ai.tool.name": "wave", "tool_arguments": dumped(hand="left"), "tool_response": "ok"}),
    )
    assert (run.name, story(run)) == ("greeter", ["Hi", "Hello.", "wave"])
    assert (run.tool_steps[0].arguments, run.tool_steps[0].raw) == ({"hand": "left"}, "ok")


def test_beeai_s_event_spans_are_one_call_each():
    def event(name, kind, **more):
        return f"{name}-1", {"target": name, "openinference.span.kind": kind} | more

    run = run_of(
        ("main", {}),
        *[event(f"backend.openai.chat.{name}", "LLM") for name in ("start", "success", "finish")],
        *[event(f"tool.search.wikipedia.{name}", "TOOL") for name in ("start", "finish", "success")],
    )
    assert story(run) == ["model", "wikipedia"]


def test_a_span_left_with_only_tool_definitions_is_no_tool_call():
    attributes = {f"gen_ai.tool.{index}.name": f"tool{index}" for index in range(128)}
    run = assemble("t", [Span("t", "s", None, "chat", START_NS, START_NS, attributes, dropped_attributes=9)], source="")
    assert (run.tool_steps, run.lacks("dropped_attributes"), len(run.tree)) == ((), True, 1)


KEYS = [
    {"gen_ai.operation.name": "chat", "gen_ai.input.messages": 0, "gen_ai.output.messages": 0},
    {"gen_ai.operation.name": "chat", "gen_ai.usage.input_tokens": 0, "gen_ai.tool.definitions": 0},
    {"gen_ai.operation.name": 0, "openinference.span.kind": 0, "span.type": 0, "mcp.method.name": 0},
    {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": 0, "gen_ai.tool.call.result": 0},
    {"openinference.span.kind": "LLM", "llm.input_messages.0.message.role": 0, "input.value": 0, "output.value": 0},
    {"gcp.vertex.agent.llm_request": 0, "gcp.vertex.agent.llm_response": 0},
    {
        "langfuse.observation.type": "generation",
        "langfuse.observation.input": 0,
        "langfuse.observation.usage_details": 0,
    },
    {"mlflow.spanType": "LLM", "mlflow.spanInputs": 0, "mlflow.spanOutputs": 0, "metadata": 0},
]


@pytest.mark.parametrize("value", [7, 1.5, True, "x", "[", [], [1, None], [{"type": []}], {"role": {}}, [[{}]]])
def test_attributes_of_the_wrong_type_are_kept_as_they_are(value):
    for keys in KEYS:
        attributes = {key: given or value for key, given in keys.items()}
        assert run_of(("odd", dict(attributes))).tree[0].span.attributes == attributes


def test_the_error_text_of_monocle_s_failed_call_is_no_reply():
    _, attributes, _, events = monocle("inference", "gpt-x", [dumped(user="Hi")], "(401) Access denied")
    happened = tuple(Event(name, 0, fields) for name, fields in events.items())
    run = assemble("t", [Span("t", "s", None, "chat", 1, 2, attributes, happened, failed=True)], source="test")
    assert (run.model_steps[0].output, run.answer) == (None, None)


def test_google_s_log_records_hold_gemini_s_own_messages():
    events = {
        "gen_ai.system.message": {"content": "<elided>"},
        "gen_ai.user.message": {"content": ASKED},
        "gen_ai.choice": {"content": TOLD, "finish_reason": "MAX_TOKENS"},
    }
    run = run_of(("generate_content", {"gen_ai.operation.name": "generate_content"}, 0, events))
    assert (story(run), run.model_steps[0].system_prompt, run.model_steps[0].finish) == (
        ["Price?", "12 euros."],
        None,
        "length",
    )


def test_langfuse_s_sdk_writes_each_key_of_the_metadata_as_json():
    assert run_of(langfuse("generation", "chat", "Hi", "Hello.", **{"metadata.lc_agent_name": '"desk"'})).name == "desk"


@pytest.mark.parametrize("count", [-1, 10**400])
def test_a_token_count_that_cannot_be_is_not_recorded(count):
    assert run_of(("chat", {"gen_ai.operation.name": "chat", "gen_ai.usage.input_tokens": count})).input_tokens is None
