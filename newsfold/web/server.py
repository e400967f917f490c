"""Listens for HTTP, and serves it on a background thread."""

import ipaddress
import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import uvicorn

from newsfold.engine.index import Index
from newsfold.stream.errors import NewsfoldError, Unavailable
from newsfold.web.app import create_app
from newsfold.web.connections import HttpConnection, backlog
from newsfold.web.settings import HttpSettings
from newsfold.web.visit import NoWorkers, Service

log = logging.getLogger(__name__)

FINISH_SECONDS = 1  # For the requests in hand, on the way out.
STOP_SECONDS = 2
REFRESH_SECONDS = 1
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
    listener: socket.socket, settings: HttpSettings, index: Index, service: Service | None = None
) -> Iterator[None]:
    loopback = ipaddress.ip_address(listener.getsockname()[0]).is_loopback
    with suppress(Unavailable), index.connected():
        pass  # A wrong URL or password is refused now. A Redis that is down may come back.
    config = uvicorn.Config(
        create_app(index, service or NoWorkers(index), settings, loopback=loopback),
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        http=HttpConnection,
        backlog=backlog(),
        h11_max_incomplete_event_size=HEAD_BYTES,
        server_header=False,
        timeout_graceful_shutdown=FINISH_SECONDS,
    )
    server, stop = uvicorn.Server(config), threading.Event()
    thread = threading.Thread(target=server.run, args=([listener.dup()],), name="http", daemon=True)
    thread.start()
    # Beside workers, the catalog takes no time or memory until someone asks for a list.
    refresher = threading.Thread(target=_refresh, args=(index, stop, not service), name="catalog", daemon=True)
    refresher.start()
    log.info("listening on %s", address(listener))
    if not (loopback or settings.token):
        log.warning("without --token, only /metrics, /healthz and /readyz answer on --host %s", settings.host)
    try:
        yield
    finally:
        server.should_exit = True
        stop.set()
        thread.join(STOP_SECONDS)
        refresher.join(FINISH_SECONDS)


def _refresh(index: Index, stop: threading.Event, load: bool) -> None:
    """Keeps the catalog current, so that a request has little to catch up on."""
    while not stop.wait(0 if load else REFRESH_SECONDS):
        try:
            index.refresh_catalog(load=load)
        except Exception as error:  # The next request meets the same fault, and reports it.
            log.debug("cannot refresh the catalog: %s", error)
        load = False
