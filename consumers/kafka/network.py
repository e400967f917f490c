"""kafka-python's network layer, with four faults of release 3.0 mended."""

import ssl
from functools import partial
from typing import Any

from kafka import errors
from kafka.net.compat import KafkaNetClient
from kafka.net.manager import KafkaConnectionManager
from kafka.net.selector import NetworkSelector

REFUSED_LOGINS = (errors.SaslAuthenticationFailedError, errors.UnsupportedSaslMechanismError)
READ_BYTES = 1 << 20


def network(**configuration: Any) -> Any:
    selector = NetworkSelector(**configuration)
    manager = _Manager(selector, **configuration)
    manager.cluster.config["allow_auto_create_topics"] = False  # The clients' own option never gets here.
    return KafkaNetClient(selector, manager)


class _Manager(KafkaConnectionManager):  # type: ignore[misc]
    refusal: Exception | None = None

    def get_connection(self, node_id: Any, *arguments: Any, **options: Any) -> Any:
        """Give up on a refused first login. The library would try it again and again, and then report a timeout."""
        if self.refusal and not self.bootstrapped:
            raise self.refusal
        connection = super().get_connection(node_id, *arguments, **options)
        if not self.bootstrapped:
            connection.init_future.add_errback(self._remember)
        return connection

    def _remember(self, error: Exception) -> None:
        if isinstance(error, REFUSED_LOGINS):
            self.refusal = error

    async def _build_transport(self, *arguments: Any, **options: Any) -> Any:
        transport = await super()._build_transport(*arguments, **options)
        transport._sock_recv = partial(_receive, transport._sock)
        return transport


def _receive(socket: Any) -> tuple[bytes, Exception | None]:
    """What has arrived, or else why the connection is over.

    The library reads 4 KiB at a time, waiting for the interpreter's lock after each read, and drops the last words
    of a broker that hangs up, such as why it refused a login.
    """
    chunks = []
    try:
        while chunk := socket.recv(READ_BYTES):
            chunks.append(chunk)
        error = errors.KafkaConnectionError("the broker closed the connection")
    except (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError):
        error = None
    except OSError as cause:
        error = errors.KafkaConnectionError(cause)
    return b"".join(chunks), None if chunks else error
