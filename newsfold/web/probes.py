"""What Prometheus and an orchestrator ask: /metrics, /healthz and /readyz."""

from collections.abc import Callable
from typing import Protocol

import anyio
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from newsfold.stream.errors import NewsfoldError
from newsfold.web.endpoints import on_a_thread
from newsfold.web.store import Store

METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"
THREADS = 4  # For each probe alone, so that it never queues behind slow pages.


class Service(Protocol):
    def metrics(self) -> bytes: ...

    def unready(self) -> list[str]:
        """Why it cannot work now. Empty if it can."""

    def unhealthy(self) -> list[str]:
        """Why it should be restarted. Empty if it should not."""


class ReaderAlone:
    """The service when there are no workers, as under `newsfold serve`."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def metrics(self) -> bytes:
        return b"# This process runs no workers. The metrics of newsfold come from `newsfold run`.\n"

    def unready(self) -> list[str]:
        try:
            with self._store.reading():
                return []
        except NewsfoldError as error:
            return [str(error)]

    def unhealthy(self) -> list[str]:
        return []


def probe_routes(service: Service) -> list[Route]:
    return [
        _route("/metrics", lambda: Response(service.metrics(), media_type=METRICS_TYPE)),
        _route("/healthz", lambda: _verdict(service.unhealthy())),
        _route("/readyz", lambda: _verdict(service.unready())),
    ]


def _verdict(reasons: list[str]) -> Response:
    return PlainTextResponse("\n".join(reasons or ["ok"]) + "\n", 503 if reasons else 200)


def _route(path: str, answer: Callable[[], Response]) -> Route:
    threads = anyio.CapacityLimiter(THREADS)

    async def endpoint(request: Request) -> Response:
        return await on_a_thread(answer, threads)

    return Route(path, endpoint)
