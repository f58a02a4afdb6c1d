"""Lists that are flattened into keys such as `prefix.3.message.role`, which the SDK's attribute limit can cut short."""

from collections.abc import Callable
from functools import lru_cache

from ..messages import Message
from ..spans import Span
from ..values import Json
from .chat import ChatReader, Request

Item = dict[str, Json]

MOST_KEYS_CACHED = 200  # which is above the SDK's usual limit, and keeps the caches small


def indexed(attributes: dict[str, Json], prefix: str) -> list[Item]:
    """The items under the prefix in the order of their numbers, each with the rest of its keys."""
    keys = tuple(attributes)
    layout = _cached_layout(keys, prefix) if len(keys) < MOST_KEYS_CACHED else _layout(keys, prefix)
    return [{rest: attributes[key] for rest, key in item} for item in layout]


def _layout(keys: tuple[str, ...], prefix: str) -> list[list[tuple[str, str]]]:
    items: dict[int, list[tuple[str, str]]] = {}
    for key in keys:
        if key.startswith(prefix):
            index, _, rest = key[len(prefix) :].partition(".")
            if index.isdecimal() and len(index) < 10:
                items.setdefault(int(index), []).append((rest, key))
    return [items[index] for index in sorted(items)]


_cached_layout = lru_cache(maxsize=1024)(_layout)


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
