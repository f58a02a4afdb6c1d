"""What a Codex tool returned, from what the model was given and from the copy that some versions log as an event."""

import re

from ..conventions import agentsight
from ..conventions.wrappers import unwrap_result
from ..payloads import parse
from ..values import Json, as_dict, as_int, as_text
from .session import Attributes

_HEADER = re.compile(r"(?:(?:Chunk ID|Wall time|Exit code|Process|Original|Total|Command)[^\n]*\n)+Output:\n?")
_EXIT_CODE = re.compile(r"(?:exited with code|Exit code:) (-?\d{1,9})")
_CUT = re.compile(r"…\d+ (?:tokens|chars) truncated…|\[\.\.\. omitted \d+ of \d+ lines \.\.\.\]")


def read_result(output: Json, copy: Json) -> tuple[Attributes, str | None]:
    """The tool span's attributes, and its error."""
    injected = output if isinstance(output, str) else unwrap_result(output)[0]
    body, exit_code = _outside_header(injected)
    kept, said = (None, {}) if copy is None else unwrap_result(copy)
    attributes: Attributes = {}
    if _CUT.search(body) and (kept is None or kept.strip() != body.strip()):
        attributes[agentsight.CUT] = True
        if kept and len(kept) > len(body):  # the copy is capped too, and can be the shorter
            attributes["gen_ai.tool.call.result"] = kept
    elif body is not injected:
        attributes["gen_ai.tool.call.result"] = body
    elif kept and not isinstance(copy, str):
        attributes["gen_ai.tool.call.result"] = kept
    if started := as_dict(parse(body) if len(body) < 500 else None).get("agent_id"):
        attributes[agentsight.DELEGATES] = [started]
    if exit_code and (exit_code != 1 or body.strip()):  # a search that finds nothing exits with 1, in silence
        return attributes, f"Exit code {exit_code}\n{body[:300]}"
    return attributes, body if said.get("status") == "error" else None


def _outside_header(injected: str) -> tuple[str, int | None]:
    if header := _HEADER.match(injected):
        code = _EXIT_CODE.search(header[0])
        return injected[header.end() :], int(code[1]) if code else None
    if injected.startswith('{"output"') and "metadata" in (wrapper := as_dict(parse(injected))):
        return as_text(wrapper.get("output")), as_int(as_dict(wrapper["metadata"]).get("exit_code"))
    return injected, None
