"""A playbook: one run, saved so that it can be played again, with what is expected of it.

People commit and edit these files, so a field may be added with a default, but never renamed or removed.
"""

import re
from collections import deque
from json import JSONDecodeError, detect_encoding, loads
from pathlib import Path

import msgspec
from msgspec import Struct

from .envelopes import Envelope, Setup
from .messages import Role
from .problems import InputError, file_errors
from .steps import Finish
from .values import TOO_DEEP, Json, as_dict, as_int, as_text

FORMAT = "agentsight-playbook"
VERSION = 1
SUFFIX = ".playbook.json"

# On a captured tool's span.
RETURNED_TEXT = "agentsight.tool.returned_text"  # it returned a string, though that may look like data
RESULT_LENGTH = "agentsight.tool.result_length"  # in characters, before any redaction

_DECLARATION = re.compile(rf'"format"\s*:\s*"{FORMAT}"')
_START_BYTES = 16 * 2**20  # a tool that sorts the keys puts the envelope first


class _Part(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A misspelt key is an error, or an expectation could be lost unnoticed."""


class Call(_Part, frozen=True, kw_only=True):
    id: str = ""
    name: str
    arguments: Json = None


class Said(_Part, frozen=True, kw_only=True):
    role: Role
    text: str = ""
    calls: tuple[Call, ...] = ()
    call_id: str = ""


class Amendment(_Part, frozen=True, kw_only=True):
    """How a recorded request departs from the dialogue so far, as when the harness dropped messages."""

    keeps: int  # so many messages from the start
    adds: tuple[Said, ...] = ()


class Reply(_Part, frozen=True, kw_only=True):
    step: int = 0  # its number in the recorded run
    agent: str = ""
    text: str = ""
    calls: tuple[Call, ...] = ()
    finish: Finish = "stop"
    error: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    context: Amendment | None = None

    @property
    def said(self) -> Said:
        return Said(role="assistant", text=self.text, calls=self.calls)


class Result(_Part, frozen=True, kw_only=True):
    step: int = 0
    call_id: str = ""
    name: str
    arguments: Json = None
    result: Json = None
    is_text: bool = False  # the tool returned a string, so it is not parsed
    is_recorded: bool = True
    error: str | None = None
    injected: str | None = None  # what the model was given, if not the result as it stands here
    shortened_by: int = 0  # characters that redaction took from a result which the harness cut

    @property
    def text(self) -> str:
        if self.error is not None:
            return f"Error: {self.error}"
        return "null" if self.result is None else as_text(self.result)


class Expectation(_Part, frozen=True, kw_only=True, omit_defaults=False):
    tools: tuple[str, ...] | None = None  # None allows any
    entities: tuple[str, ...] = ()  # that the answer states
    no_findings: tuple[str, ...] = ()


class Expectations(_Part, frozen=True, kw_only=True, omit_defaults=False):
    """A recorded reply stays as wrong as it was, so the model can be judged only when it answers anew."""

    mock: Expectation = Expectation()
    live: Expectation = Expectation()


class Playbook(_Part, frozen=True, kw_only=True):
    format: str
    version: int
    input: tuple[str, ...]  # what the user said, turn by turn
    expect: Expectations
    history: tuple[Said, ...] = ()  # before the first input
    replies: tuple[Reply, ...]
    results: tuple[Result, ...] = ()
    envelope: Envelope

    def setup(self, agent: str) -> Setup:
        setups = self.envelope.setups or (Setup(),)
        return next((setup for setup in setups if setup.agent == agent), setups[0])


class Dialogue:
    """What the model has in front of it as a playbook goes on. Each message is stored once, so an edit takes effect."""

    def __init__(self, playbook: Playbook) -> None:
        prompt = playbook.setup(playbook.replies[0].agent if playbook.replies else "").system_prompt
        self.messages = [*([Said(role="system", text=prompt)] if prompt else []), *playbook.history]
        self._inputs = deque(playbook.input)
        self._results: dict[str, deque[Result]] = {}
        for result in playbook.results:
            self._results.setdefault(result.call_id, deque()).append(result)
        self.next_turn()

    def next_turn(self) -> bool:
        """Adds the user's next message, if there is one."""
        if not self._inputs:
            return False
        self.messages.append(Said(role="user", text=self._inputs.popleft()))
        return True

    def before(self, reply: Reply) -> list[Said]:
        """The recorded request that had this reply."""
        if reply.context:
            self.messages[reply.context.keeps :] = reply.context.adds
        return self.messages

    def after(self, reply: Reply) -> list[Result]:
        """Goes on as the recording did, and gives the results of the reply's calls."""
        if reply.error is not None:
            return []
        self.messages.append(reply.said)
        results = [self._results[call.id].popleft() for call in reply.calls if self._results.get(call.id)]
        for result in results:
            text = result.text if result.injected is None else result.injected
            self.messages.append(Said(role="tool", text=text, call_id=result.call_id))
        if not reply.calls:
            self.next_turn()
        return results


def playbook_text(playbook: Playbook) -> str:
    document = msgspec.to_builtins(playbook)
    del document["envelope"]["format"]  # or the whole file could be taken for an envelope
    return msgspec.json.format(msgspec.json.encode(document), indent=2).decode() + "\n"


def playbooks_in(path: Path) -> list[Path]:
    """The playbooks under a folder, or the file itself if it is one."""
    return [file for file in (sorted(path.rglob("*.json")) if path.is_dir() else [path]) if _is_playbook(file)]


def _is_playbook(path: Path) -> bool:
    if path.name.lower().endswith(SUFFIX):
        return True
    if not path.is_file():
        return False
    with file_errors(path), path.open("rb") as file:
        start = file.read(_START_BYTES)
    return _DECLARATION.search(start.decode(detect_encoding(start), "replace")) is not None


def read_playbook(path: Path) -> Playbook:
    with file_errors(path):
        data = path.read_bytes()
    try:
        document = as_dict(loads(data))
        if document.get("format") != FORMAT:
            raise InputError(
                f"{path}: not a playbook, as `format` is not {FORMAT!r}; export --format playbook makes one"
            )
        if (as_int(document.get("version")) or 0) > VERSION:
            raise InputError(f"{path}: a later release saved this playbook; upgrade agentsight-tui to read it")
        return msgspec.convert(document, Playbook, strict=False)
    except JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: JSON must be Unicode; save it again as UTF-8") from None
    except RecursionError:
        raise InputError(f"{path}: {TOO_DEEP}") from None
    except msgspec.ValidationError as error:
        cause = str(error).replace("Object contains unknown field", "there is no key").replace("`$.", "`")
        raise InputError(f"{path}: {cause.replace('Object missing required field', 'it needs the key')}") from None
