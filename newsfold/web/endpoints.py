"""Turns a plain function into a route."""

import inspect
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Message

from newsfold.engine.index import Index
from newsfold.engine.store import TURN_SECONDS
from newsfold.web.access import require_writer
from newsfold.web.parameters import arguments
from newsfold.web.settings import HttpSettings
from newsfold.web.threads import Threads
from newsfold.web.visit import Service, Visit

MAX_BODY_BYTES = 64_000_000
LOOKUP_THREADS, LISTING_THREADS, COMPARING_THREADS, WRITING_THREADS = 16, 8, 2, 8
WAIT_SECONDS = 30

Work = Literal["lookup", "listing", "comparing", "writing"]


class Endpoint(NamedTuple):
    """`view` takes a `Visit`, then parameters by name. One that takes a `body` or a `form` answers POST."""

    path: str
    view: Callable[..., Any]
    work: Work = "listing"  # Each kind has its own threads, so that a crowd of one leaves the others free.
    one_article: bool = False  # Its body is no larger than one.

    @property
    def posted(self) -> str | None:
        return next((name for name in ("body", "form") if name in inspect.signature(self.view).parameters), None)

    @property
    def method(self) -> str:
        return "POST" if self.posted else "GET"


class Router:
    def __init__(self, index: Index, service: Service, settings: HttpSettings) -> None:
        self._index, self._service, self._settings = index, service, settings
        self._threads = {
            "lookup": Threads(LOOKUP_THREADS, WAIT_SECONDS),
            "listing": Threads(LISTING_THREADS, WAIT_SECONDS),
            "comparing": Threads(COMPARING_THREADS, TURN_SECONDS),
            "writing": Threads(WRITING_THREADS, WAIT_SECONDS),
        }

    def visit(self, request: Request) -> Visit:
        site = f"{request.scope['scheme']}://{request.headers.get('host', 'localhost')}"
        address = f"{request.scope['path']}?{request.scope['query_string'].decode('latin-1')}".removesuffix("?")
        return Visit(self._index, self._service, bool(self._settings.write_token), site, address)

    def route(self, endpoint: Endpoint, respond: Callable[[Visit, Any], Response]) -> Route:
        posted = endpoint.posted
        most_bytes = self._index.inputs.max_article_bytes if endpoint.one_article else MAX_BODY_BYTES

        def answer(visit: Visit, given: dict[str, Any]) -> Response:
            with visit.index.connected():  # Every view gives the same 503 while Redis is away.
                found = endpoint.view(visit, **given)
            return found if isinstance(found, Response) else respond(visit, found)

        async def handle(request: Request) -> Response:
            if endpoint.work == "writing":
                require_writer(request.headers, self._settings)
            visit, given = self.visit(request), arguments(endpoint.view, request.query_params, request.path_params)
            bounded = _bounded(request, most_bytes)
            try:
                if posted == "body":
                    given["body"] = await bounded.body()
                elif posted == "form":
                    given["form"] = await bounded.form(max_part_size=most_bytes)
                return await self._threads[endpoint.work].run(lambda: answer(visit, given))
            except ClientDisconnect:
                raise HTTPException(400, "the request was cut short") from None
            finally:
                await bounded.close()

        return Route(endpoint.path, handle, methods=[endpoint.method])


def _bounded(request: Request, most_bytes: int) -> Request:
    """The same request, whose body is refused once it is too large."""
    stated, received = int(request.headers.get("content-length", 0)), 0

    async def receive() -> Message:
        nonlocal received
        if stated <= most_bytes:
            message = await request.receive()
            received += len(message.get("body", b""))
            if received <= most_bytes:
                return message
        raise HTTPException(413, f"what was posted is larger than {most_bytes:,} bytes")

    return Request(request.scope, receive)
