"""BeeAI's first instrumentation, which makes a span of each event: a call's start, its success and its finish."""

from ..spans import Span
from ..values import as_text, text_of
from .chat import ChatReader
from .readings import Convention, ToolCall, Verdict


def _role(span: Span) -> Verdict | None:
    attributes = span.attributes
    if "openinference.span.kind" not in attributes or not ("target" in attributes or span.name.startswith("backend.")):
        return None
    path = span.name.rpartition("-")[0].split(".")  # such as tool.search.wikipedia.success-12
    source, event = path[0], path[-1]
    if source == "backend":
        return "model" if event == "start" else "bookkeeping"
    if source == "tool":
        return "tool" if event in ("success", "error") else "bookkeeping"
    return "bookkeeping" if source == "agent" else None


def _tool(span: Span, _chat: ChatReader) -> ToolCall:
    name = text_of(span.attributes, "tool.name") or as_text(span.attributes.get("target")).split(".")[-2:][0]
    return ToolCall(name=name, arguments=span.attributes.get("tool.parameters"))


CONVENTION = Convention(("target", "llm.provider"), _role, {"tool": _tool})
