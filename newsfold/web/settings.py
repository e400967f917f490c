"""Where HTTP is served, and to whom."""

from typing import Annotated

from newsfold.stream.settings import Settings, about


class HttpSettings(Settings, frozen=True):
    host: Annotated[str, about("Address to listen on. Beyond loopback, the API and console need --token.")] = (
        "127.0.0.1"
    )
    port: Annotated[int, about("Port of the metrics, the API and the console.", ge=0, le=65535)] = 9400
    token: Annotated[
        str | None, about("What the API and console ask for, as a bearer token or password.", secret=True)
    ] = None
