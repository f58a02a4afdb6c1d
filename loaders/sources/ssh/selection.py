"""Which files of a host a path means."""

import posixpath
import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from glob import escape

from .host import Host, Listing, RemoteFile


class Folder:
    """Every file under a folder. `folder` ends in a slash."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def listing(self, host: Host, followed: Collection[str]) -> Listing:
        return host.find(self.folder, [])

    def names(self, file: RemoteFile) -> bool:
        """Whether the user asked for the file by its present name, and not by one that it used to have."""
        return True


class Named:
    """One file, or those that a pattern matches, and whatever rotation makes of them from now on."""

    def __init__(self, folder: str, pattern: str, *, rotated_since: int | None) -> None:
        self.folder = folder
        self._pattern = pattern
        self._rotated_since = rotated_since

    def listing(self, host: Host, followed: Collection[str]) -> Listing:
        start = re.split(r"[.*?[\\]", self._pattern, maxsplit=1)[0]
        found = host.find(self.folder, ["-maxdepth", "1", "-name", f"{start}*"])
        identities = set(followed)
        if identities - {file.identity for file in found.files}:  # renamed to something quite different, or gone
            found = host.find(self.folder, ["-maxdepth", "1"])
        files = [
            file for file in found.files if self.names(file) or file.identity in identities or self._is_backup(file)
        ]
        return Listing(files, found.errors)

    def names(self, file: RemoteFile) -> bool:
        return fnmatchcase(posixpath.basename(file.path), self._pattern)

    def _is_backup(self, file: RemoteFile) -> bool:
        """A file that came and was rotated away between two looks, or the copy that precedes a truncation."""
        if self._rotated_since is None or file.modified < self._rotated_since:
            return False
        original = _ROTATION_MARK.sub("", posixpath.basename(file.path))
        return fnmatchcase(original, self._pattern)


# logrotate's `run.jsonl.1` and `run.jsonl-20260304`, and the Collector's `run-2026-03-04T10-00-00.000-size.jsonl`.
_ROTATION_MARK = re.compile(r"[.-]\d[\d-]*$|-\d{4}-\d\d-\d\dT[\d-]+\.\d{3}(-[a-z]+)?")


def select(host: Host, path: str, *, follow: bool) -> Folder | Named | None:
    """None if there is no such path."""
    path = path if path.startswith("/") else "./" + re.sub(r"^~(/|$)", "", path)
    is_folder, is_file = host.test(path, "-d", "-f")
    if is_folder:
        return Folder(path.rstrip("/") + "/")
    folder, _, name = path.rpartition("/")
    named = Named(f"{folder}/", escape(name) if is_file else name, rotated_since=host.connected_at if follow else None)
    return named if is_file or (name != escape(name) and named.listing(host, ()).files) else None
