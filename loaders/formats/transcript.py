"""Spans for a log that records each message once, and not each request: a session file or a message list."""

from ..conventions import agentsight
from ..spans import Span
from ..steps import HarnessAction
from ..values import Json


class Transcript:
    """One agent's side of a conversation. Messages are in any vendor's shape."""

    def __init__(
        self,
        trace_id: str,
        root_id: str,
        agent: str,
        *,
        parent_id: str | None = None,
        resource: dict[str, Json] | None = None,
    ) -> None:
        self.trace_id, self.root_id, self.agent, self.parent_id = trace_id, root_id, agent, parent_id
        self.resource = resource or {}
        self.instructions: Json = None  # the system prompt, which opens the history and outlives a compaction
        self.heard: list[Json] = []  # since the last model call
        self._continues = False
        self._compacted = False

    def hear(self, message: Json) -> None:
        """A message that the next model call will have."""
        self.heard.append(message)

    def compact(self, history: list[Json]) -> None:
        """The next model call has these in place of all that went before."""
        self.heard, self._continues, self._compacted = history, False, True

    def model(self, span_id: str, output: Json, start_ns: int, end_ns: int | None, attributes: dict[str, Json]) -> Span:
        if self.instructions and not self._continues:
            self.heard.insert(0, {"role": "system", "content": self.instructions})
        said: dict[str, Json] = {
            "gen_ai.operation.name": "chat",
            "gen_ai.input.messages": self.heard,
            "gen_ai.output.messages": None if output is None else [output],
            agentsight.CONTINUES: self._continues,
        }
        if self._compacted:
            said["gen_ai.conversation.compacted"] = True
        self.heard, self._continues, self._compacted = [], True, False
        name = f"chat {attributes.get('gen_ai.request.model') or ''}".strip()
        return self._span(span_id, name, start_ns, end_ns, said | attributes)

    def tool(self, span_id: str, name: str, start_ns: int, end_ns: int | None, attributes: dict[str, Json]) -> Span:
        said: dict[str, Json] = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
        return self._span(span_id, f"execute_tool {name}", start_ns, end_ns, said | attributes)

    def harness(self, span_id: str, action: HarnessAction, detail: str, start_ns: int, end_ns: int) -> Span:
        return self._span(span_id, action, start_ns, end_ns, {agentsight.ACTION: action, agentsight.DETAIL: detail})

    def root(self, start_ns: int, end_ns: int | None, attributes: dict[str, Json]) -> Span:
        said: dict[str, Json] = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": self.agent}
        if self.heard:
            said[agentsight.UNANSWERED] = list(self.heard)
        name = f"invoke_agent {self.agent}".strip()
        return Span(
            self.trace_id,
            self.root_id,
            self.parent_id,
            name,
            start_ns,
            end_ns,
            said | attributes,
            resource=self.resource,
        )

    def _span(self, span_id: str, name: str, start_ns: int, end_ns: int | None, attributes: dict[str, Json]) -> Span:
        return Span(self.trace_id, span_id, self.root_id, name, start_ns, end_ns, attributes, resource=self.resource)
