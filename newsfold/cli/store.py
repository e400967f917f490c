"""Opens the state that a command's settings name."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from newsfold.cli.options import Config
from newsfold.state.settings import DEFAULT_REDIS, StoreSettings

if TYPE_CHECKING:
    from newsfold.engine.index import Index


def opened(config: Config) -> "Index":
    """The index that a command's settings name. Something must be stored there, in a format that this release reads."""
    from newsfold.engine.index import Index
    from newsfold.state.layout import existing_layout

    with ExitStack() as on_failure:
        index = on_failure.enter_context(Index(config))
        with index.connected() as namespace:
            existing_layout(namespace)
        on_failure.pop_all()
    return index


@contextmanager
def server_url(settings: StoreSettings, *, temporary: bool = False) -> Iterator[str]:
    """With neither --redis nor --state: the default Redis, or a `temporary` embedded one."""
    if settings.redis or not (settings.state or temporary):
        yield settings.redis or DEFAULT_REDIS
        return
    from newsfold.state.embedded import embedded_server

    with embedded_server(settings.state) as url:
        yield url
