"""One read-only SQL query over the index's tables. Its rows are streamed, and DuckDB turns its values into text."""

import re
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from typing import Any

import duckdb
from msgspec import Struct

from ...loaders.problems import InputError
from ...loaders.values import Json, as_list, decode
from ..index.rows import ROWS
from ..store import Store
from ..summary import Progress

_BATCH = 2048
_PATIENCE_SECONDS = 0.1
_NUMBER = re.compile(r"u?(?:tiny|small|big|huge)int|u?integer|float|double|decimal|bignum")
_ASKS_ABOUT_TABLES = re.compile(r"\b(?:show|information_schema|duckdb_\w+|sqlite_\w+|pg_\w+)\b", re.IGNORECASE)
_ONLY_READS = "only a query that reads is allowed: SELECT, FROM, WITH, DESCRIBE, SUMMARIZE or SHOW"
# Times in the tables are UTC, so `now()` must be too. A SELECT can hold a DELETE, which the transaction refuses.
_LOCK = """
    RESET threads;
    SET TimeZone = 'UTC';
    SET python_enable_replacements = false;
    SET lock_configuration = true;
    BEGIN TRANSACTION READ ONLY
"""


class Column(Struct, frozen=True):
    name: str
    is_number: bool
    is_time: bool = False


class Result:
    """The query runs as its rows are asked for. Raises InputError."""

    def __init__(self, database: duckdb.DuckDBPyConnection, query: str) -> None:
        self._database = database
        self._query = query
        with _explained():
            relation = database.sql(query)
            named = zip(relation.columns, relation.types, strict=True)
            self.columns = [Column(name, bool(_NUMBER.fullmatch(kind.id)), "time" in kind.id) for name, kind in named]

    def texts(self) -> Iterator[tuple[str | None, ...]]:
        return self._rows(self._each_column("#{}::VARCHAR"))

    def values(self) -> Iterator[list[Json]]:
        return (as_list(decode(text)) for (text,) in self._rows(f"json_array({self._each_column('#{}')})::VARCHAR"))

    def _each_column(self, expression: str) -> str:
        """By place, since two may have one name."""
        return ", ".join(expression.format(place + 1) for place in range(len(self.columns)))

    def _rows(self, expressions: str) -> Iterator[tuple[Any, ...]]:
        self._interruptibly(partial(self._database.execute, f"SELECT {expressions} FROM query(?)", [self._query]))
        while rows := self._interruptibly(partial(self._database.fetchmany, _BATCH)):
            yield from rows

    def _interruptibly[T](self, call: Callable[[], T]) -> T:
        """A thread that is inside DuckDB may never see Ctrl-C, so this one only waits."""
        with _explained(), ThreadPoolExecutor(1) as thread:
            future = thread.submit(call)
            try:
                while not wait([future], _PATIENCE_SECONDS).done:
                    pass
            finally:
                while not future.done():
                    self._database.interrupt()
                    wait([future], _PATIENCE_SECONDS)
            return future.result()


def check_query(text: str) -> None:
    """Refuses, before any source is read, all that is not one well-formed query."""
    with _explained():
        statements = duckdb.extract_statements(text)
    if any(statement.type != duckdb.StatementType.SELECT for statement in statements):
        raise InputError(_ONLY_READS)
    if len(statements) != 1:
        raise InputError(f"give one query, such as 'SELECT * FROM runs'; the tables are {', '.join(ROWS)}")


@contextmanager
def run_query(store: Store, text: str, on_progress: Callable[[Progress], None] | None = None) -> Generator[Result]:
    check_query(text)
    with store.connect(_tables_in(text), on_progress) as database:
        database.execute(_LOCK)
        yield Result(database, text)


def _tables_in(text: str) -> list[str] | None:
    """Only these have to be loaded. None stands for all of them."""
    named = [name for name in ROWS if re.search(rf"\b{name}\b", text, re.IGNORECASE)]
    return named if named and not _ASKS_ABOUT_TABLES.search(text) else None


@contextmanager
def _explained() -> Generator[None]:
    try:
        yield
    except duckdb.PermissionException:
        raise InputError(f"a query can read no file and load no extension; the tables are {', '.join(ROWS)}") from None
    except duckdb.TransactionException:
        raise InputError(_ONLY_READS) from None
    except duckdb.Error as error:
        raise InputError(_in_our_words(str(error))) from None


def _in_our_words(message: str) -> str:
    """DuckDB's advice is of no use where it names its own tables or our query, or says to install something."""
    if missing := re.search(r"Table with name (.*) does not exist", message):
        return f"there is no table {missing[1]}; the tables are {', '.join(ROWS)}"
    if re.search(r"Can only \w+ (?:\w+ )?base table|\w+ is not an? table", message):
        return _ONLY_READS
    if missing := re.search(r"exists in the (\w+) extension", message):
        return f"that needs DuckDB's {missing[1]} extension, and a query can load none"
    return re.sub(r"\n+LINE 1: .*(?:#\d|query\(\?).*\n.*", "", message)
