"""Codex CLI's rollouts: the items of the conversation, with events that repeat them and count their tokens."""

import re
from collections.abc import Callable, Iterator

from ..conventions import agentsight
from ..spans import Span
from ..values import Json, as_dict, as_int, as_list, as_text, first, text_of
from .codex_family import Family
from .codex_results import read_result
from .format import Format, Origin
from .iso_time import read_iso_time
from .session import Attributes, Session, digest, prompt_mark

type Payload = dict[str, Json]

_LINES = ("session_meta", "turn_context", "response_item", "event_msg", "compacted")
_HARNESS_TEXT = re.compile(r"\s*(?:# AGENTS\.md instructions|<(?:[a-z]+[_ ][a-z_ ]+|skill|INSTRUCTIONS)>)")
_USAGE = {
    "input_tokens": "gen_ai.usage.input_tokens",
    "output_tokens": "gen_ai.usage.output_tokens",
    "cached_input_tokens": "gen_ai.usage.cache_read.input_tokens",
    "cache_write_input_tokens": "gen_ai.usage.cache_creation.input_tokens",
    "reasoning_output_tokens": "gen_ai.usage.reasoning.output_tokens",
    "total_tokens": "gen_ai.usage.total_tokens",
}


def _recognises(line: Payload) -> bool:
    return (line.get("type") in _LINES and isinstance(line.get("payload"), dict)) or _opens_bare_items(line)


def _opens_bare_items(line: Payload) -> bool:
    """The first versions wrote a heading, and then items with no envelope."""
    return {"id", "timestamp", "instructions"} <= line.keys() <= {"id", "timestamp", "instructions", "git"}


class _Rollout:
    def __init__(self, origin: Origin, meta: Payload, time_ns: int | None) -> None:
        thread_id = text_of(meta, "id") or digest(origin.path.name.partition(".")[0]) * 2
        self.family = family = Family(origin, meta, time_ns)
        name = (text_of(meta, "agent_nickname", "agent_role") or "subagent") if family.is_subagent else "Codex"
        resource: Attributes = {"service.name": "codex", "service.version": meta.get("cli_version")}
        self.session = session = Session(family.root or thread_id, thread_id, name, resource)
        session.transcript.instructions = as_dict(meta.get("base_instructions")).get("text") or meta.get("instructions")
        if family.root:
            session.about_turns[agentsight.DELEGATE] = [thread_id]
        elif not family.is_subagent:
            session.about_turns["gen_ai.conversation.id"] = family.forked_from or thread_id
        if family.lacks_history:
            session.about_next_call[agentsight.PARTIAL] = True
        self._settings: Attributes = {"gen_ai.provider.name": meta.get("model_provider") or "openai"}
        self._writing = False  # more items of the latest model call may follow
        self._counted = True
        self._total: Payload | None = None
        self._copies: dict[str, Json] = {}  # of tools' outputs, by call id

    def turn_context(self, payload: Payload) -> None:
        self._settings["gen_ai.request.model"] = payload.get("model")
        self._settings["gen_ai.request.reasoning.level"] = payload.get("effort")
        for key in ("cwd", "approval_policy", "sandbox_policy"):
            if key in payload:
                self.session.about_turns[agentsight.CONFIG_PREFIX + key] = payload[key]

    def message(self, item: Payload) -> None:
        session, role = self.session, item.get("role")
        if role == "assistant":
            self._write()
            for part in _parts(item):
                session.write(part)
            session.at_rest = item.get("phase") != "commentary"
            return
        self._writing = False
        spoken = [part for part in _parts(item) if role == "user" and not _is_harness_text(part)]
        if aside := [part for part in _parts(item) if part not in spoken]:
            session.note(aside)
        if spoken:
            if self.family.root and session.call is None:
                marks = as_list(session.about_turns[agentsight.DELEGATE])
                session.about_turns[agentsight.DELEGATE] = [*marks, prompt_mark(as_dict(spoken[-1]).get("text"))]
            session.user(spoken)

    def reasoning(self, item: Payload) -> None:
        if self.session.at_rest:
            self._writing = False
        self._write()
        self.session.write({"type": "reasoning", "summary": item.get("content") or item.get("summary")})

    def request(self, item: Payload) -> None:
        self._write()
        name = text_of(as_dict(item.get("function")) or item, "name") or as_text(item["type"]).removesuffix("_call")
        self.session.request(name, as_text(item.get("call_id")), first(item, "arguments", "input", "action"))

    def hosted(self, item: Payload) -> None:
        self._write()
        self.session.hosted_tool(as_text(item["type"]).removesuffix("_call"), first(item, "action", "revised_prompt"))

    def result(self, item: Payload) -> None:
        self._writing = False
        call_id, output = as_text(item.get("call_id")), first(item, "output", "result", "tools") or ""
        self.session.result(call_id, output, *read_result(output, self._copies.pop(call_id, None)))

    def copy_of_output(self, event: Payload) -> None:
        item = as_dict(event.get("item")) or event
        result = item.get("result")
        if copy := item.get("aggregated_output") or as_dict(result).get("Ok", result):
            self._copies[as_text(first(item, "call_id", "id"))] = copy

    def token_count(self, event: Payload, *, replayed: bool = False) -> None:
        """The event repeats, and a fork inherits its parent's total, so only growth counts."""
        info = as_dict(event.get("info"))
        total, before = as_dict(info.get("total_token_usage")), self._total
        if not total or total == before:
            return
        self._total = total
        if replayed or self.family.is_parents_total(total):
            return
        counts = {key: _growth(total, before or {}, key) for key in _USAGE if key in total}
        if before is None or min(counts.values(), default=0) < 0:
            counts = as_dict(info.get("last_token_usage")) or total
        if not any(counts.values()):
            return
        if self._counted:  # a call that left no item
            self._writing, at_rest = False, self.session.at_rest
            self._write()
            self.session.at_rest = at_rest
        self._writing, self._counted = False, True
        usage: Attributes = {name: counts[key] for key, name in _USAGE.items() if key in counts}
        self.session.describe_call(usage | {agentsight.CONTEXT_WINDOW: info.get("model_context_window")})

    def error(self, event: Payload) -> None:
        self._writing = False
        self.session.start_call("", self._settings)
        self.session.fail_call(as_text(event.get("message")))
        self.session.at_rest = event["type"] == "error"

    def end_turn(self, _event: Payload) -> None:
        self._writing, self.session.at_rest = False, True

    def compacted(self, payload: Payload) -> None:
        session, summary = self.session, as_text(payload.get("message"))
        written = as_text(as_dict(session.parts[-1]).get("text")) if session.parts else ""
        if written and summary.endswith(written):
            session.describe_call({agentsight.INTERNAL: True})
        history = [_as_history(as_dict(item), summary) for item in as_list(payload.get("replacement_history"))]
        if not history or any(as_dict(item).get("type") == "compaction" for item in history):
            session.about_next_call[agentsight.PARTIAL] = True  # what was kept is not logged, or is encrypted
        self._writing = False
        session.compact(history or [{"role": "system", "content": summary}], "a summary replaced the history")

    def _write(self) -> None:
        if not self._writing:
            self._writing, self._counted = True, False
            self.session.start_call("", self._settings)


def _growth(total: Payload, before: Payload, key: str) -> int:
    return (as_int(total[key]) or 0) - (as_int(before.get(key)) or 0)


def _parts(item: Payload) -> list[Json]:
    content = item.get("content")
    return content if isinstance(content, list) else [{"type": "text", "text": content}]


def _is_harness_text(part: Json) -> bool:
    return _HARNESS_TEXT.match(as_text(as_dict(part).get("text"))) is not None


def _as_history(item: Payload, summary: str = "") -> Json:
    """Only what the user wrote keeps the user's role."""
    if item.get("role") != "user":
        return item
    written = any(not _is_harness_text(part) and as_dict(part).get("text") != summary for part in _parts(item))
    return item if written else item | {"role": "system"}


type Handler = Callable[[_Rollout, Payload], None]
_ITEMS: dict[str, Handler] = {
    **dict.fromkeys(("message", "agent_message"), _Rollout.message),
    "reasoning": _Rollout.reasoning,
    **dict.fromkeys(
        ("function_call", "custom_tool_call", "local_shell_call", "tool_search_call", "tool_call"), _Rollout.request
    ),
    **dict.fromkeys(("web_search_call", "image_generation_call"), _Rollout.hosted),
    **dict.fromkeys(
        ("function_call_output", "custom_tool_call_output", "tool_search_output", "tool_result"), _Rollout.result
    ),
}
_EVENTS: dict[str, Handler] = {
    "token_count": _Rollout.token_count,
    **dict.fromkeys(("error", "stream_error"), _Rollout.error),
    **dict.fromkeys(("task_complete", "turn_complete", "turn_aborted"), _Rollout.end_turn),
}
_COPIES = ("exec_command_end", "mcp_tool_call_end", "item_completed")


class _Decoder:
    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._rollout: _Rollout | None = None
        self._lines = 0

    def feed(self, document: Payload) -> Iterator[Span]:
        kind, payload, time = (
            document.get("type"),
            as_dict(document.get("payload")),
            read_iso_time(document.get("timestamp")),
        )
        if "payload" not in document:
            kind, payload = "session_meta" if _opens_bare_items(document) else "response_item", document
        if self._rollout is None:
            self._rollout = _Rollout(self._origin, payload if kind == "session_meta" else {}, time)
        rollout, name = self._rollout, as_text(payload.get("type"))
        ordinal, self._lines = as_int(document.get("ordinal")) or self._lines, self._lines + 1
        if kind == "turn_context":
            rollout.turn_context(payload)
        elif rollout.family.is_replayed(ordinal, time):
            rollout.session.at(time)
            self._inherit(rollout, kind, payload)
        elif kind == "event_msg" and name in _COPIES:
            rollout.copy_of_output(payload)
        elif handler := _handler(kind, name):
            rollout.session.at(time)
            handler(rollout, payload)
        yield from rollout.session.settled()

    def _inherit(self, rollout: _Rollout, kind: Json, payload: Payload) -> None:
        if kind == "response_item":
            rollout.session.inherit(_as_history(payload))
        elif payload.get("type") == "token_count":
            rollout.token_count(payload, replayed=True)

    def flush(self) -> list[Span]:
        return self._rollout.session.flush() if self._rollout else []


def _handler(kind: Json, name: str) -> Handler | None:
    if kind == "compacted":
        return _Rollout.compacted
    return _ITEMS.get(name) if kind == "response_item" else _EVENTS.get(name) if kind == "event_msg" else None


FORMAT = Format("Codex", _recognises, _Decoder)
