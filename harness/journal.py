"""What happens in a replay, kept as spans. Taken from the requests themselves, so it needs no instrumentation."""

from secrets import token_hex
from time import time_ns

from ..loaders.assembly import assemble
from ..loaders.conventions.call_details import read_sampling
from ..loaders.playbooks import Reply
from ..loaders.runs import Run
from ..loaders.spans import Span
from ..loaders.values import Json, encode
from .masked_values import unpadded
from .wire import Request, chat_messages

_SCOPE = "agentsight_tui.replay"


class Journal:
    def __init__(self, agent: str) -> None:
        self.root: dict[str, Json] = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": agent}
        self._trace_id, self._root_id, self._start_ns = token_hex(16), token_hex(8), time_ns()
        self._spans: list[Span] = []

    def model(self, request: Request, reply: Reply, start_ns: int, snapshot: str | None = None) -> None:
        attributes: dict[str, Json] = {
            "gen_ai.operation.name": "chat",
            "gen_ai.agent.name": reply.agent or None,
            "gen_ai.request.model": request.model,
            "gen_ai.response.model": snapshot,
            "gen_ai.input.messages": unpadded(encode(request.messages)),
            "gen_ai.tool.definitions": encode(request.tools),
            "gen_ai.usage.input_tokens": reply.input_tokens,
            "gen_ai.usage.output_tokens": reply.output_tokens,
        }
        attributes |= {f"gen_ai.request.{name}": value for name, value in (read_sampling(request.body) or {}).items()}
        if reply.error is None:
            attributes["gen_ai.output.messages"] = encode(chat_messages([reply.said]))
            attributes["gen_ai.response.finish_reasons"] = [reply.finish]
        self._add(f"chat {request.model}", attributes, reply.error, start_ns)

    def tool(self, name: str, arguments: Json, result: str | None, error: str | None, start_ns: int) -> None:
        attributes: dict[str, Json] = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": name,
            "gen_ai.tool.call.arguments": encode(arguments),
            "gen_ai.tool.call.result": result and unpadded(result),
        }
        self._add(f"execute_tool {name}", attributes, error, start_ns)

    def run(self, error: str | None) -> Run:
        root = self._span(self._root_id, None, "replay", self.root, error, self._start_ns)
        return assemble(self._trace_id, [*self._spans, root], source="replay")

    def _add(self, name: str, attributes: dict[str, Json], error: str | None, start_ns: int) -> None:
        self._spans.append(self._span(token_hex(8), self._root_id, name, attributes, error, start_ns))

    def _span(
        self, span_id: str, parent: str | None, name: str, attributes: dict[str, Json], error: str | None, start_ns: int
    ) -> Span:
        recorded: dict[str, Json] = {key: value for key, value in attributes.items() if value is not None}
        return Span(
            self._trace_id, span_id, parent, name, start_ns, time_ns(), recorded,
            failed=error is not None, status_message=error or "", scope=_SCOPE,
        )  # fmt: skip
