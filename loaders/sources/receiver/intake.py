"""From a request's bytes to a line on disk, whichever transport brought it."""

import asyncio
import os
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path

import msgspec
from google.protobuf.message import Message

from ...formats import otlp_json
from ...formats.otlp_protobuf import decode_request
from ...reading.limits import MEGABYTE, RECORD_BYTES, TOO_LARGE, decode_record
from ...values import Json
from .signals import Signal

MOST_REQUEST_BYTES = 64 * MEGABYTE
MOST_WAITING_BYTES = 128 * MEGABYTE
_NOTICE_SECONDS = 10


class Refusal(Exception):
    """Nothing of the request was kept. An exporter sends it again if the status is 503."""

    def __init__(self, status: HTTPStatus, cause: str) -> None:
        super().__init__(cause)
        self.status = status


def too_large() -> Refusal:
    cause = f"the request is over the limit of {MOST_REQUEST_BYTES // MEGABYTE} MB; send smaller batches"
    return Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, cause)


class Intake:
    """`announce` tells the user what is being refused, and with an empty text that all is well again."""

    def __init__(self, folder: Path, announce: Callable[[str], None]) -> None:
        self._folder = folder
        self._announce = announce
        # No other receiver writes to our files, so taking back half a line cannot take anything else with it.
        self._stamp = f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{os.getpid()}"
        self._writer = ThreadPoolExecutor(max_workers=1)
        self._waiting_bytes = 0
        self._all_clear: asyncio.TimerHandle | None = None

    @contextmanager
    def admission(self) -> Generator[Callable[[int], None]]:
        """Gives a function to call with each amount of bytes that the request keeps in memory."""
        held = 0

        def hold(size: int) -> None:
            nonlocal held
            if self._waiting_bytes + size > MOST_WAITING_BYTES:
                raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "too many requests are waiting to be written")
            held += size
            self._waiting_bytes += size

        try:
            yield hold
        finally:
            self._waiting_bytes -= held

    async def accept(self, signal: Signal, unpack: Callable[[], bytes], *, is_json: bool) -> Message:
        """The response, once the request is in its file. Raises Refusal."""
        return await asyncio.wrap_future(self._writer.submit(lambda: self._keep(signal, unpack(), is_json)))

    def note(self, refusal: Refusal) -> None:
        if self._all_clear:
            self._all_clear.cancel()
        self._announce(f"receiver refused a request: {refusal}")
        self._all_clear = asyncio.get_running_loop().call_later(_NOTICE_SECONDS, self._announce, "")

    def _keep(self, signal: Signal, body: bytes, is_json: bool) -> Message:
        if signal.name == "metrics":
            return signal.response()
        try:
            request = _read_json(body, signal) if is_json else decode_request(body, signal.name)
        except ValueError as error:
            raise Refusal(HTTPStatus.BAD_REQUEST, f"the body is not OTLP {signal.name}: {error}") from None
        if not any(request.values()):
            return signal.response()
        if not otlp_json.FORMAT.recognises(request):
            return signal.response(partial_success={"error_message": f"the request has no {signal.nesting[0]}"})
        line = msgspec.json.encode(request) + b"\n"
        if len(line) > RECORD_BYTES:
            raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"as JSON, the {TOO_LARGE}")
        try:
            _append(self._folder / f"otlp-{signal.name}-{self._stamp}.jsonl", line)
        except OSError as error:
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, f"cannot write to the folder: {error.strerror}") from None
        return signal.response()


def _read_json(body: bytes, signal: Signal) -> dict[str, Json]:
    request = decode_record(body) if body else {}
    if not isinstance(request, dict):
        raise ValueError("it must be a JSON object")
    _check_nesting(request, signal.nesting)
    return request


def _check_nesting(holder: dict[str, Json], keys: Sequence[str]) -> None:
    items = holder.get(keys[0]) or []
    for item in items if isinstance(items, list) else [None]:
        if not isinstance(item, dict):
            raise ValueError(f"{keys[0]} must be a list of objects")
        if keys[1:]:
            _check_nesting(item, keys[1:])


def _append(path: Path, line: bytes) -> None:
    """All of the line or none of it. The file is opened each time, so that it can be moved or deleted at will."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        size = file.tell()
        try:
            rest = memoryview(line)
            while rest:
                rest = rest[file.write(rest) :]
        except OSError:
            file.truncate(size)
            raise
