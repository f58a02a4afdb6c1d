"""Small runs for tests, written as the story that they tell."""

import itertools
import json
from pathlib import Path

from agentsight_tui.loaders.assembly import assemble
from agentsight_tui.loaders.formats.format import Origin
from agentsight_tui.loaders.problems import Problem
from agentsight_tui.loaders.reading.file_reader import FileReader
from agentsight_tui.loaders.spans import LogRecord, Span

RECORDINGS = Path(__file__).parents[1] / "recordings"
START_NS = 1_798_891_200 * 10**9  # 2027-01-02 12:00 UTC
SAME = object()
_trace_numbers = itertools.count(1)


def recording(name):
    return RECORDINGS / (name if "." in name else f"{name}.jsonl")


def load(*paths):
    """The runs in the files that have a model or tool step, or else all of them, oldest first."""
    by_run = {}
    for path in map(Path, paths):
        for record in FileReader(Origin(path, path.parent), str(path)).read(final=True):
            assert not isinstance(record, Problem), record
            by_run.setdefault(record.trace_id, []).append(record)
    runs = [assemble(run_id, records, source=str(paths[0])) for run_id, records in by_run.items()]
    return sorted([run for run in runs if run.has_activity] or runs, key=lambda run: run.start_ns)


def _text(value):
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class Script:
    """An agent's run in the OTel GenAI conventions. Every method but the last few returns the script."""

    def __init__(self, system="You help.", *, agent="desk", model="gpt-4o-mini", trace_id=None, start_ns=START_NS,
                 attributes=None, resource=None, tools=None):  # fmt: skip
        self.trace_id = trace_id or f"{next(_trace_numbers) * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128:032x}"
        self.system, self.agent, self.model_name, self.tools = system, agent, model, tools
        self.start_ns = self.now = start_ns
        self.attributes = attributes or {}
        self.resource = {"service.name": "shop"} | (resource or {})
        self.history, self.spans = [], []
        self.root_id = self.trace_id[:8] + "00000000"

    def user(self, text):
        self.history.append({"role": "user", "parts": [{"type": "text", "content": text}]})
        return self

    def call(self, name, arguments=None, result=None, *, injected=SAME, error=None, seconds=0.02):
        """The model asks for a tool, which runs. `injected=None` keeps the result from the model."""
        return self.calls(
            dict(name=name, arguments=arguments, result=result, injected=injected, error=error, seconds=seconds)  # noqa: C408
        )

    def calls(self, *calls):
        """Parallel calls, each a dict of `call`'s arguments."""
        ids = [f"call_{len(self.spans)}_{place}" for place in range(len(calls))]
        self.model(
            [
                {"type": "tool_call", "id": call_id, "name": call["name"], "arguments": call.get("arguments") or {}}
                for call_id, call in zip(ids, calls, strict=True)
            ],
            finish="tool_call",
        )
        for call_id, call in zip(ids, calls, strict=True):
            self._run_tool(call_id, **call)
        return self

    def _run_tool(self, call_id, name, arguments=None, result=None, injected=SAME, error=None, seconds=0.02):
        attributes = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": name,
            "gen_ai.tool.call.id": call_id,
            "gen_ai.tool.call.arguments": _text(arguments or {}),
        }
        if error is None:
            attributes["gen_ai.tool.call.result"] = _text(result)
        self.span(f"execute_tool {name}", attributes, seconds=seconds, error=error)
        if injected is SAME:
            injected = _text(result) if error is None else f"Error: {error}"
        if injected is not None:
            part = {"type": "tool_call_response", "id": call_id, "response": _text(injected)}
            self.history.append({"role": "tool", "parts": [part]})

    def reply(self, text, **options):
        return self.model([{"type": "text", "content": text}], **options)

    def model(self, parts, *, finish="stop", seconds=0.5, error=None, attributes=None):
        """A model call with these output parts. `attributes` add to the usual ones, or replace them."""
        output = {"role": "assistant", "parts": parts, "finish_reason": finish}
        said = {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": "openai",
            "gen_ai.request.model": self.model_name,
            "gen_ai.request.temperature": 0.2,
            "gen_ai.system_instructions": _text([{"type": "text", "content": self.system}]),
            "gen_ai.input.messages": _text(self.history),
        }
        if self.tools is not None:
            said["gen_ai.tool.definitions"] = _text(self.tools)
        if error is None:
            said["gen_ai.output.messages"] = _text([output])
            said["gen_ai.usage.input_tokens"] = 100 + len(said["gen_ai.input.messages"]) // 4
            said["gen_ai.usage.output_tokens"] = len(_text(parts)) // 4
            self.history.append({"role": "assistant", "parts": parts})
        return self.span(f"chat {self.model_name}", said | (attributes or {}), seconds=seconds, error=error)

    def span(self, name, attributes=None, *, seconds=0.01, error=None, **fields):
        start, self.now = self.now + 10**6, self.now + 10**6 + int(seconds * 1e9)
        span_id = f"{self.trace_id[:8]}{len(self.spans) + 1:08x}"
        fields = {"failed": error is not None, "status_message": error or "", "resource": self.resource} | fields
        self.spans.append(Span(self.trace_id, span_id, self.root_id, name, start, self.now, attributes or {}, **fields))
        return self

    def wait(self, seconds):
        self.now += int(seconds * 1e9)
        return self

    def forget(self, keep=0):
        """The harness keeps only the last few messages."""
        self.history = self.history[len(self.history) - keep :]
        return self

    def records(self, *, ended=True):
        attributes = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": self.agent} | self.attributes
        name = f"invoke_agent {self.agent}"
        root = Span(
            self.trace_id, self.root_id, None, name, self.start_ns, self.now, attributes, resource=self.resource
        )
        return [*self.spans, root] if ended else list(self.spans)

    def run(self, *, ended=True, following=False):
        return assemble(self.trace_id, self.records(ended=ended), source="script", following=following)

    def write(self, path, *, ended=True):
        """Append the spans to an OTLP JSON Lines file, one to a line."""
        with Path(path).open("a", encoding="utf-8") as file:
            file.writelines(otlp_line([record]) for record in self.records(ended=ended))
        return Path(path)


def otlp_line(records):
    """Spans, or log records, as a Collector would write them: by other means than the code under test."""
    if isinstance(records[0], LogRecord):
        request = {"resourceLogs": [{"scopeLogs": [{"logRecords": [_otlp_log(record) for record in records]}]}]}
    else:
        scope = {"scope": {"name": records[0].scope}, "spans": [_otlp_span(span) for span in records]}
        request = {"resourceSpans": [{"resource": {"attributes": _pairs(records[0].resource)}, "scopeSpans": [scope]}]}
    return json.dumps(request, ensure_ascii=False, separators=(",", ":")) + "\n"


def _otlp_span(span):
    return {
        "traceId": span.trace_id,
        "spanId": span.span_id,
        "parentSpanId": span.parent_id or "",
        "name": span.name,
        "kind": span.kind,
        "startTimeUnixNano": str(span.start_ns),
        "endTimeUnixNano": str(span.end_ns or 0),
        "attributes": _pairs(span.attributes),
        "droppedAttributesCount": span.dropped_attributes,
        "events": [
            {"name": e.name, "timeUnixNano": str(e.time_ns), "attributes": _pairs(e.attributes)} for e in span.events
        ],
        "status": {"code": 2, "message": span.status_message} if span.failed else {},
    }


def _otlp_log(log):
    return {
        "traceId": log.trace_id,
        "spanId": log.span_id,
        "eventName": log.event.name,
        "timeUnixNano": str(log.event.time_ns),
        "attributes": _pairs(log.event.attributes),
        "body": _tagged(log.event.body),
    }


def _pairs(values):
    return [{"key": key, "value": _tagged(value)} for key, value in values.items()]


def _tagged(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": _pairs(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": [_tagged(item) for item in value]}}
    tag = {bool: "boolValue", int: "intValue", float: "doubleValue", str: "stringValue"}.get(type(value))
    return {tag: str(value) if tag == "intValue" else value} if tag else {}
