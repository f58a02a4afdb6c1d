"""Files that a trace names. The trace chooses the name, so only those within the folder being read are touched."""

from pathlib import Path

from .format import Origin

LARGEST = 256 * 2**20  # as for any record


def within(origin: Origin, path: Path) -> Path | None:
    """The regular file at the path, unless it or a link on the way leads out of the folder."""
    try:
        real = path.resolve()
        return real if real.is_relative_to(origin.folder.resolve()) and real.is_file() else None
    except OSError, ValueError, RuntimeError:  # a name too long, a NUL in it, a loop of links
        return None


def read_side_file(origin: Origin, path: Path) -> str:
    """Raises ValueError, with words that follow the file's name."""
    real = within(origin, path)
    if real is None:
        raise ValueError("is not in the folder being read")
    try:
        if real.stat().st_size > LARGEST:
            raise ValueError(f"is over the limit of {LARGEST // 2**20} MB")
        return real.read_bytes().decode(errors="replace")
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror}") from None
