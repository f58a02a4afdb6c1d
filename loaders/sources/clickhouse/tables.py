"""The queries. Their text is made of constants alone; every name and value travels as a parameter."""

import logging
import os
import re
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager

import clickhouse_connect
import msgspec
from clickhouse_connect.driver.exceptions import ClickHouseError, OperationalError
from urllib3.exceptions import HTTPError

from ...conventions.hints import ACTIVITY_MARKS
from .url import PASSWORD_VARIABLE, Location

# Its warnings would otherwise be printed over the screen. They repeat what it raises.
logging.getLogger("clickhouse_connect").addHandler(logging.NullHandler())

_SPANS = "{database:Identifier}.{spans:Identifier}"
_LOGS = "{database:Identifier}.{logs:Identifier}"
_TIME = "toUnixTimestamp64Nano(Timestamp)"
_IN_RANGE = "Timestamp BETWEEN fromUnixTimestamp64Nano({first:Int64}) AND fromUnixTimestamp64Nano({last:Int64})"
_OF_RUNS = "TraceId IN {runs:Array(String)}"

_COLUMNS = """
SELECT table, name, type FROM system.columns
WHERE database = {database:String} AND table IN ({spans:String}, {logs:String})"""

_SPAN_ROWS = f"""
SELECT TraceId, SpanId, ParentSpanId, SpanName, SpanKind, ScopeName, StatusCode, StatusMessage,
    toString({_TIME}) AS Start, toString({_TIME} + toInt64(Duration)) AS End, SpanAttributes, ResourceAttributes,
    arrayMap(time -> toString(toUnixTimestamp64Nano(time)), Events.Timestamp) AS EventTimes,
    Events.Name AS EventNames, Events.Attributes AS EventAttributes
FROM {_SPANS} PREWHERE {_IN_RANGE} AND {_OF_RUNS}"""


class Unreachable(Exception):
    """The server could not be reached, or would not answer a query."""


class Found(msgspec.Struct, frozen=True):
    """A run, and the time of each of its spans and log records."""

    id: str
    times: list[int]


class Tables:
    """Any call may raise Unreachable."""

    def __init__(self, location: Location) -> None:
        options = location.options
        self._location = location
        self._names = {"database": location.database, "spans": options.table, "logs": options.logs}
        with _translated_errors():
            self._client = clickhouse_connect.get_client(  # pyright: ignore[reportUnknownMemberType]
                host=location.host,
                port=location.port,
                interface="https" if location.secure else "http",
                username=location.user or os.environ.get("CLICKHOUSE_USER", "default"),
                password=os.environ.get(PASSWORD_VARIABLE, ""),
                client_name="agentsight-tui",
                autogenerate_session_id=False,
            )
        # A user who is already read-only may not change that setting, or any other.
        current = self._client.server_settings.get("readonly")
        self._settings = {"readonly": 1} if current and current.value == "0" and not current.readonly else {}
        columns = [
            msgspec.json.decode(row, type=tuple[str, str, str]) for row in self._rows(_COLUMNS, {}, compact=True)
        ]
        self._span_columns = {name: kind for table, name, kind in columns if table == options.table}
        self._log_columns = {name for table, name, _ in columns if table == options.logs}

    @property
    def has_spans(self) -> bool:
        return "SpanAttributes" in self._span_columns

    @property
    def has_logs(self) -> bool:
        return {"TraceId", "LogAttributes"} <= self._log_columns

    def find_runs(self, since_ns: int, until_ns: int, reach_ns: int) -> list[Found]:
        """The newest runs with agent activity that overlap a window. No payload is read."""
        options = self._location.options
        is_map = self._span_columns["SpanAttributes"].startswith("Map")
        keys = "mapKeys(SpanAttributes)" if is_map else "JSONAllPaths(SpanAttributes)"
        of_service = "AND ServiceName = {service:String}" if options.service else ""
        logs = f"UNION ALL SELECT TraceId, {_TIME} AS time FROM {_LOGS} WHERE {_IN_RANGE}" if self.has_logs else ""
        query = f"""
            WITH picked AS (
                SELECT TraceId FROM {_SPANS} WHERE {_IN_RANGE} AND TraceId != '' {of_service} GROUP BY TraceId
                HAVING max(arrayExists(key -> multiSearchAny(key, {{marks:Array(String)}}), {keys}))
                    AND min({_TIME}) <= {{until:Int64}} AND max({_TIME} + toInt64(Duration)) >= {{since:Int64}}
                ORDER BY min(Timestamp) DESC LIMIT {{most:UInt64}}
            )
            SELECT TraceId, arrayStringConcat(groupArray(toString(time)), ',')
            FROM (SELECT TraceId, {_TIME} AS time FROM {_SPANS} WHERE {_IN_RANGE} {logs})
            WHERE TraceId GLOBAL IN picked GROUP BY TraceId ORDER BY min(time) DESC"""
        values = {
            "since": since_ns,
            "until": until_ns,
            "first": max(0, since_ns - reach_ns),
            "last": until_ns + reach_ns,
            "marks": list(ACTIVITY_MARKS),
            "most": options.runs,
            "service": options.service or "",
        }
        rows = (msgspec.json.decode(row, type=tuple[str, str]) for row in self._rows(query, values, compact=True))
        return [Found(run_id, [*map(int, times.split(","))]) for run_id, times in rows]

    def span_rows(self, runs: Sequence[str], first_ns: int, last_ns: int) -> Iterator[bytes]:
        return self._rows(_SPAN_ROWS, {"runs": list(runs), "first": first_ns, "last": last_ns})

    def log_rows(self, runs: Sequence[str], first_ns: int, last_ns: int) -> Iterator[bytes]:
        if not self.has_logs:
            return iter(())
        name = "EventName" if "EventName" in self._log_columns else "'' AS EventName"
        query = f"""
            SELECT TraceId, SpanId, toString({_TIME}) AS Time, {name}, Body, LogAttributes
            FROM {_LOGS} PREWHERE {_IN_RANGE} AND {_OF_RUNS}"""
        return self._rows(query, {"runs": list(runs), "first": first_ns, "last": last_ns})

    def close(self) -> None:
        self._client.close()

    def _rows(self, query: str, values: Mapping[str, object], *, compact: bool = False) -> Iterator[bytes]:
        """Each row as a line of JSON."""
        layout = "JSONCompactEachRow" if compact else "JSONEachRow"
        with _translated_errors():
            answer = self._client.raw_query(  # pyright: ignore[reportUnknownMemberType]
                query, {**self._names, **values}, self._settings, fmt=layout
            )
        rows = answer.split(b"\n")
        # A query that fails after its first rows has already answered 200, and says so only at the end.
        if rows.pop() or (rows and not rows[-1].startswith((b'{"TraceId"', b'["'))):
            raise Unreachable(_brief(answer[-1000:].decode(errors="replace")))
        return iter(rows)


@contextmanager
def _translated_errors() -> Generator[None]:
    try:
        yield
    except OperationalError as error:
        raise Unreachable(_brief(str(error.__cause__ or error))) from None
    except (ClickHouseError, HTTPError, OSError) as error:
        raise Unreachable(_brief(str(error))) from None


def _brief(message: str) -> str:
    """The cause alone, out of the layers that the server and the client wrap it in."""
    if password := os.environ.get(PASSWORD_VARIABLE):
        message = message.replace(password, "***")
    cause = re.search(r"(?:DB::Exception: |\[Errno -?\d+\] |\[SSL[^]]*\] )([^\n\"]+?)(?:\. |[\n\")]|$)", message)
    return (cause[1] if cause else " ".join(message.split()))[:200]
