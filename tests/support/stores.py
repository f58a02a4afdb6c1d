"""Opening a store in a test, and waiting for what it shows."""

import threading
from contextlib import contextmanager

from builders import START_NS, Script
from msgspec.structs import replace

from agentsight_tui.store.settings import StoreSettings
from agentsight_tui.store.store import Store

# With nothing counted as small, the cache is used; with no workers, all of it stays in this process.
CACHED = StoreSettings(small_megabytes=0, workers=0)
IN_WORKERS = StoreSettings(small_megabytes=0, workers=2, cache=False)


def order(number=0, **options):
    """A quiet run of four spans. A higher number is a later run."""
    script = Script(start_ns=START_NS + number * 10**10, **options)
    return script.user(f"Where is order {number}?").call("track", {"id": number}, {"state": "sent"}).reply("Sent.")


def looping(number=0, **options):
    script = Script(start_ns=START_NS + number * 10**10, **options).user("Find it")
    for _ in range(4):
        script.call("search", {"q": "bolt"}, {"hits": ["none of use"]})
    return script.reply("I could not find it.")


@contextmanager
def opened(*sources, **options):
    with Store([str(source) for source in sources], **options) as store:
        store.start()
        yield store


def read(*sources, **options):
    with opened(*sources, **options) as store:
        return store.wait()


def facts(snapshot):
    """All that a snapshot says, but for the revisions."""
    return [replace(run, revision=0) for run in (*snapshot.runs, *snapshot.hidden)], list(snapshot.problems)


class Followed:
    def __init__(self, *sources, settings=None, follow=True, **options):
        settings = settings or StoreSettings(poll_seconds=0.02)
        self.store = Store([str(source) for source in sources], follow=follow, settings=settings, **options)
        self.seen = []
        self._changed = threading.Condition()

    def __enter__(self):
        self.store.start(self._on_change)
        return self

    def __exit__(self, *_):
        self.store.close()

    def _on_change(self, snapshot):
        with self._changed:
            self.seen.append(snapshot)
            self._changed.notify_all()

    def until(self, holds):
        with self._changed:
            assert self._changed.wait_for(lambda: self.seen and holds(self.seen[-1]), 30), self.seen[-1:]
            return self.seen[-1]

    def until_spans(self, *counts):
        """Of each run, newest first, once it is analysed."""
        return self.until(lambda snapshot: [run.analysed and run.spans for run in snapshot.runs] == list(counts))
