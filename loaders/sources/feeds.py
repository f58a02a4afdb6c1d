"""Which kind of source a command-line argument names."""

import os
import re
from importlib.util import find_spec

from ..problems import InputError
from .feed import Feed, Window
lazy from .clickhouse.feed import ClickHouseFeed
lazy from .ssh.feed import SshFeed
lazy from .stdin import StdinFeed

_URL = re.compile(r"([a-z][a-z0-9+]*)://", re.IGNORECASE)
# Narrow on purpose: `ssh` hands the user and host to a ProxyCommand's shell, and a leading dash makes an option.
_SSH = re.compile(r"(?P<host>(\w[\w.@+-]*@)?(\w[\w.-]*|\[[0-9a-fA-F:.]+(%\w+)?\])):(?P<path>.*)", re.DOTALL)


def open_feed(source: str, *, follow: bool, window: Window) -> Feed | None:
    """The feed for a source, not yet started, or None for a local path. Raises InputError."""
    if source == "-":
        return StdinFeed(follow=follow)
    if os.path.lexists(source):
        return None
    if url := _URL.match(source):
        if url[1].lower() not in ("clickhouse", "clickhouses"):
            raise InputError(f"{url[0]} is no source. Give a path, `-`, `[user@]host:path` or a clickhouse:// URL.")
        if not find_spec("clickhouse_connect"):
            raise InputError(f"{url[0]} needs an extra: pip install 'agentsight-tui[clickhouse]'")

        return ClickHouseFeed(source, follow=follow, window=window)
    if remote := _SSH.fullmatch(source):
        return SshFeed(remote["host"], remote["path"], follow=follow, window=window)
    return None
