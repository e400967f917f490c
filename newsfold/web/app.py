"""Puts the routes together."""

from starlette.applications import Starlette
from starlette.types import ASGIApp

from newsfold.settings import HttpSettings
from newsfold.web.probes import ReaderAlone, Service, probe_routes
from newsfold.web.store import Store


def create_app(store: Store, service: Service | None, settings: HttpSettings, *, loopback: bool) -> ASGIApp:
    return Starlette(routes=probe_routes(service or ReaderAlone(store)))
