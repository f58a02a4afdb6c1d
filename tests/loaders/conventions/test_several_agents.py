import json

from builders import START_NS, Script
from folders import story
from msgspec.structs import replace

from agentsight_tui.loaders.assembly import assemble
from agentsight_tui.loaders.spans import Span


def said(role, text):
    return {"role": role, "content": text}


def asking(name, call_id="c1"):
    return {"role": "assistant", "tool_calls": [{"id": call_id, "function": {"name": name, "arguments": "{}"}}]}


def result(text, call_id="c1"):
    return {"role": "tool", "tool_call_id": call_id, "content": text}


class Graph:
    """A LangGraph application, traced by MLflow."""

    def __init__(self, question="Price?", answer=None):
        ends = {"mlflow.spanInputs": json.dumps({"question": question}), "mlflow.spanOutputs": json.dumps(answer)}
        self.spans = [Span("t", "root", None, "shop", START_NS, START_NS + 10**12, {"mlflow.spanType": "CHAIN"} | ends)]

    def _add(self, name, kind, given, returned, node=None, parent="root"):
        start = START_NS + len(self.spans) * 10**9
        fields = {"mlflow.spanType": kind, "mlflow.spanInputs": given, "mlflow.spanOutputs": returned}
        attributes = {
            key: json.dumps(value) for key, value in (fields | {"metadata": {"langgraph_node": node}}).items()
        }
        self.spans.append(Span("t", f"s{len(self.spans)}", parent, name, start, start + 10**8, attributes))
        return self

    def model(self, node, messages, output):
        output = said("assistant", output) if isinstance(output, str) else output
        return self._add(
            "chat", "CHAT_MODEL", {"messages": [said("system", f"Be the {node}."), *messages]}, output, node
        )

    def tool(self, name, returned, parent="root"):
        return self._add(name, "TOOL", {}, returned, parent=parent)

    def run(self):
        return assemble("t", self.spans, source="test")


def test_nodes_are_agents_whose_prompts_are_not_the_user_s_and_whose_last_word_is_the_reply():
    graph = Graph().model("planner", [said("user", "Price?")], "It is 12.")
    run = graph.model("writer", [said("user", "Price?"), said("user", "Facts: It is 12.")], "12 euros.").run()
    assert (run.name, story(run)) == ("shop", ["Price?", "model", "12 euros."])
    assert [(s.agent, s.thread, s.handoff) for s in run.model_steps] == [
        ("planner", 0, "It is 12."),
        ("writer", 1, None),
    ]


def test_the_reply_is_the_text_that_the_application_returned_though_a_reviewer_spoke_last():
    graph = Graph(answer={"answer": "12 euros."}).model("writer", [said("user", "Price?")], "12 euros.")
    assert graph.model("reviewer", [said("user", "Check: 12 euros.")], "pass").run().answer == "12 euros."


def test_an_agent_that_is_called_again_starts_afresh_and_has_lost_nothing():
    graph = Graph().model("analyst", [said("user", "Price?")], "13").model("reviewer", [said("user", "13?")], "redo")
    run = graph.model("analyst", [said("user", "Price? Redo.")], "12").run()
    assert story(run) == ["Price?", "model", "model", "12"]
    assert [(step.thread, step.removed) for step in run.model_steps] == [(0, ()), (1, ()), (2, ())]


def test_a_result_reaches_the_agent_that_takes_over_and_the_question_is_asked_once():
    question = said("user", "Price?")
    graph = Graph().model("desk", [question], asking("transfer")).tool("transfer", "ok")
    run = graph.model("seller", [question, asking("transfer"), result("ok"), question], "12 euros.").run()
    assert story(run) == ["Price?", "model", "transfer", "12 euros."]
    assert (run.tool_steps[0].delivery, run.earlier_calls) == ("same", ())


def test_the_user_s_next_turn_may_go_to_another_agent():
    first = [said("user", "Price?"), said("assistant", "12 euros.")]
    run = Graph().model("seller", first[:1], "12 euros.").model("clerk", [*first, said("user", "Buy")], "Bought.").run()
    assert story(run) == ["Price?", "12 euros.", "Buy", "Bought."]


def test_an_agent_s_last_result_is_found_in_the_next_agent_s_prompt():
    graph = Graph().model("planner", [said("user", "Price?")], asking("price")).tool("price", "12.50 euros net")
    [step] = graph.model("writer", [said("user", "Facts: 12.50 euros net")], "12.50").run().tool_steps
    assert (step.delivery, step.injected_at) == ("reformatted", 3)


def test_a_tool_that_calls_itself_through_a_model_makes_two_calls():
    graph = Graph().tool("solve", "4").model("inner", [said("user", "2+2")], asking("solve"))
    graph.spans[-1] = replace(graph.spans[-1], parent_id="s1")
    assert graph.tool("solve", "4", parent="s1").run().tool_calls == 2


def test_a_request_with_only_a_result_continues_the_history_that_the_provider_holds():
    graph = Graph().model("seller", [said("user", "Price?")], asking("price")).tool("price", "12")
    last = graph.model("seller", [result("12")], "12 euros.").run().model_steps[-1]
    assert ([message.role for message in last.context], last.removed) == (["system", "user", "assistant", "tool"], ())


def test_the_user_s_step_is_the_question_and_not_the_template_around_it():
    prompt = "Answer from the passages below, and say so if they do not cover it. " * 3 + "Question: Price?"
    assert Graph().model("rag", [said("user", prompt)], "12").run().prompt == "Price?"


def test_what_comes_before_a_final_answer_in_prose_is_reasoning():
    [call] = Script().user("Price?").reply("Thought: 5 and 7.\nFinal Answer: 12 euros.").run().model_steps
    assert (call.reply, call.output.reasoning) == ("12 euros.", "Thought: 5 and 7.")


def test_an_agent_span_in_which_nothing_happens_is_plumbing():
    script = Script().user("Hi").span("AgentOutputParser", {"openinference.span.kind": "AGENT"}).reply("Hello.")
    assert [node.role for node in script.run().tree] == ["agent", "plumbing", "model"]


def test_twin_records_of_a_call_are_one_though_only_one_has_call_ids():
    def record(name, span_id, start, output):
        attributes = {"gen_ai.operation.name": "chat", "gen_ai.output.messages": [output]}
        return Span("t", span_id, None, name, start, START_NS + 10**9, attributes)

    twins = (
        record("ChatOpenAI", "a", START_NS, asking("price", None)),
        record("chat", "b", START_NS + 5, asking("price")),
    )
    run = assemble("t", twins, source="test")
    assert (len(run.model_steps), [step.call_id for step in run.tool_steps]) == (1, ["c1"])


def test_an_agent_with_tools_whose_history_is_wiped_between_turns_has_lost_it():
    run = Script().user("I am 55120").call("lookup", {}, "yes").reply("Yes.").forget().user("Order").reply("Who?").run()
    assert [step.text for step in run.user_steps] == ["I am 55120", "Order"]
    assert (run.model_steps[-1].thread, len(run.model_steps[-1].removed)) == (0, 3)


def test_what_a_code_agent_computes_for_its_answer_is_not_the_model_s_statement():
    script = Script(attributes={"final_result": "12"})
    output = {"llm.output_messages.0.message.role": "assistant", "openinference.span.kind": "LLM"}
    script.span(
        "generate", output | {"llm.output_messages.0.message.content": "final_answer(a + b)"}, scope="smolagents"
    )
    run = script.run()
    assert (run.model_steps[0].reply, run.answer) == (None, "12")
