"""An envelope: all that decided a run's behaviour, and what the run then did. This is also its saved form.

People commit these files, so a field may be added with a default, but never renamed or removed.
"""

import re
from json import detect_encoding
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from .messages import ToolDefinition
from .problems import InputError, file_errors
from .steps import Delivery
from .values import Json, as_dict, as_int, decode

FORMAT = "agentsight-envelope"
VERSION = 1

_END_BYTES = 1024
_DECLARATION = re.compile(rf'"format"\s*:\s*"{FORMAT}"')


class Setup(Struct, frozen=True, kw_only=True):
    """What one agent's model calls were given, until that changed. None is "not recorded"."""

    agent: str = ""
    model: str | None = None
    snapshot: str | None = None
    sampling: dict[str, Json] | None = None
    system_prompt: str | None = None
    tools: tuple[ToolDefinition, ...] | None = None  # by name
    is_whole: bool = True  # False if the recorder dropped or cut some of it
    span_id: str = ""  # of the first call
    calls: int = 1


class Passage(Struct, frozen=True, kw_only=True):
    """A retrieved document."""

    id: str | None = None
    score: float | None = None
    hash: str | None = None  # of the text as it is saved, since a masked value could be guessed from its hash
    text: str | None = None


class BaseEntry(Struct, frozen=True, kw_only=True, tag_field="kind"):
    index: int  # the step's place in the run
    round: int  # calls that were asked for together share one, and their order means nothing
    span_id: str
    agent: str = ""
    thread: int = 0


class Input(BaseEntry, frozen=True, kw_only=True, tag="user"):
    text: str


class Reply(BaseEntry, frozen=True, kw_only=True, tag="reply"):
    to: Literal["user", "agent"] = "user"
    text: str


class Call(BaseEntry, frozen=True, kw_only=True, tag="tool"):
    name: str
    arguments: Json = None
    has_result: bool = True  # tells a result of null from one that was not recorded
    result: Json = None
    error: str | None = None
    delivery: Delivery = "unknown"
    injected: str | None = None  # kept only where the model was given something other than the result


class Search(BaseEntry, frozen=True, kw_only=True, tag="retrieval"):
    name: str
    query: str | None = None
    documents: tuple[Passage, ...] = ()
    error: str | None = None


class Action(BaseEntry, frozen=True, kw_only=True, tag="harness"):
    name: str
    detail: str = ""


type Entry = Input | Reply | Call | Search | Action


class Envelope(Struct, frozen=True, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    run_id: str
    name: str = ""
    recorders: tuple[str, ...] = ()  # the instrumentation; what one never records, another may
    is_redacted: bool = False
    unrecorded: tuple[str, ...] = ()  # areas of a diff that the recording cannot speak for
    setups: tuple[Setup, ...] = ()
    harness: dict[str, Json] = {}
    steps: tuple[Entry, ...] = ()


def envelope_text(envelope: Envelope) -> str:
    """The same bytes for the same run, a value to a line, so that version control shows what changed."""
    return msgspec.json.format(msgspec.json.encode(envelope), indent=2).decode() + "\n"


def read_envelope(path: Path) -> Envelope | None:
    """None if the path is anything but a saved envelope."""
    if not path.is_file():
        return None
    # Only the ends are looked at, since a trace may be gigabytes long. Another program may have moved the keys.
    with file_errors(path), path.open("rb") as file:
        start = file.read(_END_BYTES)
        file.seek(max(path.stat().st_size - _END_BYTES, 0))
        ends = start + file.read(_END_BYTES)
        encoding = detect_encoding(start)
        if not _DECLARATION.search(ends.decode(encoding, "replace")):
            return None
        data = path.read_bytes()
    try:
        document = as_dict(decode(data.decode(encoding)))
        if (as_int(document.get("version")) or 0) > VERSION:
            raise InputError(f"{path}: a later release saved this envelope; upgrade agentsight-tui to read it")
        return msgspec.convert(document, Envelope, strict=False)
    except ValueError as error:
        raise InputError(f"{path}: the envelope is damaged ({error}); export it again") from None
