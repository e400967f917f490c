"""Opens the state that a command's settings name."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

from newsfold.cli.options import Config
from newsfold.consumers.pipeline.settings import Recipe
from newsfold.state.settings import DEFAULT_REDIS, StoreSettings
from newsfold.stream.errors import NewsfoldError

if TYPE_CHECKING:
    from newsfold.engine.index import Index
    from newsfold.state.namespace import Namespace


def recipe(config: Config) -> Recipe:
    return Recipe(**config.given)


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


@contextmanager
def any_namespace(settings: StoreSettings, *, making: bool = False) -> Iterator["Namespace"]:
    """`making` creates the --state folder, or a temporary server if no store is named."""
    from newsfold.state.connection import connect, plain_errors
    from newsfold.state.namespace import Namespace

    if settings.state and not (making or settings.state.is_dir()):
        raise NewsfoldError(f"--state {settings.state}: no such folder")
    with ExitStack() as stack:
        url = stack.enter_context(server_url(settings, temporary=making))
        stack.enter_context(plain_errors(url))
        yield Namespace(stack.enter_context(closing(connect(url))), settings.namespace)


@contextmanager
def stored_namespace(config: Config) -> Iterator["Namespace"]:
    """A namespace that exists, in a format that this release reads."""
    from newsfold.state.layout import existing_layout

    with any_namespace(config[StoreSettings]) as namespace:
        existing_layout(namespace)
        yield namespace
