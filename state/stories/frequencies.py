"""Document frequencies that workers share and that outlive them.

Each worker weighs from its own table. As it learns, it adds what it has learned to the pages in Redis, a few
at a time, and takes the sums as its own. So no batch moves more than its share of the table.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsfold.state.namespace import Namespace
from newsfold.state.scripts import Script
from newsfold.stream.text.weights import FULL, PAGE_WIDTH, PAGES, FrequencyTable
from newsfold.stream.text.words import Terms

# All pages are shared once in so many articles: a quarter of those seen so far, within these bounds.
SHORTEST_ROUND, LONGEST_ROUND = PAGES, 4096

_SWAP = Script("stories/frequencies.lua", grows=True)
_PAGE = np.dtype([("articles", "<u2"), ("holding", "<u2", PAGE_WIDTH)])
_STAMP_BYTES = _PAGE["articles"].itemsize


class Frequencies:
    def __init__(self, namespace: Namespace) -> None:
        self._namespace = namespace
        self._key = namespace.key("frequencies")
        self._table = FrequencyTable()
        self._unshared = FrequencyTable()
        self._pages_due = 0.0
        self._next_page: int | None = None

    def weigh(self, terms: Terms, learn: NDArray[np.bool_]) -> "csr_array[np.float32]":
        """Count the articles marked in `learn`, then give every article its unit row of sublinear TF-IDF."""
        if self._next_page is None:
            self._next_page = self._load()
        self._table.learn(terms, learn)
        self._unshared.learn(terms, learn)
        round_length = min(max(int(self._table.articles.max()) // 4, SHORTEST_ROUND), LONGEST_ROUND)
        self._pages_due = min(self._pages_due + PAGES * int(np.count_nonzero(learn)) / round_length, PAGES)
        if due := int(self._pages_due):
            self._share([(self._next_page + step) % PAGES for step in range(due)])
            self._pages_due, self._next_page = self._pages_due - due, (self._next_page + due) % PAGES
        return self._table.weigh(terms)

    def _load(self) -> int:
        """Take the stored table, and return the page that has seen least, which is the first to share."""
        for page, stored in enumerate(self._namespace.client.hmget(self._key, list(range(PAGES)))):
            self._adopt(page, stored)
        return int(self._table.articles.argmin())

    def _share(self, pages: list[int]) -> None:
        arguments: list[int | bytes] = []
        for page, stored in zip(pages, self._namespace.client.hmget(self._key, pages), strict=True):
            arguments += [page, (stored or b"")[:_STAMP_BYTES], self._adopt(page, stored)]
        # A page that another worker wrote meanwhile keeps its unshared counts for the next round.
        written = self._namespace.run(_SWAP, arguments)
        self._unshared.articles[written] = self._unshared.holding[written] = 0

    def _adopt(self, page: int, stored: bytes | None) -> bytes:
        """Make a page the stored one plus what is unshared, and return it as it is stored."""
        total = np.frombuffer(stored or bytes(_PAGE.itemsize), "<u2").astype(np.uint32)
        total[0] += self._unshared.articles[page]
        total[1:] += self._unshared.holding[page]
        if total[0] > FULL:
            total >>= 1
        self._table.articles[page], self._table.holding[page] = total[0], total[1:]
        return total.astype("<u2").tobytes()
