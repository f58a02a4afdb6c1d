"""The cache folder: a private, bounded place for each set of sources. Whatever goes wrong here costs only time."""

import os
import shutil
import tempfile
import time
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path

# A file that no catalog names is kept this long, as another process may be about to name it.
_GRACE_SECONDS = 600
# Their code decides what the index holds.
_MAKERS = ("loaders", "analysis", "store")
_PRICES = "genai_prices"


class Cache:
    def __init__(self, base: Path, sources: Sequence[str], megabytes: int) -> None:
        key = b"\0".join(sorted({os.fsencode(os.path.realpath(source)) for source in sources}))
        self._root = base / "index"
        self._limit = megabytes << 20
        self.folder = self._root / blake2b(key, digest_size=10).hexdigest()
        self._catalog = self.folder / "catalog"
        self._version = code_version()

    def read(self) -> memoryview | None:
        """The catalog, unless it is missing, damaged or made by other code."""
        try:
            data = self._catalog.read_bytes()
        except OSError:
            return None
        with suppress(OSError):
            os.utime(self.folder)  # the least recently used is the first to go
        body = memoryview(data)[: -len(self._seal(0))]
        return body if data.endswith(self._seal(zlib.crc32(body))) else None

    def prepare(self) -> bool:
        """Whether the folder can be written to."""
        try:
            self._root.mkdir(parents=True, exist_ok=True, mode=0o700)
            self.folder.mkdir(exist_ok=True, mode=0o700)
        except OSError:
            return False
        return os.access(self.folder, os.W_OK)

    def new_tables_folder(self) -> Path:
        return self.folder / f"tables-{os.urandom(6).hex()}"

    def write(self, catalog: Iterable[bytes], tables: str | None, superseded: str | None) -> None:
        with suppress(OSError), tempfile.TemporaryDirectory(dir=self.folder, prefix="partial-") as temporary:
            path = Path(temporary, "catalog")
            path.touch(mode=0o600)
            with path.open("wb") as file:
                checksum = 0
                for piece in catalog:
                    file.write(piece)
                    checksum = zlib.crc32(piece, checksum)
                file.write(self._seal(checksum))
            path.replace(self._catalog)
        with suppress(OSError):
            self._sweep(tables, superseded)
            self._evict()

    def _seal(self, checksum: int) -> bytes:
        return self._version + checksum.to_bytes(4)

    def _sweep(self, tables: str | None, superseded: str | None) -> None:
        for path in self.folder.iterdir():
            stale = str(path) == superseded or time.time() - path.stat().st_mtime > _GRACE_SECONDS
            if stale and path.is_dir() and str(path) != tables:
                shutil.rmtree(path, ignore_errors=True)

    def _evict(self) -> None:
        room = self._limit
        others = [path for path in self._root.iterdir() if path != self.folder and _is_ours(path)]
        for folder in (self.folder, *sorted(others, key=lambda path: -path.stat().st_mtime)):
            size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
            if size > room:
                shutil.rmtree(folder, ignore_errors=True)
            else:
                room -= size


def code_version() -> bytes:
    """Changes with any rule, reader or price list, in a release and in a working copy alike."""
    package = Path(__file__).parents[2]
    prices = find_spec(_PRICES)
    paths = [path for maker in _MAKERS for path in (package / maker).rglob("*") if path.suffix in (".py", ".txt")]
    facts = [
        (path.name, (status := path.stat()).st_size, status.st_mtime_ns)
        for path in (*sorted(paths), *([Path(prices.origin)] if prices and prices.origin else ()))
    ]
    return blake2b(repr(facts).encode(), digest_size=12).digest()


def _is_ours(path: Path) -> bool:
    return len(path.name) == 20 and set(path.name) <= set("0123456789abcdef")
