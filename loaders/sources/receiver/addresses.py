"""What `--listen` asks for, and the sockets for it."""

import errno
import re
import socket

from msgspec import Struct

from ...problems import InputError

_ADDRESS = re.compile(r"((?P<scheme>http|grpc)://)?((?P<host>[\w.-]*|\[[^\]]+\]):)?(?P<port>[0-9]{1,5})/?")
_LOOPBACK = ((socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1"))  # Node takes `localhost` for the second
_NO_IPV6 = (errno.EAFNOSUPPORT, errno.EADDRNOTAVAIL)


class Address(Struct, frozen=True):
    scheme: str
    host: str  # an IPv6 address is in brackets
    port: int

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}:{self.port}"


def parse_addresses(text: str) -> list[Address]:
    addresses: list[Address] = []
    for part in text.split(","):
        match = _ADDRESS.fullmatch(part.strip())
        if not match or int(match["port"]) > 65_535:
            raise InputError(f"--listen {text}: expected [HOST:]PORT or grpc://[HOST:]PORT, such as 4318")
        addresses.append(Address(match["scheme"] or "http", match["host"] or "localhost", int(match["port"])))
    return addresses


def listen_on(address: Address) -> list[socket.socket]:
    """Listening sockets that share one port. Raises InputError."""
    sockets: list[socket.socket] = []
    try:
        for family, host in _interfaces(address.host):
            port = sockets[0].getsockname()[1] if sockets else address.port
            try:
                sockets.append(socket.create_server((host, port), family=family))
            except OSError as error:
                if not sockets or error.errno not in _NO_IPV6:
                    raise
    except OSError as error:
        for opened in sockets:
            opened.close()
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"--listen: port {address.port} is in use. Stop what listens there, or choose another port."
            ) from None
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(f"--listen: cannot listen on {address.host}:{address.port}: {cause}") from None
    return sockets


def _interfaces(host: str) -> list[tuple[socket.AddressFamily, str]]:
    if host == "localhost":
        return list(_LOOPBACK)
    found = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    return sorted({(family, str(address[0])) for family, _, _, _, address in found})
