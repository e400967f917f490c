"""Keeps clients that send half a request, or nothing, from using up the process's file descriptors.

uvicorn waits for them without end, and its own limit on connections turns the probes away too.
"""

import asyncio
import resource
import time

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

AMPLE_DESCRIPTORS = 4096


def most_connections() -> int:
    """Half of the descriptors. The rest are for Redis, Kafka and connections that have only just been accepted."""
    allowed = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return (allowed if 0 < allowed < AMPLE_DESCRIPTORS else AMPLE_DESCRIPTORS) // 2


def backlog() -> int:
    """asyncio accepts this many at each turn of its loop, and a few turns pass before room is made for them."""
    return most_connections() // 8


class HttpConnection(H11Protocol):
    """When there are too many, a newcomer replaces the one that has kept us waiting longest."""

    heard = 0.0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        if len(self.connections) >= most_connections():
            owing = (other for other in self.connections if isinstance(other, HttpConnection) and other.owes_request)
            if slowest := min(owing, key=lambda other: other.heard, default=None):
                self.connections.discard(slowest)
                slowest.transport.abort()
        self.heard = time.monotonic()
        super().connection_made(transport)

    def data_received(self, data: bytes) -> None:
        self.heard = time.monotonic()
        super().data_received(data)

    @property
    def owes_request(self) -> bool:
        return self.conn.their_state in (h11.IDLE, h11.SEND_BODY)
