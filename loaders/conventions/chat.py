"""Lists of chat messages. Each request repeats the history, so a run's reader takes each distinct message once."""

import re
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import msgspec

from ..messages import Message, Role, ToolRequest
from ..payloads import opens_a_container, parse, parse_if_text, parse_start
from ..values import Json, as_dict, as_list, as_text, decode, encode, first
from .parts import Parts
from .reprs import read_object

# Frameworks that make the model reply by calling a tool.
REPLY_TOOLS = frozenset({"final_answer", "final_result"})

# An agent that thinks and calls tools in prose marks off what is meant for the user.
_FINAL_ANSWER = re.compile(r"^Final Answer:\s*", re.MULTILINE)
_REPR_FIELD = re.compile(
    r"""\b(role|content|name|tool_call_id|tool_calls)=('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|\[\{.*?\}\](?= \w+=|$))"""
)

_split_list = msgspec.json.Decoder(list[msgspec.Raw]).decode


def _literal(text: str) -> Json:
    return next(iter(as_list(parse(f"[{text}]"))), None)


class Request(msgspec.Struct, frozen=True):
    messages: list[Message]
    whole: bool = True

    @property
    def has_system(self) -> bool:
        return bool(self.messages) and self.messages[0].role == "system"


class ChatReader:
    def __init__(self) -> None:
        self.requested: set[str] = set()  # the names of the tools that a model has asked for
        self.reply_tools = set(REPLY_TOOLS)
        self.informed: set[Message] = set()  # outputs that rest on a tool that the provider ran
        self._known: dict[Hashable, Any] = {}
        self._messages: dict[Hashable, Message] = {}
        self._reply_calls: set[str | None] = set()

    def once[T, *Arguments](self, key: Hashable, read: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        if (known := self._known.get(key)) is None:
            known = self._known[key] = read(*arguments)
        return known

    def object(self, text: Json) -> dict[str, Json]:
        """An object that many spans repeat."""
        return as_dict(self.once(("object", as_text(text)), parse_if_text, text))

    def request(self, value: Json) -> Request | None:
        """A list of messages, or JSON text of one, which the recorder may have cut off."""
        if isinstance(value, str):
            try:
                items = _split_list(value)
            except ValueError, RecursionError:
                return self._unusual_request(value)
            messages: list[Message] = []
            for item in map(bytes, items):
                messages += self.once(item, self._from_json, item)
            return Request(messages) if messages or not items else None
        messages = self.messages(value)
        return Request(messages) if messages else None

    def _unusual_request(self, text: str) -> Request | None:
        value = parse(text)
        if not isinstance(value, str):
            return self.request(value)
        if opens_a_container(text):
            return Request(self.messages(as_list(parse_start(text))[:-1]), whole=False)
        return Request([self.text("user", text)]) if text and text != "__REDACTED__" else None

    def messages(self, value: Json, role: Role | None = None) -> list[Message]:
        """One vendor's message, or lists of them. What has no role is no message."""
        if isinstance(value, dict):
            return self._from_parts(Parts(value, role))
        if isinstance(value, list):
            messages: list[Message] = []
            for item in value:
                messages += self.messages(item, role)
            return messages
        if isinstance(value, str) and value.startswith("role="):  # the repr of a Pydantic model
            value = {key: _literal(text) for key, text in reversed(_REPR_FIELD.findall(value))}
        fields = read_object(value)
        return self.messages(fields, role) if isinstance(fields, dict) else []

    def _from_json(self, text: bytes) -> list[Message]:
        return self.messages(decode(text))

    def _from_parts(self, parts: Parts) -> list[Message]:
        if parts.role is None:
            return []
        results = parts.results and [
            self.intern(each) for each in parts.results if each.call_id not in self._reply_calls
        ]
        text = "\n".join(parts.texts)
        if parts.requests or parts.role == "assistant":
            reasoning = "\n".join(parts.reasoning)
            spoken = self.assistant(text, reasoning, parts.requests)
            if parts.hosted:
                self.informed.add(spoken)
            return [spoken, *results] if text or reasoning or parts.requests or not results else results
        return [*results, self.text("user" if parts.role == "tool" else parts.role, text)] if text else results

    def output(self, value: Json) -> Message | None:
        """A model's output, which some APIs give as several items."""
        if isinstance(value, str):
            parsed = parse(value)
            if isinstance(parsed, str) and opens_a_container(value):
                return None
            value = parsed if isinstance(parsed, (dict, list)) else {"content": value}
        return self.joined(self.messages(value, "assistant"))

    def joined(self, messages: Iterable[Message]) -> Message | None:
        spoken = [message for message in messages if message.role == "assistant"]
        if len(spoken) <= 1:
            return spoken[0] if spoken else None
        whole = self.assistant(
            "\n".join(message.text for message in spoken if message.text),
            "\n".join(message.reasoning for message in spoken if message.reasoning),
            [request for message in spoken for request in message.requests],
        )
        if not self.informed.isdisjoint(spoken):
            self.informed.add(whole)
        return whole

    def system(self, value: Json) -> list[Message]:
        """System instructions: text, a list of parts, or whole messages."""
        if not value:
            return []
        return self.once(("system", as_text(value)), self._system, value)

    def _system(self, value: Json) -> list[Message]:
        parsed = parse(value) if isinstance(value, str) else value
        if isinstance(parsed, dict) or any("role" in as_dict(item) for item in as_list(parsed)):
            text = "\n".join(message.text for message in self.messages(parsed, "system"))
            return [self.text("system", text or as_text(value))]
        return self.messages({"content": parsed if isinstance(parsed, list) else value}, "system")

    def text(self, role: Role, text: str) -> Message:
        return self.intern(Message(role, text))

    def assistant(self, text: str, reasoning: str, requests: list[ToolRequest]) -> Message:
        if len(requests) == 1 and requests[0].name == "submit" and as_dict(requests[0].arguments).keys() == {"answer"}:
            self.reply_tools.add("submit")  # DSPy's; the name alone is too common
        if len(requests) == 1 and requests[0].name in self.reply_tools:
            if requests[0].call_id:
                self._reply_calls.add(requests[0].call_id)
            arguments = requests[0].arguments
            answer = first(as_dict(arguments), "answer", "response") if len(as_dict(arguments)) == 1 else None
            return self.intern(Message("assistant", as_text(answer or arguments), reasoning or text))
        for request in requests:
            self.requested.add(request.name)
        if "Final Answer:" in text and not requests and (mark := _FINAL_ANSWER.search(text)):
            text, reasoning = text[mark.end() :], reasoning or text[: mark.start()].strip()
        return self.intern(Message("assistant", text, reasoning, tuple(requests)))

    def intern(self, message: Message) -> Message:
        """Reasoning is left out of the comparison, as the history often drops it."""
        key: list[Hashable] = [message.role, message.text, message.call_id]
        if not (message.text or message.requests):
            key.append(message.reasoning)
        for request in message.requests:
            key += request.call_id, request.name, encode(request.arguments, sort_keys=True)
        return self._messages.setdefault(tuple(key), message)
