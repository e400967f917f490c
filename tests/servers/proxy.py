"""A TCP proxy on loopback, such as a managed service puts before its servers."""

import socket
import socketserver
import threading
from contextlib import suppress

from tests.servers.process import HOST, free_port

READ_BYTES = 1 << 16


class Proxy(socketserver.ThreadingTCPServer):
    """A new connection goes to the `server` of that moment. `rewrite` gets each piece of a reply."""

    daemon_threads = allow_reuse_address = True

    def __init__(self, server, rewrite=bytes):
        super().__init__((HOST, port := free_port()), None)
        self.server, self._rewrite, self.address = server, rewrite, f"{HOST}:{port}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def finish_request(self, request, _):
        with suppress(OSError), socket.create_connection((HOST, self.server.port)) as upstream:
            threading.Thread(target=_copy, args=(request, upstream, bytes), daemon=True).start()
            _copy(upstream, request, self._rewrite)

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


def _copy(source, target, rewrite):
    with suppress(OSError):
        while data := source.recv(READ_BYTES):
            target.sendall(rewrite(data))
        target.shutdown(socket.SHUT_WR)
