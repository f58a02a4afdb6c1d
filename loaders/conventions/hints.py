"""What can be guessed about a run without parsing it. A wrong guess costs only time."""

TRACELOOP_PROPERTY = "traceloop.association.properties."

# The attributes that name a conversation, best first.
CONVERSATION_KEYS = (
    "gen_ai.conversation.id",
    "session.id",
    "gen_ai.session.id",
    f"{TRACELOOP_PROPERTY}session_id",
    f"{TRACELOOP_PROPERTY}thread_id",
    "ai.telemetry.metadata.sessionId",
    "langfuse.session.id",
    "langsmith.metadata.thread_id",
    "langsmith.metadata.session_id",
    "langsmith.metadata.conversation_id",
    "gcp.vertex.agent.session_id",
    "scope.agentic.session",
)

# A model or tool span has one of these in some key.
ACTIVITY_MARKS = (
    "gen_ai.",
    "llm.",
    "openinference.",
    "traceloop.",
    "ai.operationId",
    "langfuse.",
    "langsmith.",
    "mlflow.",
    "mcp.method.name",
    "gcp.vertex.agent.",
    "haystack.",
    "span.type",
    "request_data",
)
