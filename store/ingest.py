"""The store's own thread. It owns all of the state; other threads post to it, and get snapshots back."""

import itertools
import math
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from ..loaders.problems import InputError
from ..loaders.sources.feed import Window
from ..loaders.sources.watch import Watcher
from .dispatch import Dispatcher
from .examination import Examiner
from .filtering import Filter
from .mailbox import Mailbox
from .pipeline import Pipeline
from .settings import StoreSettings
from .sources import Sources
from .summary import Progress, Snapshot
lazy from .index.cache import Cache
lazy from .index.saving import Saving

_BUSY_PUBLISH_SECONDS = 0.25
_LIVE_PUBLISH_SECONDS = 0.015
_FIRST_PUBLISH_SECONDS = 0.03
_FEED_POLL_SECONDS = 0.03
_SAVE_SECONDS = 300
_PREVIEW_SECONDS = 0.012
_FIRST_LOOK_BYTES = 1 << 20
_LONG_LINE_BYTES = 8 << 20
_MOST_LOOKS = 4
_SCREENFUL = 30
# Looking at every file may take this share of a core.
_SCANNING_SHARE = 0.05
_QUICK_SCAN_SECONDS = 0.025


class Ingest:
    def __init__(
        self,
        sources: Sources,
        examiner: Examiner,
        settings: StoreSettings,
        window: Window,
        wanted: Filter,
        on_change: Callable[[Snapshot], None] | None,
    ) -> None:
        self.snapshot = Snapshot(progress=Progress("reading", 0))
        self.caught_up = False
        self.saving: Saving | None = None
        self._sources = sources
        self._settings = settings
        self._small = int(settings.small_megabytes * 2**20)
        self._on_change = on_change
        self._is_watched = on_change is not None or sources.follow
        self._new_pipeline = partial(Pipeline, sources, examiner, window, itertools.count(1))
        self.pipeline = self._new_pipeline()
        self._mailbox = Mailbox()
        self._dispatcher = Dispatcher(settings, examiner.scratch, self._mailbox.tell)
        self._watcher: Watcher | None = None
        self._due = {"scan": math.inf, "feeds": 0.0, "silence": 0.0, "publish": 0.0, "save": 0.0}
        self._scan_seconds = 0.0
        self._was_listed = False
        self._closing = False
        self._error: str | None = None
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(wanted,), name="ingest", daemon=True)
        self._thread.start()

    @property
    def is_listed(self) -> bool:
        """But for the few lines that may have come in the last moment."""
        return self.pipeline.is_listed or (self.caught_up and self.pipeline.reading.backlog.is_trickling)

    def has_finished(self, *, analysed: bool = True) -> bool:
        """Raises InputError as soon as it is clear that the sources are no good."""
        finished = (self.caught_up and self.pipeline.is_done) if analysed else self.pipeline.is_filtered
        if finished or self.pipeline.board.refused:
            self.raise_if_unread()
        return finished

    def raise_if_unread(self) -> None:
        if error := self.pipeline.board.error(self.pipeline.is_listed and not self.pipeline.examiner.following):
            raise InputError(error)

    def tell(self, order: Callable[[], object]) -> None:
        self._mailbox.tell(order)

    def close(self, *, patiently: bool) -> None:
        """`patiently` waits for the index's tables, if they are being written."""
        if patiently and self._thread is not threading.current_thread():
            with_tables = self._mailbox.post(lambda: self.saving is None or not self.saving.under_way or None)
            while not (with_tables.done() or self._stopped.wait(0.005)):
                pass
        self._closing = True
        self._mailbox.tell(lambda: None)
        if self._thread is not threading.current_thread():
            self._thread.join()

    def ask[T](self, question: Callable[[], T | None], on_progress: Callable[[Progress], None] | None = None) -> T:
        """Put a question on the store's thread, again after each bit of work until it has an answer other than None."""
        if self._thread is threading.current_thread():
            if (answer := question()) is None:
                raise RuntimeError("on_change cannot wait for the store")
            return answer
        future = self._mailbox.post(question)
        while True:
            try:
                return future.result(0.1)
            except TimeoutError:
                if self._stopped.is_set() and not future.done():
                    raise InputError(self._error or "the store is closed") from None
                if on_progress and self.snapshot.progress:
                    on_progress(self.snapshot.progress)

    def publish(self) -> Snapshot:
        pipeline = self.pipeline
        pipeline.triage()
        busy = not self.caught_up or pipeline.reading.pending + pipeline.judging.pending > self._small
        if self._on_change and not pipeline.is_listed:
            pipeline.board.preview(pipeline.examiner, _PREVIEW_SECONDS * (4 if self.snapshot.runs else 1))
        if self._is_watched or pipeline.is_filtered:
            pipeline.board.update_rows()
        snapshot = pipeline.board.snapshot()
        snapshot = replace(
            snapshot,
            progress=pipeline.progress() if busy or not pipeline.filtering.is_done else None,
            last_arrival_ns=pipeline.last_arrival_ns,
            notices=self._notices(),
            error=self._error or pipeline.board.error(pipeline.is_listed and not pipeline.examiner.following),
            ended=self._sources.follow and not pipeline.examiner.following and pipeline.is_done,
        )
        self._due["publish"] = time.monotonic() + (_BUSY_PUBLISH_SECONDS if busy else _LIVE_PUBLISH_SECONDS)
        if snapshot != self.snapshot:
            self.snapshot = snapshot
            if self._on_change:
                self._on_change(snapshot)
        return snapshot

    def _run(self, wanted: Filter) -> None:
        try:
            self._begin(wanted)
            while not self._closing:
                self._turn()
            if self.saving and (self.saving.unsaved > self._small // 4 or self.saving.under_way):
                self._dispatcher.close()
                self.saving.save_catalog()
        except Exception as error:  # those who wait must hear of it, whatever it was
            self._error = f"reading stopped: {error!r}"
            self.snapshot = replace(self.snapshot, error=self._error, progress=None)
            if self._on_change:
                self._on_change(self.snapshot)
        finally:
            self._dispatcher.close()
            self.pipeline.keeping.close()
            if self._watcher:
                self._watcher.close()
            self._stopped.set()

    def _begin(self, wanted: Filter) -> None:
        self._sources.poll()
        self._set_up(wanted)
        self._due["publish"] = time.monotonic() + _FIRST_PUBLISH_SECONDS
        backlog = self.pipeline.reading.pending
        if self._on_change and backlog > min(self._small, _FIRST_LOOK_BYTES):
            self._first_look()
        if backlog > self._small and not self._sources.feeds and (folder := self._settings.usable_cache_folder()):
            self._due["publish"] = time.monotonic() + _BUSY_PUBLISH_SECONDS
            self._open_cache(folder, wanted)

    def _set_up(self, wanted: Filter) -> None:
        self.pipeline.filtering.narrow(wanted)
        self.pipeline.judging.everything = self._is_watched
        self._scan()

    def _first_look(self) -> None:
        """Show the newest runs before anything slower starts."""
        reading = self.pipeline.reading
        give_up = time.monotonic() + _BUSY_PUBLISH_SECONDS
        while reading.backlog.has_work and time.monotonic() < give_up:
            looks = 1 if len(self.pipeline.catalog.entries) >= _SCREENFUL else _MOST_LOOKS
            if reading.done >= looks * _FIRST_LOOK_BYTES:
                break
            room = _FIRST_LOOK_BYTES - reading.done % _FIRST_LOOK_BYTES
            task = reading.take(room, here=True)
            if reading.in_flight <= _LONG_LINE_BYTES:
                self._dispatcher.run_here(task)
            else:  # a worker has a core to itself, while this process imports the screen
                self._dispatcher.run_alone(task)
                while reading.in_flight and not self._closing:
                    self._mailbox.listen(_BUSY_PUBLISH_SECONDS)
        self.publish()

    def _open_cache(self, folder: Path, wanted: Filter) -> None:
        cache = Cache(folder, [root.path for root in self._sources.roots], self._settings.cache_megabytes)
        saved = cache.read()
        if saved is not None and self.pipeline.catalog.entries:
            self.pipeline.keeping.close()
            self.pipeline = self._new_pipeline()
            self._set_up(wanted)
        pipeline = self.pipeline
        self.saving = Saving(
            cache, pipeline.catalog, pipeline.reading, pipeline.judging, pipeline.examiner.scratch.spool
        )
        pipeline.judging.wants_rows = cache.prepare()
        if saved is not None:
            self.saving.restore(saved)

    def _turn(self) -> None:
        worked = self._dispatcher.dispatch(self.pipeline, small=self._small, live=self._on_change is not None)
        if not worked and self.pipeline.is_done:
            worked = self._settle()
        now = time.monotonic()
        just_listed = self.pipeline.is_listed and not self._was_listed
        self._was_listed |= just_listed
        if (now >= self._due["publish"] or just_listed) and (self._is_stale() or self.snapshot.progress):
            self.publish()
        self._mailbox.answer()
        worked = worked or (self.pipeline.is_done and self.pipeline.keeping.copy_some())
        self._mailbox.listen(0 if worked else self._patience())
        self._keep_time()

    def _settle(self) -> bool:
        """All that was known is done. Returns whether that brought more work."""
        pipeline = self.pipeline
        if pipeline.examiner.following and self._sources.ended:
            pipeline.stop_following()
        elif not self.caught_up:
            pipeline.review_silence()
        if not pipeline.is_done:
            return True
        if not self.caught_up or (
            self.snapshot.ended is False and not pipeline.examiner.following and self._sources.follow
        ):
            self.caught_up = True
            pipeline.judging.wants_rows = False
            self.publish()
        if self.saving and time.monotonic() >= self._due["save"] and self.saving.unsaved > self._small // 4:
            self._due["save"] = time.monotonic() + _SAVE_SECONDS
            self._dispatcher.run_last(self.saving.start())
        return False

    def _is_stale(self) -> bool:
        return self.pipeline.board.is_stale or self.snapshot.notices != self._notices()

    def _notices(self) -> tuple[str, ...]:
        notice = self.pipeline.silence.notice
        return (*self._sources.notices, notice) if notice and not self._sources.notices else self._sources.notices

    def _patience(self) -> float:
        """How long nothing needs doing."""
        if self._dispatcher.can_dispatch(self.pipeline):
            return 0
        timers = ["scan"]
        timers += ["feeds"] if self._sources.feeds else []
        timers += ["silence"] if self.pipeline.judging.open else []
        timers += ["publish"] if self._is_stale() or not self.pipeline.is_done else []
        return min(1, max(0.001, min(self._due[timer] for timer in timers) - time.monotonic()))

    def _keep_time(self) -> None:
        now = time.monotonic()
        # To set watches takes as long as a few looks at every file, so in a large folder the listing goes first.
        is_due = self.pipeline.is_listed or (self.snapshot.runs and self._scan_seconds < _QUICK_SCAN_SECONDS)
        if self._sources.follow and self._watcher is None and is_due:
            self._watcher = Watcher(self._sources.roots, lambda paths: self.tell(partial(self._check, paths)))
            self._watcher.start()
            # For what happened before it was watching. Where a look is slow, it must not hold up the listing.
            self._due["scan"] = min(self._due["scan"], now + max(0.1, self._scan_seconds / _SCANNING_SHARE))
        if self._sources.feeds and now >= self._due["feeds"]:
            self._due["feeds"] = now + _FEED_POLL_SECONDS if not self._sources.ended else math.inf
            if self._sources.poll():
                self._scan()
                self.pipeline.reading.feeds_changed()
                self.pipeline.board.outdated = True
        if now >= self._due["scan"]:
            self._scan()
        if now >= self._due["silence"] and self.pipeline.is_listed:
            self._due["silence"] = now + self.pipeline.silence.period
            self.pipeline.review_silence()
        self._dispatcher.rest()

    def _scan(self) -> None:
        reading, started = self.pipeline.reading, time.monotonic()
        unreadable = reading.tail.unreadable
        reading.apply(reading.tail.scan())
        reading.live = self._sources.follow and self._sources.caught_up
        self.pipeline.board.outdated |= unreadable != reading.tail.unreadable
        self._scan_seconds = time.monotonic() - started
        pause = max(self._settings.poll_seconds, self._scan_seconds / _SCANNING_SHARE)
        self._due["scan"] = started + pause if self._sources.may_change else math.inf

    def _check(self, paths: set[str]) -> None:
        reading = self.pipeline.reading
        reading.apply(reading.tail.check(paths))
