"""Plays the bundled recordings into a folder, as an agent's exporter would write them."""

import re
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import time_ns

from ..loaders.values import Json, as_dict, as_int, as_list, decode, encode

RECORDINGS = Path(__file__).parent / "recordings"

_ALREADY_THERE = 6  # so that the first screen has something to show
_SECONDS_BETWEEN_SPANS = 0.2
_SECONDS_BETWEEN_RUNS = 2
_TIME = re.compile(r'(?<=imeUnixNano":)\s*"?(\d+)"?')


@contextmanager
def playing(folder: str) -> Generator[None]:
    recordings = sorted(RECORDINGS.glob("*.jsonl"))
    for place, recording in enumerate(recordings[:_ALREADY_THERE]):
        ended_ns = time_ns() - (_ALREADY_THERE - 1 - place) * 120 * 10**9
        (Path(folder) / recording.name).write_bytes(_ending_at(recording, ended_ns).encode())
    stop = threading.Event()
    player = threading.Thread(target=_play, args=(recordings[_ALREADY_THERE:], Path(folder), stop), daemon=True)
    player.start()
    try:
        yield
    finally:
        stop.set()
        player.join()


def _play(recordings: list[Path], folder: Path, stop: threading.Event) -> None:
    for recording in recordings:
        if stop.wait(_SECONDS_BETWEEN_RUNS):
            return
        with (folder / recording.name).open("ab", buffering=0) as file:
            for _, request in sorted(_single_spans(_ending_at(recording, time_ns())), key=lambda pair: pair[0]):
                file.write(encode(request).encode() + b"\n")
                if stop.wait(_SECONDS_BETWEEN_SPANS):
                    return


def _ending_at(recording: Path, end_ns: int) -> str:
    text = recording.read_text(encoding="utf-8")
    shift = end_ns - max(map(int, _TIME.findall(text)))
    return _TIME.sub(lambda match: f'"{int(match[1]) + shift}"', text)


def _single_spans(lines: str) -> Iterator[tuple[int, Json]]:
    """An export request for each span, with the time at which the span ended."""
    for request in (as_dict(decode(line)) for line in lines.split("\n") if line):
        for group in map(as_dict, as_list(request.get("resourceSpans"))):
            for scope in map(as_dict, as_list(group.get("scopeSpans"))):
                for span in map(as_dict, as_list(scope.get("spans"))):
                    alone: Json = {"resourceSpans": [{**group, "scopeSpans": [{**scope, "spans": [span]}]}]}
                    yield as_int(span.get("endTimeUnixNano")) or 0, alone
