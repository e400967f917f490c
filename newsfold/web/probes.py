"""What Prometheus and an orchestrator ask: /metrics, /healthz and /readyz."""

from collections.abc import Callable

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from newsfold.web.threads import Threads
from newsfold.web.visit import Service

METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"
THREADS = 4  # For each probe alone, so that it never queues behind slow pages.


def probe_routes(service: Service) -> list[Route]:
    return [
        _route("/metrics", lambda: Response(service.metrics(), media_type=METRICS_TYPE)),
        _route("/healthz", lambda: _verdict(service.unhealthy(), [])),
        _route("/readyz", lambda: _verdict(service.unready(), service.cautions())),
    ]


def _verdict(reasons: list[str], cautions: list[str]) -> Response:
    return PlainTextResponse("\n".join([*(reasons or ["ok"]), *cautions]) + "\n", 503 if reasons else 200)


def _route(path: str, answer: Callable[[], Response]) -> Route:
    threads = Threads(THREADS)

    async def endpoint(request: Request) -> Response:
        return await threads.run(answer)

    return Route(path, endpoint)
