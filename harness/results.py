"""Finding a call's recorded result, and giving it back as the tool would have."""

import builtins
import sys
import typing
from annotationlib import Format
from collections.abc import Sequence
from typing import Any

lazy from pydantic import TypeAdapter

from ..analysis.volatile import steady_arguments
from ..analysis.wording import listing, show_call
from ..loaders.payloads import expand, parse
from ..loaders.playbooks import Result
from ..loaders.values import Json, as_dict, as_text
from .masked_values import could_be, fitted, padded
from .switchboard import ReplayError
from .tools import Tool


class RecordedToolError(RuntimeError):
    """Stands for a recorded exception whose class is not loaded, or cannot be made from a message."""


class Results:
    """The same call gets its results in their recorded order. With `repeats`, it then gets the last one again."""

    def __init__(self, results: Sequence[Result], *, repeats: bool = False) -> None:
        self._all, self._unused, self._repeats = results, list(results), repeats

    def take(self, name: str, arguments: Json, defaults: dict[str, Json] | None = None) -> Result:
        for pool in (self._unused, self._all[::-1] if self._repeats else ()):
            named = [result for result in pool if result.name == name]
            for allows_masks in (False, True):
                for result in named:
                    if _is_same_call(result.arguments, arguments, defaults or {}, allows_masks):
                        return _whole(self.use(result))
        recorded = [show_call(name, result.arguments) for result in self._unused if result.name == name]
        left = f"which still has {listing(recorded)}" if recorded else f"which has no further call of {name}"
        raise ReplayError(f"{show_call(name, arguments)} is not in the recording, {left}. The tool was not run.")

    def use(self, result: Result) -> Result:
        if result in self._unused:
            self._unused.remove(result)
        return result


def _whole(result: Result) -> Result:
    if not result.is_recorded:
        call = show_call(result.name, result.arguments)
        raise ReplayError(f"the result of {call} was not recorded whole; put it in `results`, without `is_recorded`")
    return result


def _is_same_call(recorded: Json, actual: Json, defaults: dict[str, Json], allows_masks: bool) -> bool:
    """A framework may record one object's fields, or one value, as all the arguments."""
    given = list(as_dict(actual).values())
    pairs: list[tuple[Json, Json]] = [(recorded, given[0])] if len(given) == 1 else []
    if isinstance(actual, dict) and isinstance(recorded or {}, dict):
        pairs.append((defaults | as_dict(recorded), defaults | actual))
    else:
        pairs += [(recorded, actual), (recorded, given)]
    return any(_fits(steady_arguments(expand(a)), steady_arguments(expand(b)), allows_masks) for a, b in pairs)


def _fits(recorded: Json, actual: Json, allows_masks: bool) -> bool:
    if isinstance(recorded, dict) and isinstance(actual, dict):
        return all(_fits(recorded.get(key), actual.get(key), allows_masks) for key in recorded.keys() | actual.keys())
    if isinstance(recorded, list) and isinstance(actual, list):
        return len(recorded) == len(actual) and all(
            map(_fits, recorded, actual, [allows_masks] * len(actual), strict=True)
        )
    if allows_masks and isinstance(recorded, str) and not isinstance(actual, (dict, list)):
        return recorded == actual or could_be(recorded, as_text(actual))
    return as_text(recorded) == as_text(actual)  # a framework turns "3" into 3


def returned(result: Result, tool: Tool) -> object:
    """A new value of the type that the tool declares. Raises what the tool raised."""
    if result.error is not None:
        raise _exception(result.error)
    text, declared = padded(result.text, result.shortened_by), _return_type(tool)
    if declared is str or result.is_text:
        return text
    data = parse(text)
    if declared is None:
        return data

    try:
        adapter: TypeAdapter[object] = TypeAdapter(declared)
        typed = adapter.validate_python(fitted(data, adapter.json_schema()))
    except Exception:  # the recording may be of just that fault: a result that is not what was declared
        return data
    return data if isinstance(typed, dict) else typed  # a TypedDict would lose the keys that it does not list


def _return_type(tool: Tool) -> Any:
    """A name that only the type checker knows stays a forward reference."""
    return typing.get_type_hints(tool.body, include_extras=True, format=Format.FORWARDREF).get("return")


def _exception(recorded: str) -> Exception:
    """Of the recorded class, since a harness acts on that. A playbook never makes a module load."""
    name, _, message = recorded.partition(": ")
    module, _, last = name.rpartition(".")
    kind = getattr(sys.modules.get(module) if module else builtins, "__dict__", {}).get(last)
    if isinstance(kind, type) and issubclass(kind, Exception):
        try:
            return kind(message.strip("'") if issubclass(kind, KeyError) else message)
        except Exception:
            pass
    return RecordedToolError(recorded)
