"""Live replay: a real model is given the recorded context, and its tool calls are answered from the recording."""

from time import time_ns
from typing import Any
from urllib.parse import urlsplit

import openai
from msgspec import Struct
from msgspec.structs import replace

from ..analysis.wording import shorten
from ..loaders.conventions.call_details import read_finish
from ..loaders.envelopes import Setup
from ..loaders.messages import ToolDefinition
from ..loaders.payloads import parse
from ..loaders.playbooks import Call, Dialogue, Playbook, Reply, Result, Said
from ..loaders.problems import InputError
from ..loaders.runs import Run
from ..loaders.values import Json, as_dict, as_int, as_list, as_text, decode, text_of
from .journal import Journal
from .results import Results
from .switchboard import ReplayError
from .wire import Object, Request, chat_messages

_SPARE_CALLS = 10  # beyond twice the recorded number
_TIMEOUT_SECONDS = 300
_PARAMETERS = {"max_tokens": "max_completion_tokens", "stop_sequences": "stop", "top_k": None}


class Variation(Struct, frozen=True):
    """What is to differ from the recording."""

    model: str | None = None
    system_prompt: str | None = None
    from_step: int = 0


class Model:
    """The one endpoint that the user named. The key follows no redirect, and passes no proxy in the clear."""

    def __init__(self, base_url: str, api_key: str | None) -> None:
        try:
            url = urlsplit(base_url)
            is_valid = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
        except ValueError:
            url, is_valid = urlsplit(""), False
        if not is_valid:
            raise InputError("--base-url needs a whole URL, such as http://localhost:11434/v1")
        self._name, self._key = url._replace(netloc=url.netloc.rpartition("@")[2], query="").geturl(), api_key
        self._client = openai.OpenAI(
            base_url=base_url,
            api_key=api_key or "none",
            timeout=_TIMEOUT_SECONDS,
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=url.scheme == "https"),
        )

    def ask(self, request: Request) -> tuple[Reply, str | None]:
        """The reply, and the model that gave it."""
        body = request.body | {"messages": request.messages}
        create: Any = self._client.chat.completions.with_raw_response.create  # other servers' answers vary in shape
        try:
            whole = as_dict(decode(create(**body).content))
        except openai.OpenAIError as error:
            cause = f"{error} {error.__cause__ or ''}" if isinstance(error, openai.APIConnectionError) else str(error)
            cause = cause.replace(self._key, "[the key]") if self._key else cause
            raise InputError(f"{self._name}: {shorten(cause, 400)}") from None
        except ValueError:
            whole = {}
        choice = as_dict(next(iter(as_list(whole.get("choices"))), None))
        if not (message := as_dict(choice.get("message"))):
            raise InputError(f"{self._name}: the answer is no chat completion; such a URL usually ends in /v1")
        usage = as_dict(whole.get("usage"))
        reply = Reply(
            text=as_text(message.get("content") or message.get("refusal")),
            calls=tuple(_call(as_dict(call)) for call in as_list(message.get("tool_calls"))),
            finish=read_finish(choice.get("finish_reason")) or "stop",
            input_tokens=as_int(usage.get("prompt_tokens")),
            output_tokens=as_int(usage.get("completion_tokens")),
        )
        return reply, text_of(whole, "model")


def _call(call: Object) -> Call:
    function = as_dict(call.get("function"))
    arguments = parse(as_text(function.get("arguments")) or "{}")
    return Call(id=as_text(call.get("id")), name=as_text(function.get("name")), arguments=arguments)


class Rerun:
    """One attempt. The steps before the first live one are copied into it, so that it lines up with the recording."""

    def __init__(self, playbook: Playbook, variation: Variation) -> None:
        self._playbook, self._variation = playbook, variation
        self._dialogue, self._journal = Dialogue(playbook), Journal(playbook.envelope.name)
        self._results = Results(playbook.results, repeats=True)

    def play(self, model: Model) -> tuple[Run, str | None]:
        """The new run, and why it stopped short if it did."""
        try:
            self._go_on(model, self._copy_start())
        except ReplayError as error:
            return self._journal.run(str(error)), str(error)
        return self._journal.run(None), None

    def _copy_start(self) -> str:
        """Returns the agent whose turn it is."""
        for reply in self._playbook.replies:
            messages = self._dialogue.before(reply)
            if reply.step >= self._variation.from_step:
                if all(said.role == "system" for said in messages):
                    raise InputError("the recording has no request to send; record the run with message content on")
                return reply.agent
            copied = replace(reply, input_tokens=None, output_tokens=None)
            self._journal.model(self._request(reply.agent, Variation()), copied, time_ns())
            for result in self._dialogue.after(reply):
                self._note(self._results.use(result), result.arguments)
        steps = ", ".join(str(reply.step) for reply in self._playbook.replies[-10:])
        raise InputError(
            f"--from-step {self._variation.from_step}: no model call comes that late; the last are {steps}"
        )

    def _go_on(self, model: Model, agent: str) -> None:
        most = 2 * len(self._playbook.replies) + _SPARE_CALLS
        for _ in range(most):
            request, start_ns = self._request(agent, self._variation), time_ns()
            if not request.model:
                raise InputError("the recording names no model; give one with --model")
            reply, snapshot = model.ask(request)
            self._journal.model(request, replace(reply, agent=agent), start_ns, snapshot)
            self._dialogue.messages.append(reply.said)
            for call in reply.calls:
                result = self._results.take(call.name, call.arguments, self._defaults(agent, call.name))
                self._note(result, call.arguments)
                self._dialogue.messages.append(Said(role="tool", text=result.text, call_id=call.id))
            if not reply.calls and not self._dialogue.next_turn():
                return
        raise ReplayError(f"the model had not finished after {most} calls")

    def _note(self, result: Result, arguments: Json) -> None:
        self._journal.tool(
            result.name, arguments, result.text if result.error is None else None, result.error, time_ns()
        )

    def _defaults(self, agent: str, name: str) -> Object:
        schema = next((tool.parameters for tool in self._playbook.setup(agent).tools or () if tool.name == name), None)
        fields = as_dict(as_dict(schema).get("properties"))
        return {key: as_dict(field).get("default") for key, field in fields.items()}

    def _request(self, agent: str, variation: Variation) -> Request:
        setup, messages = self._playbook.setup(agent), self._dialogue.messages
        if variation.system_prompt is not None:
            others = (said for said in messages if said.role != "system")
            messages = [Said(role="system", text=variation.system_prompt), *others]
        body: Object = {"model": variation.model or setup.model}
        for name, value in (setup.sampling or {}).items():
            if parameter := _PARAMETERS.get(name, name):
                body[parameter] = value
        if tools := self._tools(setup):
            body["tools"] = tools
        return Request(body, chat_messages(messages))

    def _tools(self, setup: Setup) -> list[Json]:
        """Where the recording has no schema, the recorded calls show the parameters."""
        shown: dict[str, Object] = {}
        for result in self._playbook.results:
            shown.setdefault(result.name, {}).update({key: {} for key in as_dict(result.arguments)})
        return [
            {
                "type": "function",
                "function": {
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": tool.parameters or {"type": "object", "properties": shown.get(tool.name, {})},
                },
            }
            for tool in setup.tools or map(ToolDefinition, shown)
        ]
