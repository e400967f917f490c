"""The words of every headline and the hash of every URL, in the order of the articles' rows."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from newsfold.state.catalog.columns import Columns, hashes
from newsfold.stream.search.matching import matching
from newsfold.stream.search.words import Words, split

URL_PARTS = re.compile(r"https?://(?:www\.)?([^/?#\s]+)([^?#]*)\??([^#]*)", re.IGNORECASE)
TRACKING = ("utm_", "fbclid=", "gclid=")


class Headlines(Columns):
    url: NDArray[np.int64]
    end: NDArray[np.int64]  # Of its words.

    def __init__(self) -> None:
        super().__init__(url=np.int64, end=np.int64)
        self._words = _WordColumn(hash=np.uint32)

    def extend(self, titles: Sequence[str], urls: Sequence[str]) -> None:
        words = split(titles)
        self.append(url=hashes(map(_bare_url, urls)), end=words.ends + self._words.length)
        self._words.append(hash=words.hashes)

    def with_words(self, query: str) -> NDArray[np.intp]:
        return matching(Words(self._words.hash, self.end), query)

    def with_url(self, url: str) -> NDArray[np.intp]:
        return np.flatnonzero(self.url == hash(_bare_url(url)))


class _WordColumn(Columns):
    hash: NDArray[np.uint32]


def _bare_url(url: str) -> str:
    """A URL without what differs between a feed's link to a page and the address that a reader copies."""
    if not (parts := URL_PARTS.match(url)):
        return url
    host, path, query = parts.groups()
    kept = query and "&".join(part for part in query.split("&") if not part.startswith(TRACKING))
    return f"{host.lower()}{path.rstrip('/')}?{kept}"
