"""Which fields of a result a cut kept from the model."""

import re
from collections.abc import Iterator

from ..loaders.delivery import cut_marker
from ..loaders.payloads import parse_fully, parse_start
from ..loaders.values import Json, as_dict, encode

_OTHER_MARKER = re.compile(r"[\[(]?(?:…|\.{3})[\])]?|<\w+>|【")
_WRAPPER_REACH = 200  # characters that may stand before the data, such as "Observation:"


def lost_fields(raw: str, injected: str) -> list[str]:
    """The outermost paths that are missing, and then those that were shortened. Plain text has no fields."""
    returned = parse_fully(raw)
    if not isinstance(returned, (dict, list)):
        return []
    given, tail = _what_survived(injected, returned)
    if given is None:
        return []
    tail = _squeezed(tail)
    losses = [(path, is_gone) for path, is_gone, value in _losses(returned, given, "") if not _is_in(tail, path, value)]
    return [path for path, _ in sorted(losses, key=lambda loss: (not loss[1], loss[0].count("["))) if path]


def _what_survived(injected: str, returned: Json) -> tuple[Json, str]:
    """The data before the cut, and the text after it, which a cut in the middle leaves."""
    given, tail = parse_fully(injected), ""
    while isinstance(given, dict) and len(given) == 1 and given.keys().isdisjoint(as_dict(returned)):
        given = next(iter(given.values()))
    if isinstance(given, str):
        text = given[max(given.find("{" if isinstance(returned, dict) else "[", 0, _WRAPPER_REACH), 0) :]
        given = parse_start(text)
        is_closed = text.rstrip().endswith(("}", "]"))
        others = [*_OTHER_MARKER.finditer(text)][-1:] if given is None or is_closed else []
        if marker := cut_marker(text) or next(iter(others), None):
            given, tail = parse_start(text[: marker.start()].rstrip(".… \n")), text[marker.end() :]
    return given, tail


def _losses(returned: Json, given: Json, path: str) -> Iterator[tuple[str, bool, Json]]:
    """Each path, whether nothing of it is left, and its value."""
    if isinstance(returned, dict):
        kept = as_dict(given)
        for key, value in returned.items():
            inner = f"{path}.{key}" if path else key
            if key in kept:
                yield from _losses(value, kept[key], inner)
            elif value is not None:
                yield inner, True, value
    elif isinstance(returned, list):
        items = given if isinstance(given, list) else []
        for index, value in enumerate(returned):
            if index >= len(items):
                yield f"{path}[{index}]", True, value
            elif value != items[index]:
                yield from _losses(value, items[index], f"{path}[{index}]")
    elif returned != given:
        yield path, False, returned


def _is_in(tail: str, path: str, value: Json) -> bool:
    if not tail:
        return False
    field = "" if path.endswith("]") else encode(path.rpartition(".")[2]) + ":"
    return _squeezed(field + encode(value)) in tail


def _squeezed(text: str) -> str:
    return text.replace(" ", "").replace("\n", "").replace("'", '"').lower()
