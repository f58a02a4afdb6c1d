"""`[user@]host:path` as a feed: connects, polls, and reconnects."""

import posixpath
import time
from pathlib import Path

from ...problems import InputError
from ..background import BackgroundFeed
from ..feed import Window
from .host import Host
from .mirror import Mirror
from .selection import Folder, select
from .shell import Dropped, Shell

_POLL_SECONDS = 0.2
_SLOWEST_POLL_SECONDS = 5
_REST_PER_SEARCH = 4  # so that searching a large folder takes at most a fifth of one of the host's cores


class SshFeed(BackgroundFeed):
    def __init__(self, host: str, path: str, *, follow: bool, window: Window) -> None:
        """`host` is `[user@]host`, with an IPv6 address in brackets."""
        super().__init__(f"{host}:{path}", follow=follow)
        self._host_name = host
        self._path = path
        self._window = window
        self._shell: Shell | None = None
        self._host: Host | None = None
        self._next_look = 0.0

    def label(self, file: Path) -> str:
        origin = self._mirror.origins.get(file)
        return self._label_of(origin[0].name) if origin else self.name

    def first_line(self, file: Path) -> int | None:
        origin = self._mirror.origins.get(file)
        return origin[0].first_line(origin[1]) if origin else None

    def _connect(self) -> None:
        try:
            selection = select(self._log_in(may_prompt=True), self._path, follow=self._follow)
        except Dropped as error:
            raise InputError(f"{self.name}: {error}. Check that `ssh {self._host_name}` works.") from None
        if selection is None:
            raise InputError(f"{self.name}: no such file or folder on that host")
        self._shown_folder = self._path if isinstance(selection, Folder) else posixpath.dirname(self._path)
        self._mirror = Mirror(
            selection, self.folder, self._window, lambda name, cause: self._report(cause, self._label_of(name))
        )

    def _copy(self) -> None:
        self._keep_trying(self._mirror_files, Dropped, self._host_name)

    def _mirror_files(self) -> None:
        try:
            host = self._host or self._log_in(may_prompt=False)
            self._mirror.is_stale = True
            while self._step(host):
                pass
        finally:
            self._log_out()

    def _step(self, host: Host) -> bool:
        """False once there is nothing more to do."""
        mirror = self._mirror
        if mirror.is_behind and not (self._follow and time.monotonic() >= self._next_look):
            mirror.copy_some(host)
            self._recovered()
            if not self._state.caught_up:
                self._update(progress=mirror.copied_bytes / max(1, mirror.copied_bytes + mirror.missing_bytes))
        elif not self._follow and not mirror.is_stale:
            return False
        elif not self._closing.wait(self._next_look - time.monotonic()):
            began = time.monotonic()
            mirror.look(host)
            rest = min(max(_POLL_SECONDS, _REST_PER_SEARCH * (time.monotonic() - began)), _SLOWEST_POLL_SECONDS)
            self._next_look = time.monotonic() + rest
        if not mirror.is_behind and not mirror.is_stale:
            self._recovered()
            self._update(caught_up=True, progress=None)
        return not self._closing.is_set()

    def _log_in(self, *, may_prompt: bool) -> Host:
        self._shell = Shell(self._host_name.replace("[", "").replace("]", ""), may_prompt=may_prompt)
        self._host = Host(self._shell)
        return self._host

    def _log_out(self) -> None:
        if self._shell:
            self._shell.close()
        self._shell = self._host = None

    def _interrupt(self) -> None:
        if not self._thread.is_alive():
            self._log_out()
        elif shell := self._shell:
            shell.hang_up()

    def _label_of(self, name: str) -> str:
        return f"{self._host_name}:{posixpath.join(self._shown_folder, name)}" if name else self.name
