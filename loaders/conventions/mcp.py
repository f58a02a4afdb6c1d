"""The Model Context Protocol's spans. A client and a server may each record one call, inside a framework's own span."""

from ..spans import Span
from ..values import text_of
from .chat import ChatReader
from .readings import Convention, ToolCall, Verdict

_CALL = "tools/call"


def _role(span: Span) -> Verdict | None:
    method = span.attributes.get("mcp.method.name")
    return None if method is None else "tool" if method == _CALL else "bookkeeping"


def _tool(span: Span, _chat: ChatReader) -> ToolCall:
    attributes = span.attributes
    target = span.name.partition(f"{_CALL} ")[2]
    return ToolCall(
        name=text_of(attributes, "gen_ai.tool.name", "mcp.tool.name") or target or None,
        relayed=True,
    )


CONVENTION = Convention(("mcp.",), _role, {"tool": _tool})
