"""Fills tables as a Collector's ClickHouse exporter does, with either of its two column types for attributes."""

import itertools
import json

MAP = "Map(LowCardinality(String), String)"
JSON = "JSON"
KINDS = ("Unspecified", "Internal", "Server", "Client", "Producer", "Consumer")
STATUSES = ("Unset", "Ok", "Error")
_numbers = itertools.count()


class Exporter:
    def __init__(self, server, attributes=MAP, logs=True):
        database = f"otel{next(_numbers)}"
        self._server, self._database, self._as_text = server, database, attributes == MAP
        self.url = f"clickhouse://127.0.0.1:{server.port}/{database}"
        server.execute(f"CREATE DATABASE {database}")
        server.execute(f"""
            CREATE TABLE {database}.otel_traces (
                Timestamp DateTime64(9), Duration UInt64, TraceId String, SpanId String, ParentSpanId String,
                SpanName LowCardinality(String), SpanKind LowCardinality(String), ServiceName LowCardinality(String),
                StatusCode LowCardinality(String), StatusMessage String, ScopeName String,
                ResourceAttributes {attributes}, SpanAttributes {attributes},
                Events Nested (Timestamp DateTime64(9), Name LowCardinality(String), Attributes {attributes})
            ) ENGINE MergeTree PARTITION BY toDate(Timestamp) ORDER BY (ServiceName, SpanName, Timestamp)""")
        if logs:
            server.execute(f"""
                CREATE TABLE {database}.otel_logs (
                    Timestamp DateTime64(9), TraceId String, SpanId String, EventName String, Body String,
                    LogAttributes {attributes}
                ) ENGINE MergeTree PARTITION BY toDate(Timestamp) ORDER BY Timestamp""")

    def export(self, requests):
        spans = [self._span(*found) for found in _records(requests, "resourceSpans", "scopeSpans", "spans")]
        logs = [self._log(log) for _, _, log in _records(requests, "resourceLogs", "scopeLogs", "logRecords")]
        for table, rows in (("otel_logs", logs), ("otel_traces", spans)):
            if rows:
                lines = "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
                self._server.execute(f"INSERT INTO {self._database}.{table} FORMAT JSONEachRow\n{lines}")

    def _span(self, resource, scope, span):
        events, status = span.get("events", []), span.get("status", {})
        resource_attributes = self._attributes(resource)
        return {
            "Timestamp": _time(span["startTimeUnixNano"]),
            "Duration": int(span["endTimeUnixNano"]) - int(span["startTimeUnixNano"]),
            "TraceId": span["traceId"],
            "SpanId": span["spanId"],
            "ParentSpanId": span.get("parentSpanId", ""),
            "SpanName": span["name"],
            "SpanKind": KINDS[span.get("kind", 0)],
            "ServiceName": resource_attributes.get("service.name", ""),
            "StatusCode": STATUSES[status.get("code", 0)],
            "StatusMessage": status.get("message", ""),
            "ScopeName": scope.get("name", ""),
            "ResourceAttributes": resource_attributes,
            "SpanAttributes": self._attributes(span),
            "Events.Timestamp": [_time(event["timeUnixNano"]) for event in events],
            "Events.Name": [event["name"] for event in events],
            "Events.Attributes": [self._attributes(event) for event in events],
        }

    def _log(self, log):
        return {
            "Timestamp": _time(int(log.get("timeUnixNano", 0)) or log["observedTimeUnixNano"]),
            "TraceId": log.get("traceId", ""),
            "SpanId": log.get("spanId", ""),
            "EventName": log.get("eventName", ""),
            "Body": _text(_value(log.get("body", {}))),
            "LogAttributes": self._attributes(log),
        }

    def _attributes(self, holder):
        values = {pair["key"]: _value(pair["value"]) for pair in holder.get("attributes", [])}
        return {key: _text(value) for key, value in values.items()} if self._as_text else values


def _records(requests, groups, scopes, records):
    for request in requests:
        for group in request.get(groups, []):
            for scoped in group[scopes]:
                for record in scoped[records]:
                    yield group.get("resource", {}), scoped.get("scope", {}), record


def _time(nanoseconds):
    return "{}.{:09}".format(*divmod(int(nanoseconds), 10**9))


def _value(tagged):
    match tagged:
        case {"intValue": digits}:
            return int(digits)
        case {"arrayValue": array}:
            return [_value(item) for item in array.get("values", [])]
        case {"kvlistValue": pairs}:
            return {pair["key"]: _value(pair.get("value", {})) for pair in pairs.get("values", [])}
    return next(iter(tagged.values()), None)


def _text(value):
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
