"""The sources as the user named them, each opened as a local file or folder."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from ..loaders.problems import InputError
from ..loaders.sources.feed import Feed, FeedState, Window
from ..loaders.sources.feeds import open_feed
from ..loaders.sources.files import as_label
from ..loaders.sources.tail import Root, SeenFile, local_root
lazy from ..loaders.sources.receiver import Receiver


class Sources:
    """Opening may prompt on the terminal, and raises InputError. `stack` closes what was opened."""

    def __init__(
        self, names: Sequence[str], stack: ExitStack, *, follow: bool, window: Window, listen: str | None
    ) -> None:
        self.follow = follow
        self.roots: list[Root] = []
        self.feeds: dict[Root, Feed] = {}
        self.states: dict[Root, FeedState] = {}
        self._receiver: Receiver | None = None
        self._standard_input: Root | None = None
        for name in dict.fromkeys(names):
            if feed := open_feed(name, follow=follow, window=window):
                stack.callback(feed.close)
                root = Root(str(feed.folder), is_folder=True)
                self.feeds[root], self.states[root] = feed, FeedState()
                self._standard_input = root if name == "-" else self._standard_input
            else:
                if listen is not None and self._receiver is None and not Path(name).is_file():
                    self._receiver = _receive(name, listen, stack)
                root = local_root(name)
            self.roots.append(root)
        if listen is not None and self._receiver is None:
            raise InputError("--listen needs a local folder among the sources, to keep what it receives in")
        for feed in self.feeds.values():
            feed.start()

    def poll(self) -> bool:
        """Whether any feed has something new to say."""
        before, self.states = self.states, {root: feed.state() for root, feed in self.feeds.items()}
        return self.states != before

    @property
    def name(self) -> str:
        """For messages. A feed says what to call it, since its URL may hold a password."""
        return ", ".join(
            self.feeds[root].label(Path(root.path)) if root in self.feeds else root.path for root in self.roots
        )

    @property
    def ended(self) -> bool:
        """Only feeds end. A local file can always grow."""
        return all(root in self.states and self.states[root].ended for root in self.roots)

    @property
    def may_change(self) -> bool:
        return self.follow or not all(state.ended for state in self.states.values())

    @property
    def caught_up(self) -> bool:
        return all(state.ended or (self.follow and state.caught_up) for state in self.states.values())

    @property
    def progress(self) -> float:
        """Of the slowest feed."""
        return min((state.progress or 0 for state in self.states.values() if not state.caught_up), default=1)

    @property
    def notices(self) -> tuple[str, ...]:
        notices = [state.notice for state in self.states.values()] + [self._receiver and self._receiver.notice]
        return tuple(notice for notice in notices if notice)

    @property
    def listening(self) -> tuple[str, ...]:
        return self._receiver.urls if self._receiver else ()

    def is_named(self, file: SeenFile) -> bool:
        """Whether the user asked for this very file, and not for a folder that holds it."""
        return not file.root.is_folder or self.is_stream(file)

    def is_stream(self, file: SeenFile) -> bool:
        """A program may print any amount of other things before its first span."""
        return file.root is self._standard_input

    def is_final(self, file: SeenFile) -> bool:
        """Whether the file is to be read as one that will not grow."""
        return self.states[file.root].ended if file.root in self.feeds else not self.follow

    def label(self, file: SeenFile) -> str:
        feed = self.feeds.get(file.root)
        return as_label(feed.label(Path(file.path)) if feed else file.path)

    def first_line(self, file: SeenFile) -> int | None:
        feed = self.feeds.get(file.root)
        return feed.first_line(Path(file.path)) if feed else 1


def _receive(folder: str, address: str, stack: ExitStack) -> Receiver:
    receiver = Receiver(Path(folder), address)
    receiver.start()
    stack.callback(receiver.close)
    return receiver
