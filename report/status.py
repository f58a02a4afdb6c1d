"""What the explorer says about the store as a whole: its header, and why its list is empty."""

import time

from ..analysis.plurals import counted
from ..store.summary import Progress, Snapshot
from .lines import Line, joined, line, spread, width_of
from .page import Row, row
from .safe import one_line

_PROGRESS_CELLS = 8
_SHORTEST_TITLE = 8
_NAME = line(("agentsight", "focus"), "  ")
_BULLET = line(("  · ", "dim"))


def status_line(
    snapshot: Snapshot, title: str, width: int, now_ns: int | None, paused: bool, problems_key: str
) -> Line:
    """`now_ns` is None unless the sources are being followed."""
    runs = counted(max(snapshot.total, len(snapshot.runs)), "run")
    counts = [
        line(f"{len(snapshot.runs):,} of {runs}" if snapshot.total > len(snapshot.runs) else runs),
        line((f"{snapshot.flagged:,} flagged", "warning")) if snapshot.flagged else (),
        line((f"{len(snapshot.hidden):,} hidden", "dim")) if snapshot.hidden else (),
    ]
    parts = [
        _state(snapshot, now_ns, paused),
        joined(", ", counts),
        _problems(snapshot, problems_key),
        line((time.strftime("%Z"), "dim")),
    ]
    right = joined("   ", parts)
    needed = _SHORTEST_TITLE + sum(map(len, snapshot.listening))
    name = _NAME if width - width_of(right) > width_of(_NAME) + needed + 2 else ()
    room = max(width - width_of(name) - width_of(right) - 2, _SHORTEST_TITLE)
    title = one_line(" ".join([title, *snapshot.listening]))
    return spread((*name, (title if len(title) <= room else f"…{title[1 - room :]}", "")), right, width)


def empty_rows(snapshot: Snapshot, waiting_for: str | None, terms: str) -> list[Row]:
    if snapshot.progress:
        said = [row(f"{snapshot.progress.stage.capitalize()}…")]
    elif terms:
        said = [row("No run matches.")]
    elif waiting_for is None:
        said = [row("There are no runs here. If you gave --since or --until, try without.")]
    elif snapshot.listening:
        urls = [row((url, "accent"), lead=_BULLET) for url in snapshot.listening]
        said = [row(("Waiting for traces in ", "strong"), (waiting_for, "focus"), ", and for OTLP at"), row(), *urls]
    else:
        said = [
            row(("Waiting for traces in ", "strong"), (waiting_for, "focus")),
            row(),
            row("Each run appears here as its spans arrive. To send some:"),
            row(),
            row("point an OpenTelemetry Collector's file exporter at the folder;", lead=_BULLET),
            row("or add ", ("--listen 4318", "accent"), " and export OTLP to that port;", lead=_BULLET),
            row("or copy in trace files or an agent's session logs.", lead=_BULLET),
            row(),
            row("To look around first, run ", ("agentsight-tui demo", "accent"), "."),
        ]
    return [row(), *said]


def _state(snapshot: Snapshot, now_ns: int | None, paused: bool) -> Line:
    if paused:
        return line((" paused ", "match"))
    if snapshot.progress:
        return _progress(snapshot.progress)
    if now_ns is None:
        return ()
    if snapshot.ended:
        return line(("○ input ended", "dim"))
    if snapshot.last_arrival_ns is None:
        return line(("● ", "accent"), ("watching", "dim"))
    # Coarse, so that an idle screen has next to nothing to write.
    seconds = (now_ns - snapshot.last_arrival_ns) // 10**9
    ago = "<1 min ago" if seconds < 60 else f"{seconds // 60} min ago" if seconds < 6000 else f"{seconds // 3600} h ago"
    return line(("● ", "accent"), (f"last span {'just now' if seconds < 10 else ago}", "dim"))


def _progress(progress: Progress) -> Line:
    done = round(progress.fraction * _PROGRESS_CELLS)
    bar = ("━" * done, "accent"), ("─" * (_PROGRESS_CELLS - done), "dim")
    return line((f"{progress.stage} ", "dim"), *bar, f" {progress.fraction:>3.0%}")


def _problems(snapshot: Snapshot, key: str) -> Line:
    if snapshot.problems:
        return line((f"{key} {counted(len(snapshot.problems), 'problem')}", "error"))
    return line((f"{key} {len(snapshot.passed_over):,} passed over", "dim")) if snapshot.passed_over else ()
