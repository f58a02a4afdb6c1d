"""Lists that are flattened into keys such as `prefix.3.message.role`, which the SDK's attribute limit can cut short."""

from collections.abc import Callable
from functools import lru_cache

from ..messages import Message
from ..spans import Span
from ..values import Json
from .chat import ChatReader, Request

type Item = dict[str, Json]
type _Layout = list[tuple[tuple[str, ...], tuple[str, ...]]]  # for each item, the rests of its keys and the whole keys

MOST_KEYS_CACHED = 200  # which is above the SDK's usual limit, and keeps the caches small


def indexed(attributes: dict[str, Json], prefix: str) -> list[Item]:
    """The items under the prefix in the order of their numbers, each with the rest of its keys."""
    return [dict(zip(rests, map(attributes.get, keys), strict=True)) for rests, keys in _layout_of(attributes, prefix)]


def indexed_messages(
    attributes: dict[str, Json], prefix: str, chat: ChatReader, rebuild: Callable[[Item], Json], *, cut: bool = False
) -> list[Message]:
    """If attributes were dropped the list is `cut`, and the message at the edge of the loss can be half there."""
    messages: list[Message] = []
    for rests, keys in _layout_of(attributes, prefix)[: -1 if cut else None]:
        values = tuple(map(attributes.get, keys))
        try:
            messages += chat.once((rebuild, rests, values), _read_item, rebuild, rests, values, chat)
        except TypeError:  # a structured value cannot be a key
            messages += _read_item(rebuild, rests, values, chat)
    return messages


def _read_item(
    rebuild: Callable[[Item], Json], rests: tuple[str, ...], values: tuple[Json, ...], chat: ChatReader
) -> list[Message]:
    return chat.messages(rebuild(dict(zip(rests, values, strict=True))))


def _layout_of(attributes: dict[str, Json], prefix: str) -> _Layout:
    keys = tuple(attributes)
    return _cached_layout(keys, prefix) if len(keys) < MOST_KEYS_CACHED else _layout(keys, prefix)


def _layout(keys: tuple[str, ...], prefix: str) -> _Layout:
    items: dict[int, dict[str, str]] = {}
    for key in keys:
        if key.startswith(prefix):
            index, _, rest = key[len(prefix) :].partition(".")
            if index.isdecimal() and len(index) < 10:
                items.setdefault(int(index), {})[rest] = key
    return [(tuple(items[index]), tuple(items[index].values())) for index in sorted(items)]


_cached_layout = lru_cache(maxsize=1024)(_layout)


def indexed_request(span: Span, messages: list[Message]) -> Request | None:
    return Request(messages, whole=not span.dropped_attributes) if messages else None
