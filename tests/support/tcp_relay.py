"""A network between two loopback ports that a test can make fail."""

import select
import socket
import threading
from contextlib import suppress


class Relay:
    """Forwards connections to a port. `allowance` is how many more bytes may come back before the network fails."""

    def __init__(self, port):
        self.allowance = float("inf")
        self._target = ("127.0.0.1", port)
        self._listening = socket.create_server(("127.0.0.1", 0))
        self.port = self._listening.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._listening.shutdown(socket.SHUT_RDWR)
        self._listening.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._forward, args=(self._listening.accept()[0],), daemon=True).start()

    def _forward(self, client):
        with suppress(OSError), client, socket.create_connection(self._target) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while self.allowance > 0:
                for ready in select.select([client, server], [], [], 0.05)[0]:
                    if not (data := ready.recv(65536)):
                        return
                    (client if ready is server else server).sendall(data)
                    self.allowance -= len(data) * (ready is server)
