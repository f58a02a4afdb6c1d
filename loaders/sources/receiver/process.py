"""Runs the server in a process of its own, so that converting a flood of spans never holds up the screen."""

import os
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO

import msgspec

from ...problems import InputError
from .addresses import Address, listen_on, parse_addresses

_FINISH_SECONDS = 3


class Orders(msgspec.Struct, frozen=True):
    """The first line of the server's standard input. It stops when that closes, so it never outlives its parent."""

    folder: bytes
    http_sockets: list[int]
    grpc_targets: list[str]


class Receiver:
    """Appends what exporters send to OTLP JSON Lines files in `folder`. `address` is the text of `--listen`."""

    def __init__(self, folder: Path, address: str) -> None:
        self._folder = folder
        self._addresses = parse_addresses(address)
        self._server: subprocess.Popen[bytes] | None = None
        self.urls: tuple[str, ...] = ()
        self.notice: str | None = None

    def start(self) -> None:
        """Raises InputError. HTTP ports are open on return: requests wait in them while the server loads."""
        if any(address.scheme == "grpc" for address in self._addresses) and not find_spec("grpc"):
            raise InputError("--listen: OTLP/gRPC needs an extra: pip install 'agentsight-tui[grpc]'")
        with ExitStack() as opened:
            bound = [(address, [*map(opened.enter_context, listen_on(address))]) for address in self._addresses]
            self._make_folder()
            self.urls = tuple(
                str(Address(address.scheme, address.host, sockets[0].getsockname()[1])) for address, sockets in bound
            )
            http = [one.fileno() for address, sockets in bound if address.scheme == "http" for one in sockets]
            grpc = [_hand_over(one) for address, sockets in bound if address.scheme == "grpc" for one in sockets]
            self._launch(Orders(os.fsencode(self._folder), http, grpc))

    def close(self) -> None:
        server, self._server = self._server, None
        if server and server.stdin:
            with suppress(BrokenPipeError):
                server.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                server.wait(_FINISH_SECONDS)
            server.kill()
            server.wait()

    def _make_folder(self) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{self._folder}: --listen needs a folder to write to: {error.strerror}") from None
        if not os.access(self._folder, os.W_OK | os.X_OK):
            raise InputError(f"{self._folder}: --listen needs a folder to write to: Permission denied")

    def _launch(self, orders: Orders) -> None:
        server = self._server = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pass_fds=orders.http_sockets,
            start_new_session=True,
        )
        assert server.stdin and server.stdout
        server.stdin.write(msgspec.json.encode(orders) + b"\n")
        server.stdin.flush()
        if orders.grpc_targets and (first := server.stdout.readline()) != b"\n":
            self.close()
            server.stdout.close()
            raise InputError(f"--listen: {first.decode().strip() or 'the receiver did not start'}")
        threading.Thread(target=self._relay, args=(server.stdout,), name="receiver notices", daemon=True).start()

    def _relay(self, notices: IO[bytes]) -> None:
        """Each line is the server's present trouble; an empty one means none."""
        with notices:
            for line in notices:
                self.notice = line.decode().strip() or None
        if self._server:
            self.notice = f"receiver stopped: {self.notice}" if self.notice else "receiver stopped"


def _hand_over(listening: socket.socket) -> str:
    """gRPC cannot adopt a socket, so this one only proved that the port is free."""
    host, port = listening.getsockname()[:2]
    listening.close()
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
