"""The receiver's process. It takes its orders on standard input and reports trouble on standard output."""

import asyncio
import os
import socket
import sys
from contextlib import AsyncExitStack
from pathlib import Path

import msgspec

from .http_transport import serve_http
from .intake import Intake
from .process import Orders
lazy from .grpc_transport import serve_grpc


async def _serve(orders: Orders) -> None:
    intake = Intake(Path(os.fsdecode(orders.folder)), _announce)
    async with AsyncExitStack() as servers:
        if orders.grpc_targets:
            await servers.enter_async_context(serve_grpc(intake, orders.grpc_targets))
        _announce("")
        sockets = [socket.socket(fileno=descriptor) for descriptor in orders.http_sockets]
        await servers.enter_async_context(serve_http(intake, sockets))
        await asyncio.to_thread(sys.stdin.buffer.read)


def _announce(trouble: str) -> None:
    os.write(sys.stdout.fileno(), " ".join(trouble.split()).encode(errors="replace") + b"\n")


if __name__ == "__main__":
    try:
        asyncio.run(_serve(msgspec.json.decode(sys.stdin.buffer.readline(), type=Orders)))
    except Exception as error:
        _announce(str(error))
        raise
