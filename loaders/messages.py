"""What a model is given and gives back, in one shape for every vendor."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal, overload

from msgspec import Struct

from .values import Json

type Role = Literal["system", "user", "assistant", "tool"]


class ToolRequest(Struct, frozen=True):
    name: str
    arguments: Json
    call_id: str | None = None


class Message(Struct, frozen=True, eq=False):
    """Each tool result is a message of its own, with the role `tool`, wherever the vendor put it.

    Within a run, equal messages are one object, so they compare and hash by identity.
    """

    role: Role
    text: str = ""
    reasoning: str = ""
    requests: tuple[ToolRequest, ...] = ()
    call_id: str | None = None
    tool_name: str | None = None
    failed: bool = False


class ToolDefinition(Struct, frozen=True):
    name: str
    description: str = ""
    parameters: Json = None
    output_schema: Json = None


class History(Sequence[Message]):
    """The start of a list that only grows, so that a long session's requests share their messages."""

    def __init__(self, messages: list[Message]) -> None:
        self._messages = messages
        self._length = len(messages)

    def continues(self, earlier: Sequence[Message]) -> bool:
        return isinstance(earlier, History) and earlier._messages is self._messages and len(earlier) <= len(self)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Message]:
        return islice(self._messages, self._length)

    @overload
    def __getitem__(self, index: int) -> Message: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Message]: ...
    def __getitem__(self, index: int | slice) -> Message | Sequence[Message]:
        if isinstance(index, slice):
            return [self._messages[position] for position in range(self._length)[index]]
        return self._messages[range(self._length)[index]]
