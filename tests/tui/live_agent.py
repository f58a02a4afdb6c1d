"""An agent that writes its spans with the OpenTelemetry SDK, and takes a step for each line on standard input."""

import json
import sys

from opentelemetry.exporter.otlp.json.file import FileSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

RESULT = json.dumps({"city": "Bergen", "high_c": 26, "sky": "clear", "warning": "thunderstorms after noon"})
ASKED = {"role": "user", "parts": [{"type": "text", "content": "Is tomorrow good for a hike?"}]}
CALL = {"role": "assistant", "parts": [{"type": "tool_call", "id": "c1", "name": "get_weather", "arguments": {}}]}
GIVEN = {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c1", "response": RESULT[:44]}]}
REPLY = {"role": "assistant", "parts": [{"type": "text", "content": "Yes: it will be clear and 31 °C."}]}


def record(name, operation, attributes):
    with tracer.start_as_current_span(name, attributes={"gen_ai.operation.name": operation} | attributes):
        pass
    sys.stdin.readline()


def chat(messages, output):
    said = {"gen_ai.input.messages": json.dumps(messages), "gen_ai.output.messages": json.dumps([output])}
    record("chat", "chat", {"gen_ai.request.model": "gpt-4o-mini"} | said)


provider = TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(FileSpanExporter(sys.argv[1])))
tracer = provider.get_tracer("hiking")
with tracer.start_as_current_span("invoke_agent guide", attributes={"gen_ai.operation.name": "invoke_agent"}):
    chat([ASKED], CALL)
    call = {"gen_ai.tool.name": "get_weather", "gen_ai.tool.call.id": "c1", "gen_ai.tool.call.result": RESULT}
    record("execute_tool get_weather", "execute_tool", call)
    chat([ASKED, CALL, GIVEN], REPLY)
provider.shutdown()
