"""Opens the state that a command's settings name."""

from contextlib import ExitStack
from typing import TYPE_CHECKING

from newsfold.cli.options import Config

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
