"""Lists of chat messages. Each request repeats the history, so a run's reader takes each distinct message once."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar, cast

import msgspec

from ..messages import Message, Role, ToolRequest
from ..payloads import opens_a_container, parse, parse_start
from ..values import Json, as_dict, as_list, as_text, decode, encode, first
from .parts import Parts

T = TypeVar("T")

# Frameworks that make the model reply by calling a tool.
REPLY_TOOLS = frozenset({"final_answer", "final_result"})

_split_list = msgspec.json.Decoder(list[msgspec.Raw]).decode


class Request(msgspec.Struct, frozen=True):
    messages: list[Message]
    whole: bool = True


class ChatReader:
    def __init__(self) -> None:
        self._known: dict[Hashable, object] = {}
        self._messages: dict[Hashable, Message] = {}
        self._reply_calls: set[str | None] = set()

    def once(self, key: Hashable, read: Callable[[], T]) -> T:
        if key not in self._known:
            self._known[key] = read()
        return cast("T", self._known[key])

    def request(self, value: Json) -> Request | None:
        """A list of messages, or JSON text of one, which the recorder may have cut off."""
        if isinstance(value, str):
            try:
                items = _split_list(value)
            except (ValueError, RecursionError):
                return self._unusual_request(value)
            messages: list[Message] = []
            for item in map(bytes, items):
                messages += self.once(item, lambda item=item: self.messages(decode(item)))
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
        if isinstance(value, list):
            return [message for item in value for message in self.messages(item, role)]
        if not isinstance(value, dict):
            return []
        parts = Parts(value, role)
        if parts.role is None:
            return []
        messages = [self.intern(result) for result in parts.results if result.call_id not in self._reply_calls]
        text, reasoning = "\n".join(filter(None, parts.texts)), "\n".join(filter(None, parts.reasoning))
        if parts.requests or parts.role == "assistant":
            spoken = self.assistant(text, reasoning, parts.requests)
            return [spoken, *messages] if text or reasoning or parts.requests or not messages else messages
        return [*messages, self.text("user" if parts.role == "tool" else parts.role, text)] if text else messages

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
        return self.assistant(
            "\n".join(message.text for message in spoken if message.text),
            "\n".join(message.reasoning for message in spoken if message.reasoning),
            [request for message in spoken for request in message.requests],
        )

    def system(self, value: Json) -> list[Message]:
        """System instructions: text, a list of parts, or whole messages."""
        if not value:
            return []
        return self.once(("system", as_text(value)), lambda: self._system(value))

    def _system(self, value: Json) -> list[Message]:
        parsed = parse(value) if isinstance(value, str) else value
        if isinstance(parsed, dict) or any("role" in as_dict(item) for item in as_list(parsed)):
            text = "\n".join(message.text for message in self.messages(parsed, "system"))
            return [self.text("system", text or as_text(value))]
        return self.messages({"content": parsed if isinstance(parsed, list) else value}, "system")

    def text(self, role: Role, text: str) -> Message:
        return self.intern(Message(role, text))

    def assistant(self, text: str, reasoning: str, requests: list[ToolRequest]) -> Message:
        if len(requests) == 1 and requests[0].name in REPLY_TOOLS:
            if requests[0].call_id:
                self._reply_calls.add(requests[0].call_id)
            arguments = requests[0].arguments
            answer = first(as_dict(arguments), "answer", "response") if len(as_dict(arguments)) == 1 else None
            return self.intern(Message("assistant", as_text(answer or arguments), reasoning or text))
        return self.intern(Message("assistant", text, reasoning, tuple(requests)))

    def intern(self, message: Message) -> Message:
        """Reasoning is left out of the comparison, as the history often drops it."""
        requests = [(r.call_id, r.name, encode(r.arguments, sort_keys=True)) for r in message.requests]
        content = message.text if message.text or requests else (message.reasoning,)
        return self._messages.setdefault((message.role, content, message.call_id, *requests), message)
