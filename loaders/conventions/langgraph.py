"""The metadata that LangGraph puts on its runs, which each instrumentation stores under a key of its own."""

from ..values import Json, as_text, text_of

KEYS = ("lc_agent_name", "langgraph_checkpoint_ns", "langgraph_node")
# What the prebuilt agents, and most tutorials, call their nodes. They say nothing of who is at work.
_COMMON_NODES = frozenset({"model", "model_request", "agent", "llm", "call_model", "chatbot", "assistant", "tools"})


def agent_name(metadata: dict[str, Json]) -> str | None:
    """The agent's own name, or else the innermost node that has a telling one."""
    if name := text_of(metadata, "lc_agent_name"):
        return name
    path = as_text(metadata.get("langgraph_checkpoint_ns") or metadata.get("langgraph_node"))
    nodes = [step.partition(":")[0] for step in path.split("|")]
    return next((node for node in reversed(nodes) if node and node not in _COMMON_NODES and not node.isdigit()), None)
