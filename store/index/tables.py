"""Puts the rows of the current runs together with DuckDB: as Parquet files for the cache, or as tables to query."""

import tempfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct, inspect

from ...loaders.sources.spool import Spool
from ...loaders.spans import EARLIEST_REAL_TIME_NS
from .rows import ROWS, RowsPlace, read_rows

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_TYPES: dict[type, str] = {
    inspect.StrType: "VARCHAR",
    inspect.IntType: "BIGINT",
    inspect.FloatType: "DOUBLE",
    inspect.BoolType: "BOOLEAN",
    inspect.VarTupleType: "VARCHAR[]",
}
_BYTES_TO_A_BATCH = 1 << 20  # DuckDB holds up to 64 MB of a file that it reads
_OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
_FRUGAL: dict[str, Any] = {"threads": 1, "memory_limit": "128MB", "preserve_insertion_order": False}

_STARTED = f"CASE WHEN start_ns >= {EARLIEST_REAL_TIME_NS} THEN make_timestamp(start_ns // 1000) END AS started"
# What depends on how the sources were named, or would be a payload, is joined in for each connection.
_QUERIES = {
    "runs": f"SELECT run_id AS id, source, {_STARTED}, r.* EXCLUDE (run_id), prompt FROM r JOIN current USING (run_id)",
    "spans": f"SELECT r.* EXCLUDE (file), {_STARTED}, source FROM r SEMI JOIN current USING (run_id) "
    "LEFT JOIN files USING (file)",
    "steps": f"SELECT r.*, {_STARTED} FROM r SEMI JOIN current USING (run_id)",
    "findings": f"SELECT r.*, {_STARTED} FROM r SEMI JOIN current USING (run_id)",
}


class DamagedTables(Exception):
    """The cached files are not what the catalog says."""


class SavedTables(Struct, frozen=True):
    folder: str
    checksums: dict[str, int | None]


class RowSources(Struct, frozen=True):
    """The rows of the `kept` runs are in the saved tables, and those of the others are `fresh` in the spool."""

    saved: SavedTables | None
    kept: Sequence[str]
    fresh: Sequence[RowsPlace]
    spool: Spool


class CurrentRun(Struct, frozen=True, gc=False):
    run_id: str
    source: str
    prompt: str | None


class CurrentFile(Struct, frozen=True, gc=False):
    file: int
    source: str


class _KeptRun(Struct, frozen=True, gc=False):
    run_id: str


def write_tables(sources: RowSources, folder: Path) -> SavedTables:
    """The folder appears, by rename, only when all of its files are whole."""
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix="partial-") as temporary:
        written = Path(temporary, "tables")
        written.mkdir(mode=0o700)
        with _database(Path(temporary), _FRUGAL) as database:
            for name, rows in _row_queries(sources, ROWS, Path(temporary)).items():
                path = written / f"{name}.parquet"
                database.execute(f"COPY ({rows}) TO {_quoted(path)} (COMPRESSION zstd, ROW_GROUP_SIZE 8192)")
                path.chmod(0o600)
        checksums = {name: _checksum(written, name) for name in ROWS}
        written.rename(folder)
    return SavedTables(str(folder), checksums)


def connect(
    sources: RowSources, runs: Iterable[CurrentRun], files: Iterable[CurrentFile], names: Collection[str]
) -> "DuckDBPyConnection":
    """A database in memory, which can reach nothing outside it. Raises DamagedTables."""
    import duckdb

    with tempfile.TemporaryDirectory(prefix="agentsight-") as temporary:
        folder = Path(temporary)
        database = _database(folder, {"threads": 1})  # each would fill its own buffers
        joined = f"current AS ({_stage(runs, CurrentRun, folder)}), files AS ({_stage(files, CurrentFile, folder)})"
        try:
            for name, rows in _row_queries(sources, names, folder).items():
                database.execute(f"CREATE TABLE {name} AS WITH {joined}, r AS ({rows}) {_QUERIES[name]}")
        except duckdb.IOException as error:  # another process has replaced them
            raise DamagedTables from error
    database.execute("RESET threads; SET temp_directory = ''; SET enable_external_access = false")
    return database


def _database(folder: Path, config: dict[str, Any]) -> "DuckDBPyConnection":
    import duckdb

    database = duckdb.connect(config=_OFFLINE | config | {"temp_directory": str(folder / "spill")})
    database.execute("SET enable_progress_bar = false")
    return database


def _row_queries(sources: RowSources, names: Collection[str], folder: Path) -> dict[str, str]:
    files = {name: list[Path]() for name in ROWS if name in names}
    for number, runs in enumerate(_batches(read_rows(sources.fresh, sources.spool))):
        for name, paths in files.items():
            paths.append(folder / f"{name}-{number}.jsonl")
            paths[-1].write_bytes(b"".join([rows[name] for rows in runs]))
    queries = {name: _read_lines(paths, ROWS[name]) for name, paths in files.items()}
    if sources.saved and sources.kept:
        saved, kept = Path(sources.saved.folder), _stage(map(_KeptRun, sources.kept), _KeptRun, folder)
        for name in queries:
            if _checksum(saved, name) != sources.saved.checksums[name]:
                raise DamagedTables
            parquet = f"read_parquet({_quoted(saved / f'{name}.parquet')}, hive_partitioning = false)"
            queries[name] += f" UNION ALL SELECT * FROM {parquet} SEMI JOIN ({kept}) USING (run_id)"
    return queries


def _batches(runs: Iterable[dict[str, bytes]]) -> Iterator[list[dict[str, bytes]]]:
    """At least one, if only an empty one."""
    batch: list[dict[str, bytes]] = []
    size = 0
    for rows in runs:
        if size > _BYTES_TO_A_BATCH:
            yield batch
            batch, size = [], 0
        batch.append(rows)
        size += sum(map(len, rows.values()))
    yield batch


def _stage(rows: Iterable[Struct], kind: type[Struct], folder: Path) -> str:
    """DuckDB reads a file of JSON Lines far faster than it takes rows from Python."""
    path = folder / f"{kind.__name__}.jsonl"
    path.write_bytes(msgspec.json.Encoder().encode_lines(rows))
    return _read_lines([path], kind)


def _read_lines(paths: Sequence[Path], kind: type[Struct]) -> str:
    columns = ", ".join(f"'{field.name}': '{_sql_type(field.type)}'" for field in msgspec.structs.fields(kind))
    # Errors are ignored so that a count too large for its column becomes NULL.
    return (
        f"SELECT * FROM read_json([{', '.join(map(_quoted, paths))}], format = 'newline_delimited', "
        f"columns = {{{columns}}}, ignore_errors = true, hive_partitioning = false)"
    )


def _sql_type(annotation: Any) -> str:
    described = inspect.type_info(annotation)
    return _TYPES[type(described.types[0] if isinstance(described, inspect.UnionType) else described)]


def _quoted(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def _checksum(folder: Path, name: str) -> int | None:
    try:
        return zlib.crc32((folder / f"{name}.parquet").read_bytes())
    except OSError:
        return None
