"""The two ways in from Python."""

from collections.abc import Iterable
from contextlib import ExitStack
from itertools import chain
from typing import Any, overload

from newsfold.engine.index import Index
from newsfold.engine.records import Frame, Record, Records
from newsfold.settings import INDEX
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.errors import NewsfoldError, NotFound, Unavailable, UsageError
from newsfold.stream.results import Result
from newsfold.stream.settings import Config, refuse_unknown

__all__ = ["Index", "NewsfoldError", "NotFound", "Rejected", "Result", "Unavailable", "UsageError", "cluster", "open"]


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


@overload
def cluster(records: Frame, **settings: Any) -> Frame: ...
@overload
def cluster(records: Iterable[Record], **settings: Any) -> list[Result]: ...
def cluster(records: Any, **settings: Any) -> Any:
    """Give each record its final result, in input order, as the command `newsfold cluster` does.

    A pandas or Polars frame gives one of the same kind, with the results as further columns. The keyword arguments
    are those of `open`, and nothing is kept unless they name a `state` or a `redis`.
    """
    with open(**settings) as index:
        given = Records(records, Decoder(index.inputs), "record")
        return given.answered(chain.from_iterable(index.cluster_batches(given.batches(), keep=not index.temporary)))
