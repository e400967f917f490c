"""Opens the state that a command's settings name."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from newsfold.cli.options import Config

if TYPE_CHECKING:
    from newsfold.engine.index import Index


@contextmanager
def opened(config: Config) -> Iterator["Index"]:
    """The index that a command's settings name. Something must be stored there, in a format that this release reads."""
    from newsfold.engine.index import Index
    from newsfold.state.layout import existing_layout

    with Index(config) as index:
        with index.connected() as namespace:
            existing_layout(namespace)
        yield index
