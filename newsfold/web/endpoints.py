"""Turns a plain function into a route. Its annotations say how a request's parameters are read and checked."""

import asyncio
import inspect
from collections.abc import Callable
from typing import Any, get_args, get_origin
from urllib.parse import unquote

import anyio
import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from newsfold.stream.articles.settings import InputSettings
from newsfold.web.store import Store

MAX_BODY_BYTES = InputSettings().max_article_bytes

# Takes the store, then parameters by name. One that takes a `body` answers POST.
View = Callable[..., Any]


def parameters(view: View) -> list[inspect.Parameter]:
    return [found for found in inspect.signature(view).parameters.values() if found.name not in ("store", "body")]


def method(view: View) -> str:
    return "POST" if "body" in inspect.signature(view).parameters else "GET"


def route(path: str, view: View, store: Store, respond: Callable[[Any], Response]) -> Route:
    wanted = parameters(view)

    def answer(arguments: dict[str, Any]) -> Response:
        with store.reading():
            return respond(view(store, **arguments))

    async def endpoint(request: Request) -> Response:
        arguments = {parameter.name: _argument(request, parameter) for parameter in wanted}
        if request.method == "POST":
            arguments["body"] = await _body(request)
        return await on_a_thread(lambda: answer(arguments))

    return Route(path, endpoint, methods=[method(view)])


async def on_a_thread(answer: Callable[[], Response], threads: anyio.CapacityLimiter | None = None) -> Response:
    """A thread that is still waiting for Redis when the server stops is left behind."""
    try:
        return await anyio.to_thread.run_sync(answer, abandon_on_cancel=True, limiter=threads)
    except asyncio.CancelledError:
        raise HTTPException(503, "newsfold is stopping") from None


def _argument(request: Request, parameter: inspect.Parameter) -> Any:
    name, kind = parameter.name, parameter.annotation
    # The query comes before the path, since browsers and proxies do not let an id such as `..` stand in a path.
    given = request.query_params.getlist(name)
    if not given and name in request.path_params:
        given = [unquote(request.path_params[name])]
    if not given:
        if parameter.default is parameter.empty:
            raise HTTPException(400, f"the parameter {name} is missing")
        return parameter.default
    repeated = any(get_origin(part) is list for part in get_args(kind))
    try:
        return msgspec.convert(given if repeated else given[-1], kind, strict=False)
    except msgspec.ValidationError as error:
        raise HTTPException(400, f"the parameter {name} is wrong: {str(error).replace('`', '')}") from None


async def _body(request: Request) -> bytes:
    too_large = HTTPException(413, f"the article is larger than {MAX_BODY_BYTES:,} bytes")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async for piece in request.stream():
            body += piece
            if len(body) > MAX_BODY_BYTES:
                raise too_large
    except ClientDisconnect:
        raise HTTPException(400, "the article was cut short") from None
    return bytes(body)
