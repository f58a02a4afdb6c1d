"""Every format that is read."""

from . import (
    anolisa,
    atif,
    claude_code,
    codex,
    console,
    jaeger,
    langfuse,
    langsmith,
    message_list,
    mlflow,
    otlp_json,
    zipkin,
)
from .format import Format

# The first that recognises a document reads it.
FORMATS: tuple[Format, ...] = (
    otlp_json.FORMAT,
    console.FORMAT,
    jaeger.FORMAT,
    zipkin.FORMAT,
    claude_code.FORMAT,
    codex.FORMAT,
    atif.FORMAT,
    anolisa.FORMAT,
    mlflow.FORMAT,
    langsmith.FORMAT,
    langfuse.FORMAT,
    message_list.FORMAT,
)
