"""A decorated function, and Python values as JSON."""

import inspect
import json
import re
from annotationlib import Format
from collections.abc import Callable, Collection, Mapping
from types import FunctionType
from typing import Any

import msgspec

from ..loaders.values import Json, decode

# What a framework passes in itself. It holds the application's clients and keys, and the model never chose it.
_CONTEXT_TYPE = re.compile(
    r"\b(?:RunContext(?:Wrapper)?|ToolContext|Context|(?:Tool)?Runtime|RunnableConfig|Injected\w+)\b"
)
_CONTEXT_NAMES = ("self", "cls", "ctx")


class Tool:
    def __init__(self, function: Callable[..., Any], name: str | None, ignore: Collection[str]) -> None:
        body = inspect.unwrap(getattr(function, "__func__", function))
        if not isinstance(body, FunctionType):
            raise TypeError(f"@tool takes a function, not a {type(function).__name__}; put it right above the def")
        self.body, self.name = body, name or function.__name__
        self.signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
        self._parameters = {
            key: parameter
            for key, parameter in self.signature.parameters.items()
            if key not in (*ignore, *_CONTEXT_NAMES) and not _CONTEXT_TYPE.search(str(parameter.annotation))
        }

    def arguments(self, args: tuple[object, ...], kwargs: Mapping[str, object]) -> dict[str, object]:
        """Those that were passed, by name."""
        named: dict[str, object] = {}
        for key, value in self.signature.bind_partial(*args, **kwargs).arguments.items():
            if parameter := self._parameters.get(key):
                named.update(value if parameter.kind is parameter.VAR_KEYWORD else {key: value})
        return named

    def defaults(self) -> dict[str, Json]:
        given = {key: each.default for key, each in self._parameters.items() if each.default is not each.empty}
        return {key: decode(json_text(value)) for key, value in given.items()}


def json_text(value: object) -> str:
    try:
        return _ENCODER.encode(value).decode()
    except TypeError, UnicodeError:  # a key that is no string, or half an emoji
        return json.dumps(value, default=_plain, skipkeys=True)


def _plain(value: Any) -> object:
    return value.model_dump(mode="json", by_alias=True) if hasattr(value, "model_dump") else str(value)


_ENCODER = msgspec.json.Encoder(enc_hook=_plain)
