"""OTLP/HTTP."""

import asyncio
import gzip
import io
import socket
import zlib
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import asynccontextmanager
from http import HTTPStatus

from aiohttp import web
from google.protobuf.json_format import MessageToJson
from google.protobuf.message import Message
from google.rpc.status_pb2 import Status

from .intake import MOST_REQUEST_BYTES, Intake, Refusal, too_large
from .signals import SIGNALS, Signal

_PROTOBUF = "application/x-protobuf"
_JSON = "application/json"
_ROUTES = {f"/v1/{signal.name}": signal for signal in SIGNALS}
_BODY_SECONDS = 60
_HEADERS = {HTTPStatus.SERVICE_UNAVAILABLE: {"Retry-After": "1"}, HTTPStatus.METHOD_NOT_ALLOWED: {"Allow": "POST"}}


def _gunzip(body: bytes) -> bytes:
    return gzip.GzipFile(fileobj=io.BytesIO(body)).read(MOST_REQUEST_BYTES + 1)


def _inflate(body: bytes) -> bytes:
    stream = zlib.decompressobj()
    plain = stream.decompress(body, MOST_REQUEST_BYTES + 1)
    if not stream.eof and len(plain) <= MOST_REQUEST_BYTES:
        raise EOFError("the data ends early")
    return plain


_ENCODINGS: dict[str, Callable[[bytes], bytes]] = {"identity": bytes, "gzip": _gunzip, "deflate": _inflate}


@asynccontextmanager
async def serve_http(intake: Intake, sockets: Sequence[socket.socket]) -> AsyncGenerator[None]:
    async def answer(request: web.BaseRequest) -> web.Response:
        try:
            return _response(request, HTTPStatus.OK, await _export(intake, request))
        except Refusal as refusal:
            intake.note(refusal)
            return _response(request, refusal.status, Status(message=str(refusal)))

    runner = web.ServerRunner(web.Server(answer, access_log=None, auto_decompress=False), shutdown_timeout=1)
    await runner.setup()
    try:
        for listening in sockets:
            await web.SockSite(runner, listening).start()
        yield
    finally:
        await runner.cleanup()


async def _export(intake: Intake, request: web.BaseRequest) -> Message:
    signal = _signal_of(request)
    encoding = request.headers.get("Content-Encoding", "").lower() or "identity"
    if request.content_type not in (_PROTOBUF, _JSON):
        raise Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"the Content-Type must be {_PROTOBUF} or {_JSON}")
    if encoding not in _ENCODINGS:
        raise Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "the Content-Encoding must be gzip, deflate or none")
    if (request.content_length or 0) > MOST_REQUEST_BYTES:
        raise too_large()
    if request.headers.get("Expect", "").lower() == "100-continue":
        await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    with intake.admission() as hold:
        body = await _read_body(request, hold)
        return await intake.accept(signal, lambda: _unpack(body, encoding), is_json=request.content_type == _JSON)


def _signal_of(request: web.BaseRequest) -> Signal:
    if request.path not in _ROUTES:
        raise Refusal(HTTPStatus.NOT_FOUND, f"no such path; send to {', '.join(_ROUTES)}")
    if request.method != "POST":
        raise Refusal(HTTPStatus.METHOD_NOT_ALLOWED, "OTLP is sent with POST")
    return _ROUTES[request.path]


async def _read_body(request: web.BaseRequest, hold: Callable[[int], None]) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.content.iter_any():
                if len(body) + len(chunk) > MOST_REQUEST_BYTES:
                    raise too_large()
                hold(len(chunk))
                body += chunk
    except TimeoutError:
        raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, f"the body took over {_BODY_SECONDS} s to arrive") from None
    return bytes(body)


def _unpack(body: bytes, encoding: str) -> bytes:
    try:
        plain = _ENCODINGS[encoding](body)
    except (OSError, EOFError, zlib.error) as error:
        raise Refusal(HTTPStatus.BAD_REQUEST, f"the body is not valid {encoding}: {error}") from None
    if len(plain) > MOST_REQUEST_BYTES:
        raise too_large()
    return plain


def _response(request: web.BaseRequest, status: HTTPStatus, message: Message) -> web.Response:
    if request.content_type == _PROTOBUF:
        content_type, body = _PROTOBUF, message.SerializeToString()
    else:
        content_type, body = _JSON, MessageToJson(message, indent=None).encode()
    return web.Response(status=status, body=body, content_type=content_type, headers=_HEADERS.get(status))
