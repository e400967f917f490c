"""A program's own records to articles, read as the lines of a file are."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from newsfold.stream.articles.article import Article
from newsfold.stream.articles.decode import Decoder

Record = Mapping[str, Any]


def decode(decoder: Decoder, record: Record, position: str) -> Article:
    return decoder.decode(msgspec.json.encode(record), position)


def id_list(ids: Iterable[str | int] | str | int) -> list[str]:
    """An id that was a number in its record may be given as one."""
    return [str(ids)] if isinstance(ids, str | int) else [str(id) for id in ids]
