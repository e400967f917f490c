"""One request for a feed, bounded in time and size, that no redirect can turn against a private network."""

import base64
import gzip
import io
import socket
import ssl
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from email.message import Message
from functools import cache
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPResponse
from importlib.metadata import version
from typing import NamedTuple
from urllib.parse import SplitResult, quote, unquote, urljoin, urlsplit

from newsfold.consumers.feeds import addresses
from newsfold.consumers.feeds.listing import is_web_address
from newsfold.consumers.feeds.settings import FollowSettings
from newsfold.stream.errors import NewsfoldError

MAX_REDIRECTS = 5
_REDIRECTS = (301, 302, 303, 307, 308)
_PORTS = {"http": 80, "https": 443}
_ACCEPTED = "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9, */*;q=0.5"
_LEFT_UNESCAPED = "%/?=&:+,;@!$'()*~[]"


class Reply(NamedTuple):
    status: int
    headers: Message
    body: bytes
    url: str  # after any redirects
    is_public: bool


def fetch(url: str, conditions: dict[str, str], settings: FollowSettings) -> Reply:
    """Raises NewsfoldError if no whole reply comes."""
    deadline = time.monotonic() + settings.feed_timeout.total_seconds()
    listed, was_public = urlsplit(url), False
    try:
        for _ in range(MAX_REDIRECTS + 1):
            parts = urlsplit(url)
            with _connected(parts, was_public, deadline) as (connection, was_public):
                target = quote(f"{parts.path or '/'}{parts.query and '?'}{parts.query}", _LEFT_UNESCAPED)
                connection.request("GET", target, headers=_headers(parts, listed) | conditions)
                with connection.getresponse() as response:
                    if response.status not in _REDIRECTS:
                        body = _body(response, settings.max_feed_bytes) if response.status == HTTPStatus.OK else b""
                        if time.monotonic() >= deadline:  # The connection was cut, which looks like the reply's end.
                            raise TimeoutError
                        return Reply(response.status, response.headers, body, url, was_public)
                    url = urljoin(url, response.headers.get("Location", "").encode("latin-1").decode())
            if not is_web_address(url):
                raise NewsfoldError("it redirects to something other than a web address")
    except (OSError, HTTPException, ValueError, EOFError, zlib.error) as error:
        if isinstance(error, TimeoutError) or time.monotonic() >= deadline:
            raise NewsfoldError("no whole reply came in time (--feed-timeout)") from None
        raise NewsfoldError(f"cannot be fetched: {getattr(error, 'strerror', None) or repr(error)}") from None
    raise NewsfoldError(f"it redirects more than {MAX_REDIRECTS} times")


@contextmanager
def _connected(url: SplitResult, public_only: bool, deadline: float) -> Iterator[tuple[HTTPConnection, bool]]:
    """A connection, and whether it is to a public address. The name is resolved once, so what is checked is used."""
    host, port = url.hostname or "", url.port or _PORTS[url.scheme]
    allowed = [address for address in addresses.resolve(host, port) if not public_only or addresses.is_public(address)]
    if not allowed:
        raise NewsfoldError("it redirects from a public address to a private one, which is refused")
    plain, address = _first_open(allowed, port, deadline)
    # A socket's timeout starts again with each byte, so a slow reply is ended from outside.
    with plain, plain.dup() as handle, closing(HTTPConnection(host, port)) as connection:
        watchdog = threading.Timer(deadline - time.monotonic(), _cut, [handle])
        watchdog.daemon = True
        watchdog.start()
        try:
            plain.settimeout(None)
            connection.default_port = _PORTS[url.scheme]
            connection.sock = _tls().wrap_socket(plain, server_hostname=host) if url.scheme == "https" else plain
            yield connection, addresses.is_public(address)
        finally:
            watchdog.cancel()
            watchdog.join()


def _first_open(candidates: list[str], port: int, deadline: float) -> tuple[socket.socket, str]:
    failure: OSError = TimeoutError()
    for tried, address in enumerate(candidates):
        if (share := (deadline - time.monotonic()) / (len(candidates) - tried)) > 0:
            try:
                return socket.create_connection((address, port), share), address
            except OSError as error:
                failure = error
    raise failure


def _cut(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


def _headers(url: SplitResult, listed: SplitResult) -> dict[str, str]:
    headers = {"User-Agent": _agent(), "Accept": _ACCEPTED, "Accept-Encoding": "gzip", "Connection": "close"}
    if listed.username and (url.scheme, url.hostname, url.port) == (listed.scheme, listed.hostname, listed.port):
        login = f"{unquote(listed.username)}:{unquote(listed.password or '')}"
        headers["Authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"
    return headers


@cache
def _agent() -> str:
    return f"newsfold/{version('newsfold')} (feed reader)"


def _body(response: HTTPResponse, limit: int) -> bytes:
    body = response.read(limit + 1)
    if response.length and len(body) <= limit:
        raise NewsfoldError("the reply is cut short")
    if len(body) <= limit and body.startswith(b"\x1f\x8b"):
        body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(limit + 1)
    if len(body) > limit:
        raise NewsfoldError(f"the reply is larger than {limit:,} bytes (--max-feed-bytes)")
    return body
