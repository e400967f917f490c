"""The two ways in from Python."""

from contextlib import ExitStack
from typing import Any

from newsfold.engine.index import Index
from newsfold.settings import INDEX
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.errors import NewsfoldError, NotFound, Unavailable, UsageError
from newsfold.stream.results import Result
from newsfold.stream.settings import Config, refuse_unknown

__all__ = ["Index", "NewsfoldError", "NotFound", "Rejected", "Result", "Unavailable", "UsageError", "open"]


def open(**settings: Any) -> Index:
    """Open the index in the folder `state`, or on the server `redis`. With neither, it is temporary.

    The keyword arguments are the settings, by their TOML names.
    """
    refuse_unknown(settings, [name for group in INDEX for name in group.__struct_fields__], "the call")
    with ExitStack() as on_failure:
        index = on_failure.enter_context(Index(Config(settings), making=True))
        with index.connected():
            on_failure.pop_all()
    return index
