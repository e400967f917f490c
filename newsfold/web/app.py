"""Puts the routes together, behind the access rule, and gives every failure a clear answer."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from newsfold.consumers.files.lines import json_lines
from newsfold.engine.index import Index
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.errors import NewsfoldError, NotFound, UsageError
from newsfold.web import console, forms, openapi
from newsfold.web.access import refusal
from newsfold.web.endpoints import Router
from newsfold.web.probes import probe_routes
from newsfold.web.rendering import Screen, render
from newsfold.web.settings import HttpSettings
from newsfold.web.visit import Service, Visit

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # With none at all, a form of ours would not name its origin.
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


def create_app(index: Index, service: Service, settings: HttpSettings, *, loopback: bool) -> ASGIApp:
    probes, router = probe_routes(service), Router(index, service, settings)
    open_to_all = {probe.path for probe in probes}

    def as_page(visit: Visit, screen: Screen) -> Response:
        status, message = _status_and_message(screen.problem) if screen.problem else (200, "")
        page = render(f"{screen.template}.html", visit=visit, status=status, problem=message, **screen.values)
        return Response(page, status, media_type="text/html")

    async def explain_failure(request: Request, error: Exception) -> Response:
        if request.scope["path"].startswith("/v1/"):
            status, message = _status_and_message(error)
            response = _as_json(openapi.Problem(message), status)
        else:
            response = as_page(router.visit(request), Screen("problem", error))
        response.headers.update(getattr(error, "headers", None) or {})
        return response

    routes = Starlette(
        routes=[
            *probes,
            *(router.route(endpoint, lambda _, answer: _as_json(answer)) for endpoint in openapi.ENDPOINTS),
            *(router.route(endpoint, as_page) for endpoint in (*console.ENDPOINTS, *forms.ENDPOINTS)),
            Route("/v1/openapi.json", lambda _: _as_json(openapi.description())),
            Mount("/static", StaticFiles(directory=Path(__file__).parent / "static")),
        ],
        exception_handlers=dict.fromkeys((HTTPException, NewsfoldError, Exception), explain_failure),
    )
    routes.router.redirect_slashes = False

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        # Routes match the path still escaped, so that the id `a/b` is one part of it.
        scope["path"] = scope["raw_path"].decode("latin-1")
        answer: ASGIApp = routes
        if scope["path"] not in open_to_all and (refused := refusal(Headers(scope=scope), settings, loopback=loopback)):
            answer = _as_json(openapi.Problem(refused.detail), refused.status_code, refused.headers)
        await answer(scope, receive, send_with_headers)

    return app


def _as_json(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(json_lines([value]), status, headers, "application/json")


def _status_and_message(error: Exception) -> tuple[int, str]:
    match error:
        case HTTPException():
            return error.status_code, error.detail
        case Rejected() | UsageError():
            return 400, str(error)
        case NotFound():
            return 404, str(error)
        case NewsfoldError():
            return 503, str(error)
    return 500, "newsfold failed to answer; its log has the cause"
