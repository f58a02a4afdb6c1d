"""Decoded documents to spans, a file for each format."""

from . import console, jaeger, message_list, otlp_json, zipkin
from .format import Format

# The first that recognises a document reads it.
FORMATS: tuple[Format, ...] = (
    otlp_json.FORMAT,
    console.FORMAT,
    jaeger.FORMAT,
    zipkin.FORMAT,
    message_list.FORMAT,
)
