"""Lists that are flattened into keys such as `prefix.3.message.role`, which the SDK's attribute limit can cut short."""

from collections.abc import Callable
from functools import lru_cache

from ..messages import Message
from ..spans import Span
from ..values import Json
from .chat import ChatReader, Request

Item = dict[str, Json]


def indexed(attributes: dict[str, Json], prefix: str) -> list[Item]:
    """The items under the prefix in the order of their numbers, each with the rest of its keys."""
    items: dict[int, Item] = {}
    for key, value in attributes.items():
        if key.startswith(prefix) and (place := _place(key, len(prefix))):
            items.setdefault(place[0], {})[place[1]] = value
    return [items[index] for index in sorted(items)]


@lru_cache(maxsize=16_384)
def _place(key: str, start: int) -> tuple[int, str] | None:
    index, _, rest = key[start:].partition(".")
    return (int(index), rest) if index.isdecimal() and len(index) < 10 else None


def indexed_messages(items: list[Item], chat: ChatReader, rebuild: Callable[[Item], Json]) -> list[Message]:
    messages: list[Message] = []
    for item in items:
        try:
            messages += chat.once(tuple(item.items()), lambda item=item: chat.messages(rebuild(item)))
        except TypeError:  # a structured value cannot be a key
            messages += chat.messages(rebuild(item))
    return messages


def whole_items(span: Span, items: list[Item]) -> list[Item]:
    """When attributes were dropped, the message at the edge of the loss can be half there."""
    return items[:-1] if span.dropped_attributes else items


def indexed_request(span: Span, messages: list[Message]) -> Request | None:
    return Request(messages, whole=not span.dropped_attributes) if messages else None
