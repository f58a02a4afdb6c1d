"""One agent's lines in a Claude Code log, as the events of a session."""

import re

from ..conventions import agentsight
from ..conventions.wrappers import unwrap_result
from ..values import Json, as_dict, as_int, as_list, as_text
from .claude_code_results import raw_output, read_saved, saved_name
from .format import Origin
from .session import Attributes, Session, prompt_mark

type Line = dict[str, Json]

_HARNESS_TEXT = re.compile(
    r"\s*<(?:system-reminder|ide_\w+|local-command-\w+|bash-\w+|user-\w+-(?:hook|input)|task-notification)[ >]"
)
_COMMAND = re.compile(r"\s*<command-(?:name|message)>")
_COMMAND_WORDS = re.compile(r"<command-(?:name|args)>([^<]*)")
_INTERRUPTION = "[Request interrupted by user"


class Agent:
    """The main agent of a session, or one subagent."""

    def __init__(self, origin: Origin, session_id: str, session: Session, marks: list[Json] | None) -> None:
        self.session = session
        self._origin, self._session_id, self._marks = origin, session_id, marks
        self._message_id: Json = None
        self._command: str | None = None  # a slash command, until the next line shows whether it was for the model

    @property
    def call_id(self) -> str:
        return self.session.call.span_id if self.session.call else ""

    def user(self, line: Line, key: str, follows: str | None) -> None:
        content = as_dict(line.get("message")).get("content")
        blocks = [as_dict(block) for block in content] if isinstance(content, list) else [_text_block(content)]
        results = [block for block in blocks if block.get("type") == "tool_result"]
        others = [block for block in blocks if block.get("type") != "tool_result"]
        by_harness = line.get("isMeta") or line.get("isCompactSummary") or line.get("promptSource") == "system"
        if by_harness:
            self._send_command(key)
        spoken = [block for block in others if not self._hear_aside(block, key, bool(by_harness))]
        try:
            for block in results:
                self._result(block, line.get("toolUseResult") if len(results) == 1 else None)
        finally:
            if spoken:
                self.speak(spoken, key, follows)

    def speak(self, blocks: list[Line], key: str, follows: str | None) -> None:
        session = self.session
        self._command = self._message_id = None
        if self._marks is not None and session.call is None:
            self._marks.append(prompt_mark(blocks[-1].get("text")))
            session.about_turns[agentsight.DELEGATE] = list(self._marks)
        session.user([*blocks], key)
        if follows not in (None, self.call_id, session.about_next_call.get(agentsight.RESUMES)):
            session.transcript.heard[:-1] = []
            session.about_next_call[agentsight.RESUMES] = follows
            session.harness_acted("retry", "the user went back to an earlier message", key)

    def _hear_aside(self, block: Line, key: str, by_harness: bool) -> bool:
        """Much that has the user's role was written by the harness."""
        text = as_text(block.get("text"))
        if _COMMAND.match(text):
            self._command = " ".join(_COMMAND_WORDS.findall(text)).strip()
        elif text.startswith(_INTERRUPTION):
            self.session.at_rest = True
        elif by_harness or _HARNESS_TEXT.match(text):
            self._command = None
        else:
            return False
        self.session.note([block], key)
        return True

    def _send_command(self, key: str) -> None:
        if self._command:
            self.speak([_text_block(self._command)], key, None)

    def _result(self, block: Line, recorded: Json) -> None:
        content = block.get("content") or ""
        injected = content if isinstance(content, str) else unwrap_result(content)[0]
        raw = raw_output(recorded, injected)
        attributes: Attributes = {}
        if isinstance(recorded, dict):
            if raw is injected:
                attributes["claude_code.tool_use_result"] = recorded
            if "agentId" in recorded:
                attributes[agentsight.DELEGATES] = [recorded["agentId"]]
        try:
            if name := saved_name(recorded, injected):
                attributes[agentsight.CUT] = True
                raw = raw if len(as_text(raw)) > len(injected) else None
                raw = read_saved(self._origin, self._session_id, name)
        finally:
            if raw is not None:
                attributes["gen_ai.tool.call.result"] = raw
            error = injected if block.get("is_error") else None
            self.session.result(as_text(block.get("tool_use_id")), content, attributes, error)

    def assistant(self, line: Line, key: str) -> None:
        """Each block of a reply has a line, which repeats the reply's id and its usage."""
        session, message = self.session, as_dict(line.get("message"))
        content = message.get("content")
        blocks = [as_dict(block) for block in content] if isinstance(content, list) else [_text_block(content)]
        if line.get("isApiErrorMessage"):
            self.fail(" ".join(as_text(block.get("text")) for block in blocks), key)
        if line.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            session.at_rest = True
            return
        self._send_command(key)
        if message.get("id") is None or message["id"] != self._message_id:
            self._message_id = message.get("id")
            session.start_call(key, _identity(message))
        for block in blocks:
            if block.get("type") == "tool_use":
                self._request(block)
            elif block.get("type") != "text" or as_text(block.get("text")).strip():
                session.write({name: value for name, value in block.items() if name != "signature"})
        session.describe_call(_outcome(message, session.call.attributes if session.call else {}))
        asks = any(as_dict(part).get("type") == "tool_call" for part in session.parts)
        wrote = any(as_text(block.get("text")).strip() for block in blocks)
        session.at_rest = wrote and not asks and message.get("stop_reason") not in ("tool_use", "pause_turn")

    def _request(self, block: Line) -> None:
        call_id, arguments = as_text(block.get("id")), block.get("input")
        task = as_dict(arguments).get("prompt")
        marks: Attributes = {agentsight.DELEGATES: [call_id, prompt_mark(task)]} if task else {}
        self.session.request(as_text(block.get("name")), call_id, arguments, marks)

    def fail(self, cause: str, key: str) -> None:
        self._message_id = None
        self.session.start_call(key, {"gen_ai.provider.name": "anthropic"})
        self.session.fail_call(cause)

    def system(self, line: Line, key: str) -> None:
        kind = line.get("subtype")
        if kind == "compact_boundary":
            details = as_dict(line.get("compactMetadata"))
            size = as_int(details.get("preTokens"))
            history = f"{size:,} tokens of history" if size else "the history"
            self.session.compact([], f"a summary replaced {history}", key)
            # Some versions keep the last few messages as well.
            self.session.about_next_call = {agentsight.PARTIAL: True} if "preservedSegment" in details else {}
        elif kind == "microcompact_boundary":
            self.session.harness_acted("compaction", "old tool results were cleared; the log does not say which", key)
        elif kind == "api_error":
            self.fail(as_text(line.get("error")), key)
        elif kind == "turn_duration":
            self.session.at_rest = True

    def attachment(self, line: Line, key: str) -> None:
        attachment = as_dict(line.get("attachment"))
        if attachment.get("type") == "prompt_snapshot":
            transcript = self.session.transcript
            transcript.instructions = transcript.instructions or attachment.get("systemPrompt")
        elif attachment.get("type") == "queued_command" and attachment.get("commandMode", "prompt") == "prompt":
            self.user({"message": {"content": attachment.get("prompt")}}, key, None)
        elif attachment.keys() - {"type"}:
            rendered = [as_dict(part).get("content") for part in as_list(line.get("rendered"))]
            self.session.note([as_text(part) for part in rendered or [attachment]], key)

    def inherit(self, line: Line) -> None:
        """A fork opens with copies of its parent's lines, which are history and not its own work."""
        if message := as_dict(line.get("message")):
            role = "system" if line.get("isMeta") or line.get("isCompactSummary") else message.get("role")
            self.session.inherit({"role": role, "content": message.get("content")})


def _text_block(text: Json) -> Line:
    return {"type": "text", "text": text}


def _identity(message: Line) -> Attributes:
    return {
        "gen_ai.provider.name": "anthropic",
        "gen_ai.request.model": message.get("model"),
        "gen_ai.response.id": message.get("id"),
    }


def _outcome(message: Line, so_far: Attributes) -> Attributes:
    outcome: Attributes = {"gen_ai.response.finish_reasons": [reason]} if (reason := message.get("stop_reason")) else {}
    if usage := as_dict(message.get("usage")):
        fresh, read, stored, written = (
            as_int(usage.get(f"{name}_tokens")) or 0
            for name in ("input", "cache_read_input", "cache_creation_input", "output")
        )
        for name, count in (
            ("input_tokens", fresh + read + stored),
            ("cache_read.input_tokens", read),
            ("cache_creation.input_tokens", stored),
            ("output_tokens", written),
        ):
            outcome[f"gen_ai.usage.{name}"] = max(count, as_int(so_far.get(f"gen_ai.usage.{name}")) or 0)
    return outcome
