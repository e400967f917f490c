"""Listens for HTTP, and serves it on a background thread."""

import ipaddress
import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

import uvicorn

from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.errors import NewsfoldError, Unavailable
from newsfold.web.app import create_app
from newsfold.web.probes import Service
from newsfold.web.settings import HttpSettings
from newsfold.web.store import Store

log = logging.getLogger(__name__)

FINISH_SECONDS = 1  # For the requests in hand, on the way out.
STOP_SECONDS = 2
HEAD_BYTES = 256 * 1024  # Room for two ids of the greatest length, escaped.


def listen(settings: HttpSettings) -> socket.socket:
    """Bound before anything slow starts, so that a port in use is reported at once."""
    try:
        found = socket.getaddrinfo(settings.host.strip("[]"), settings.port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        listener = socket.create_server(address, family=family, dualstack_ipv6=address[0] == "::")
    except (OSError, ValueError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise NewsfoldError(f"cannot listen on --host {settings.host} --port {settings.port}: {cause}") from None
    # Connections inherit it. asyncio does not set it on this socket, and each answer would wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def serving(
    listener: socket.socket,
    settings: HttpSettings,
    redis_url: str,
    namespace_name: str,
    copies: CopySettings,
    service: Service | None = None,
) -> Iterator[None]:
    loopback = ipaddress.ip_address(listener.getsockname()[0]).is_loopback
    with closing(Store(redis_url, namespace_name, copies)) as store:
        with suppress(Unavailable), store.reading():
            pass  # A wrong URL or password is refused now. A Redis that is down may come back.
        config = uvicorn.Config(
            create_app(store, service, settings, loopback=loopback),
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            http="h11",
            h11_max_incomplete_event_size=HEAD_BYTES,
            server_header=False,
            timeout_graceful_shutdown=FINISH_SECONDS,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener.dup()],), name="http", daemon=True)
        thread.start()
        log.info("listening on %s", address(listener))
        if not (loopback or settings.token):
            log.warning("without --token, only /metrics, /healthz and /readyz answer on --host %s", settings.host)
        try:
            yield
        finally:
            server.should_exit = True
            thread.join(STOP_SECONDS)
