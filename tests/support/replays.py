"""Playbooks from scripts, and small agents on the official client, to play them with."""

import json

import openai

from agentsight_tui.analysis.diagnosis import diagnose
from agentsight_tui.analysis.redaction import RedactionSettings
from agentsight_tui.harness import tool
from agentsight_tui.loaders.playbooks import read_playbook
from agentsight_tui.report.export import export
from agentsight_tui.report.export.playbook import playbook_of


def playbook(script):
    return playbook_of(diagnose(script.run()))


def exported(run, path, redaction=RedactionSettings()):  # noqa: B008
    path.write_text(export(diagnose(run), "playbook", redaction).text, encoding="utf-8")
    return read_playbook(path)


def tools_named(*names):
    """Tools under replay, whose real code must never run."""

    def make(name):
        def real(**arguments):
            raise SystemExit(f"{name} really ran")

        return tool(name=name)(real)

    return {name: make(name) for name in names}


def _result(tools, name, arguments, limit):
    """Like most frameworks, this hands any failure to the model."""
    try:
        result = tools[name](**json.loads(arguments))
    except Exception as error:
        return f"Error: {error}"
    return (result if isinstance(result, str) else json.dumps(result, ensure_ascii=False))[:limit]


def chat_agent(questions, tools, *, stream=False, limit=None, history=()):
    messages = [{"role": "system", "content": "You help."}, *history]
    with openai.OpenAI(_strict_response_validation=True) as client:
        for question in [questions] if isinstance(questions, str) else questions:
            messages.append({"role": "user", "content": question})
            while True:
                request = {"model": "gpt-4o-mini", "messages": messages, "temperature": 0.2}
                if stream:
                    with client.chat.completions.stream(**request, stream_options={"include_usage": True}) as events:
                        message = events.get_final_completion().choices[0].message
                else:
                    message = client.chat.completions.create(**request).choices[0].message
                messages.append(message.model_dump(exclude_none=True))
                for call in message.tool_calls or ():
                    text = _result(tools, call.function.name, call.function.arguments, limit)
                    messages.append({"role": "tool", "tool_call_id": call.id, "content": text})
                if not message.tool_calls:
                    break
    return message.content


def responses_agent(question, tools, *, stream=False, limit=None):
    request = {"model": "gpt-4o-mini", "instructions": "You help.", "input": question, "temperature": 0.2}
    with openai.OpenAI(_strict_response_validation=True) as client:
        while True:
            if stream:
                with client.responses.stream(**request) as events:
                    text = "".join(event.delta for event in events if event.type == "response.output_text.delta")
                    response = events.get_final_response()
            else:
                response = client.responses.create(**request)
                text = response.output_text
            if not (calls := [item for item in response.output if item.type == "function_call"]):
                return text
            request["previous_response_id"] = response.id
            request["input"] = [
                {
                    "type": "function_call_output",
                    "call_id": c.call_id,
                    "output": _result(tools, c.name, c.arguments, limit),
                }
                for c in calls
            ]
