"""Document frequencies that are learned as articles pass."""

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.text.words import FEATURES, Terms

PAGES = 64
PAGE_BITS = (FEATURES // PAGES).bit_length() - 1
PAGE_WIDTH = 1 << PAGE_BITS
FULL = 60_000  # With room in two bytes for words that share a cell.
# A word's prior counts as much as this many articles, so a young stream on one event does not find its words common.
PRIOR_ARTICLES = 300


class FrequencyTable:
    """How many articles held each feature, in two megabytes.

    The features are split into pages, each with its own count of articles, so that a page can be shared or
    replaced alone. A page is halved when it has counted `memory` articles, which lets old news fade.

    >>> table = FrequencyTable()
    >>> table.count(np.int32([7, 8, 7]), articles=2)
    >>> table.shares(np.int32([7, 8, 9])).tolist()
    [1.0, 0.5, 0.0]
    """

    def __init__(self, memory: int = FULL) -> None:
        self.memory = memory
        self.holding = np.zeros((PAGES, PAGE_WIDTH), np.uint16)
        self.articles = np.zeros(PAGES, np.int64)

    def count(self, features: NDArray[np.int32], articles: int) -> None:
        """Add the features of so many articles, which are fewer than half of `memory`."""
        if len(full := np.flatnonzero(self.articles + articles > self.memory)):
            self.holding[full] >>= 1
            self.articles[full] >>= 1
        self.articles += articles
        np.add.at(self.holding.reshape(-1), features, np.uint16(1))

    def shares(self, features: NDArray[np.int32]) -> NDArray[np.float32]:
        """Of the articles counted, those that held each feature."""
        per_article = (1 / np.maximum(self.articles, 1)).astype(np.float32)
        return self.holding.take(features) * per_article.take(features >> PAGE_BITS)

    def learn(self, terms: Terms, rows: NDArray[np.bool_]) -> None:
        self.count(terms.counts.indices[rows.repeat(np.diff(terms.counts.indptr))], int(np.count_nonzero(rows)))

    def rarity(self, terms: Terms) -> NDArray[np.float32]:
        """The inverse document frequency of each entry of `terms.counts`. It is always above 0."""
        features = terms.counts.indices
        held = np.maximum(self.holding.take(features), 1) + PRIOR_ARTICLES * terms.mentions["prior"]
        found: NDArray[np.float32] = np.log((self.articles.take(features >> PAGE_BITS) + PRIOR_ARTICLES + 1) / held)
        return found.astype(np.float32)
