"""Document frequencies that workers share and that outlive them.

Each worker weighs from its own table. As it learns, it adds what it has learned to the pages in Redis, a few
at a time, and takes the sums as its own. So no batch moves more than its share of the table.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from newsfold.state.connection import Client
from newsfold.state.scripts import Script
from newsfold.stream.text.weights import PAGE_WIDTH, PAGES, FrequencyTable

# All pages are shared once in so many articles: as many as it has seen so far, within these bounds.
SHORTEST_ROUND, LONGEST_ROUND = 512, 8192

_SWAP = Script("stories/frequencies.lua", grows=True)
_PAGE = np.dtype([("articles", "<u2"), ("holding", "<u2", PAGE_WIDTH)])
_STAMP_BYTES = _PAGE["articles"].itemsize


class Frequencies:
    def __init__(self, client: Client, prefix: str, name: str, memory: int) -> None:
        self._client, self._prefix, self._name = client, prefix, f"frequencies:{name}"
        self._table, self._unshared = FrequencyTable(memory), FrequencyTable(memory)
        self._seen = self._next_page = 0
        self._pages_due = 0.0

    @cached_property
    def table(self) -> FrequencyTable:
        """The stored counts, with this worker's own."""
        for page, stored in enumerate(self._client.hmget(self._prefix + self._name, list(range(PAGES)))):
            if stored:
                self._adopt(page, stored)
        self._next_page, self._seen = int(self._table.articles.argmin()), int(self._table.articles.max())
        return self._table

    def count(self, features: NDArray[np.int32], articles: int) -> None:
        """It asks nothing of Redis, once the table is loaded."""
        self.table.count(features, articles)
        self._unshared.count(features, articles)
        self._seen += articles
        round_length = min(max(self._seen, SHORTEST_ROUND), LONGEST_ROUND)
        self._pages_due = min(self._pages_due + PAGES * articles / round_length, PAGES)

    def share_due(self) -> None:
        if due := int(self._pages_due):
            self._share([(self._next_page + step) % PAGES for step in range(due)])
            self._pages_due, self._next_page = self._pages_due - due, (self._next_page + due) % PAGES

    def share_all(self) -> None:
        if pages := np.flatnonzero(self._unshared.articles).tolist():
            self._share(pages)

    def _share(self, pages: list[int]) -> None:
        arguments: list[int | bytes | str] = [self._name]
        for page, stored in zip(pages, self._client.hmget(self._prefix + self._name, pages), strict=True):
            arguments += [page, (stored or b"")[:_STAMP_BYTES], self._adopt(page, stored)]
        # A page that another worker wrote meanwhile keeps its unshared counts for the next round.
        written = _SWAP(self._client, self._prefix, arguments)
        self._unshared.articles[written] = self._unshared.holding[written] = 0

    def _adopt(self, page: int, stored: bytes | None) -> bytes:
        """Make a page the stored one plus what is unshared, and return it as it is stored."""
        total = np.frombuffer(stored or bytes(_PAGE.itemsize), "<u2").astype(np.uint32)
        total[0] += self._unshared.articles[page]
        total[1:] += self._unshared.holding[page]
        if total[0] > self._table.memory:
            total >>= 1
        self._table.articles[page], self._table.holding[page] = total[0], total[1:]
        return total.astype("<u2").tobytes()
