"""Puts the rows of the current runs together with DuckDB: as Parquet files for the cache, or as views to query."""

import shutil
import tempfile
import zlib
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, inspect
lazy import duckdb
lazy from duckdb import DuckDBPyConnection

from ...loaders.sources.spool import Spool
from ...loaders.spans import EARLIEST_REAL_TIME_NS
from .rows import ROWS, RowsPlace, read_rows

_TYPES: dict[type, str] = {
    inspect.StrType: "VARCHAR",
    inspect.IntType: "BIGINT",
    inspect.FloatType: "DOUBLE",
    inspect.BoolType: "BOOLEAN",
    inspect.VarTupleType: "VARCHAR[]",
}
_BYTES_TO_A_BATCH = 1 << 20  # DuckDB holds up to 64 MB of a file that it reads
_OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
_FRUGAL: dict[str, Any] = {
    "threads": 1,  # each would fill its own buffers
    "enable_external_file_cache": False,
    "allocator_flush_threshold": "1MB",
    "allocator_bulk_deallocation_flush_threshold": "1MB",
}
_WHILE_INDEXING: dict[str, Any] = {"memory_limit": "128MB", "preserve_insertion_order": False}

_STARTED = f"CASE WHEN start_ns >= {EARLIEST_REAL_TIME_NS} THEN make_timestamp(start_ns // 1000) END AS started"
# What depends on how the sources were named, or would be a payload, is joined in for each connection.
_VIEWS = {
    "runs": f"SELECT run_id AS id, source, {_STARTED}, r.* EXCLUDE (run_id), prompt "
    "FROM r JOIN parts.current USING (run_id)",
    "spans": f"SELECT r.* EXCLUDE (file), {_STARTED}, source FROM r LEFT JOIN parts.files USING (file)",
    "steps": f"SELECT r.*, {_STARTED} FROM r",
    "findings": f"SELECT r.*, {_STARTED} FROM r",
}


class DamagedTables(Exception):
    """The cached files are not what the catalog says."""


class SavedTables(Struct, frozen=True):
    folder: str
    checksums: dict[str, int]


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


class _OpenFiles(ExitStack[None]):
    def __init__(self) -> None:
        super().__init__()
        self.names: list[str] = []

    def open(self, path: Path) -> Path:
        """Gives a name by which the file can still be read once it is removed."""
        self.names.append(f"/dev/fd/{self.enter_context(path.open('rb')).fileno()}")
        return Path(self.names[-1])


def write_tables(sources: RowSources, folder: Path) -> SavedTables:
    """The folder appears, by rename, only when all of its files are whole."""
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix="partial-") as temporary:
        scratch, written = Path(temporary), Path(temporary, "tables")
        written.mkdir(mode=0o700)
        with _database(scratch, _WHILE_INDEXING) as database:
            _load(database, "kept", map(_KeptRun, sources.kept), _KeptRun, scratch)
            for name, fresh in _fresh_rows(sources, ROWS, scratch).items():
                rows = _with_saved_rows(fresh, _copy_saved(sources, name, scratch))
                _write(database, rows, written / f"{name}.parquet")
        checksums = {name: _checksum(written / f"{name}.parquet") for name in ROWS}
        written.rename(folder)
    return SavedTables(str(folder), checksums)


@contextmanager
def connect(
    sources: RowSources, runs: Iterable[CurrentRun], files: Iterable[CurrentFile], names: Collection[str]
) -> Generator[DuckDBPyConnection]:
    """Views of Parquet files, so that a query holds only what it needs. It can reach no other file.

    Raises DamagedTables.
    """
    with _OpenFiles() as held:
        # The folder goes before any query starts, so that a kill in a long one leaves nothing behind.
        with tempfile.TemporaryDirectory(prefix="agentsight-") as temporary:
            scratch = Path(temporary)
            database = held.enter_context(_database(scratch, {}))
            _load(database, "kept", map(_KeptRun, sources.kept), _KeptRun, scratch)
            _load(database, "current", runs if "runs" in names else (), CurrentRun, scratch)
            _load(database, "files", files, CurrentFile, scratch)
            for name, fresh in _fresh_rows(sources, names, scratch).items():
                _write(database, fresh, path := scratch / f"{name}.parquet")
                saved = _copy_saved(sources, name, scratch)
                rows = _with_saved_rows(_read_parquet(held.open(path)), saved and held.open(saved))
                database.execute(f"CREATE VIEW {name} AS WITH r AS ({rows}) {_VIEWS[name]}")
        database.execute("SET allowed_paths = ?", [held.names])
        database.execute("SET temp_directory = ''; SET enable_external_access = false")
        yield database


def _database(folder: Path, config: dict[str, Any]) -> DuckDBPyConnection:
    database = duckdb.connect(config=_OFFLINE | _FRUGAL | config | {"temp_directory": str(folder / "spill")})
    database.execute("SET enable_progress_bar = false; CREATE SCHEMA parts")
    return database


def _fresh_rows(sources: RowSources, names: Collection[str], folder: Path) -> dict[str, str]:
    files = {name: list[Path]() for name in ROWS if name in names}
    for number, runs in enumerate(_batches(read_rows(sources.fresh, sources.spool))):
        for name, paths in files.items():
            paths.append(folder / f"{name}-{number}.jsonl")
            paths[-1].write_bytes(b"".join([rows[name] for rows in runs]))
    return {name: _read_lines(paths, ROWS[name]) for name, paths in files.items()}


def _copy_saved(sources: RowSources, name: str, folder: Path) -> Path | None:
    """Another process may remove the cache's file, and DuckDB would then no longer allow its name."""
    if not (sources.saved and sources.kept):
        return None
    copy = folder / f"saved-{name}.parquet"
    try:
        shutil.copyfile(Path(sources.saved.folder, f"{name}.parquet"), copy)
    except OSError as error:
        raise DamagedTables from error
    if _checksum(copy) != sources.saved.checksums[name]:
        raise DamagedTables
    return copy


def _with_saved_rows(fresh: str, saved: Path | None) -> str:
    return f"{fresh} UNION ALL {_read_parquet(saved)} SEMI JOIN parts.kept USING (run_id)" if saved else fresh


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


def _load(database: DuckDBPyConnection, name: str, rows: Iterable[Struct], kind: type[Struct], folder: Path) -> None:
    """DuckDB reads a file of JSON Lines far faster than it takes rows from Python."""
    path = folder / f"{name}.jsonl"
    path.write_bytes(msgspec.json.Encoder().encode_lines(rows))
    database.execute(f"CREATE TABLE parts.{name} AS {_read_lines([path], kind)}")


def _write(database: DuckDBPyConnection, rows: str, path: Path) -> None:
    database.execute(f"COPY ({rows}) TO {_quoted(path)} (COMPRESSION zstd, ROW_GROUP_SIZE 8192)")
    path.chmod(0o600)


def _read_parquet(path: Path) -> str:
    return f"SELECT * FROM read_parquet({_quoted(path)}, hive_partitioning = false)"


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


def _checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes())
