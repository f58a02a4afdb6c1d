"""Which kind of source a command-line argument names."""

from .feed import Feed, Window


def open_feed(source: str, *, follow: bool, window: Window) -> Feed | None:
    """The feed for a source, not yet started, or None for a local path. Raises InputError."""
    if source == "-":
        from .stdin import StdinFeed

        return StdinFeed(follow=follow)
    return None
