// Sends the spans on standard input through Node's own exporter, to the endpoint that the environment names.
import { json } from "node:stream/consumers";

const { OTLPTraceExporter } = await import(`@opentelemetry/exporter-trace-otlp-${process.argv[2]}`);
const time = (nanoseconds) => [Number(BigInt(nanoseconds) / 1000000000n), Number(BigInt(nanoseconds) % 1000000000n)];

const spans = (await json(process.stdin)).map((span) => ({
  spanContext: () => ({ traceId: span.trace_id, spanId: span.span_id, traceFlags: 1 }),
  parentSpanContext: span.parent_id ? { traceId: span.trace_id, spanId: span.parent_id } : undefined,
  name: span.name,
  kind: span.kind - 1,
  startTime: time(span.start_ns),
  endTime: time(span.end_ns),
  attributes: span.attributes,
  events: [],
  links: [],
  status: { code: span.failed ? 2 : 0, message: span.status_message },
  resource: { attributes: span.resource },
  instrumentationScope: { name: span.scope },
}));

const exporter = new OTLPTraceExporter();
const { error } = await new Promise((done) => exporter.export(spans, done));
await exporter.shutdown();
if (error) throw error;
