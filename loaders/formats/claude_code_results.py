"""What a Claude Code tool returned, from the `toolUseResult` that is logged beside what the model was given."""

import re
from pathlib import PureWindowsPath

from ..values import Json, as_dict, as_list, as_text
from .format import Origin
from .side_files import read_side_file

_SAVED = re.compile(r"\s*<persisted-output>\s*[^\n]*?saved to: ([^\n]+)")
_CUT_BEFORE_LOGGING = re.compile(r"\n\.\.\. \[\d+ (?:characters|lines) truncated\] \.\.\.")


def raw_output(recorded: Json, injected: str) -> Json:
    """The tool's output alone, or None if the log has no whole copy of it."""
    if isinstance(recorded, dict):
        output = _output_in(recorded, injected)
    elif isinstance(recorded, str) and not injected.startswith("Error: "):
        output = recorded.removeprefix("Error: ")
    else:
        output = recorded
    is_file = isinstance(recorded, dict) and "file" in recorded
    return None if isinstance(output, str) and not is_file and _CUT_BEFORE_LOGGING.search(output) else output


def _output_in(recorded: dict[str, Json], injected: str) -> Json:
    if "stdout" in recorded:
        streams = "\n".join(filter(None, (as_text(recorded["stdout"]), as_text(recorded.get("stderr")))))
        return None if recorded.get("isImage") else streams or injected
    if "file" in recorded:
        return as_dict(recorded["file"]).get("content")
    if "filenames" in recorded:
        return recorded.get("content") or "\n".join(map(as_text, as_list(recorded["filenames"]))) or injected
    if "agentId" in recorded and "content" in recorded:
        return recorded["content"]
    if "url" in recorded and "result" in recorded:
        return recorded["result"]
    # The rest, such as an edit, answer with a confirmation. What is logged beside it is for the user's screen.
    return injected


def saved_name(recorded: Json, injected: str) -> str | None:
    """The name of the file that a large output went to. The path is the writer's, so only its last part counts."""
    saved = _SAVED.match(injected)
    if saved is None or as_text(raw_output(recorded, "")).lstrip().startswith("<persisted-output>"):
        return None  # the tool's own output can quote the marker
    return PureWindowsPath(saved[1].strip()).name


def read_saved(origin: Origin, session_id: str, name: str) -> str:
    """Raises ValueError if the file is not to be had."""
    session_folder = next((folder for folder in origin.path.parents if folder.name == session_id), None)
    try:
        return read_side_file(origin, (session_folder or origin.path.parent / session_id) / "tool-results" / name)
    except ValueError as error:
        whole = f"{session_id}/tool-results/{name}"
        raise ValueError(f"a tool's whole output was saved to {whole}, which {error}") from None
