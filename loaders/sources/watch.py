"""Hears from the operating system which paths have changed. Events are only hints: the store also looks on a timer."""

# Paths are strings here, to keep the spelling that the user gave.
# ruff: noqa: PTH118, PTH120

import os
import threading
from collections.abc import Callable, Sequence

lazy from watchfiles import watch  # pyright: ignore[reportUnknownVariableType]

from .tail import Root


class Watcher:
    """Calls `on_paths` from its own threads, with paths spelled as under their roots."""

    def __init__(self, roots: Sequence[Root], on_paths: Callable[[set[str]], None]) -> None:
        self._on_paths = on_paths
        self._stop = threading.Event()
        kinds = ([root for root in roots if root.is_folder], [root for root in roots if not root.is_folder])
        self._threads = [
            threading.Thread(target=self._watch, args=(kind,), name="watch", daemon=True) for kind in kinds if kind
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        self._stop.set()
        for thread in self._threads:
            if thread.is_alive():
                thread.join()

    def _watch(self, roots: Sequence[Root]) -> None:
        # A file is watched through its folder, or nothing would be heard of the file that replaces it.
        real = [(os.path.realpath(root.path), root) for root in roots]
        folders = {path if root.is_folder else os.path.dirname(path) for path, root in real}
        try:
            for events in watch(
                *folders,
                recursive=roots[0].is_folder,
                watch_filter=None,
                step=10,
                debounce=30,
                stop_event=self._stop,
                ignore_permission_denied=True,
            ):
                if paths := {path for _, changed in events if (path := _as_given(changed, real))}:
                    self._on_paths(paths)
        except OSError, RuntimeError:
            return  # out of watches, or a link that loops: the timer still finds every change


def _as_given(changed: str, roots: Sequence[tuple[str, Root]]) -> str | None:
    for real, root in roots:
        if changed == real:
            return root.path
        if changed.startswith(prefix := os.path.join(real, "")):
            return os.path.join(root.path, changed.removeprefix(prefix))
    return None
