"""TF-IDF from document frequencies that are learned as articles pass."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsfold.stream.compiling import kernel
from newsfold.stream.text.words import FEATURES, Terms

PAGES = 64
PAGE_WIDTH = FEATURES // PAGES
FULL = 0xFFFF
# A word's prior counts as much as this many articles, so a young stream on one event does not find its words common.
PRIOR_ARTICLES = 300

_SUBLINEAR = (1 + np.log(np.arange(1, 257))).astype(np.float32)


class FrequencyTable:
    """How many articles held each feature, in two megabytes.

    The features are split into pages, each with its own count of articles, so that a page can be shared or
    replaced alone. A page that fills up is halved, which lets old news fade.

    >>> from newsfold.stream.articles.article import Article
    >>> from newsfold.stream.text.words import Segmenter, WordSettings
    >>> terms = Segmenter(WordSettings()).read([Article("a", "cocoa prices"), Article("b", "coffee prices")])
    >>> table = FrequencyTable()
    >>> table.learn(terms, np.array([True, True]))
    >>> terms.spell(0, [table.weigh(terms)[[0]].argmax()])
    ['cocoa']
    """

    def __init__(self) -> None:
        self.holding = np.zeros((PAGES, PAGE_WIDTH), np.uint16)
        self.articles = np.zeros(PAGES, np.uint16)

    def learn(self, terms: Terms, rows: NDArray[np.bool_]) -> None:
        _learn(self.holding, self.articles, terms.counts.indices, terms.counts.indptr, np.flatnonzero(rows))

    def rarity(self, terms: Terms) -> NDArray[np.float32]:
        """The inverse document frequency of each entry of `terms.counts`."""
        shares = _shares(self.holding.reshape(-1), self.articles, terms.counts.indices, terms.mentions)
        return -np.log(shares)

    def weigh(self, terms: Terms) -> "csr_array[np.float32]":
        """Rows of unit length, with the same entries in the same order as `terms.counts`."""
        counts, weights = terms.counts, self.rarity(terms)
        _scale(weights, counts.data, counts.indptr)
        vectors: csr_array[Any] = csr_array((weights, counts.indices.copy(), counts.indptr.copy()), shape=counts.shape)
        vectors.has_canonical_format = True
        return vectors


@kernel()
def _learn(
    holding: NDArray[np.uint16],
    articles: NDArray[np.uint16],
    features: NDArray[np.int32],
    bounds: NDArray[np.int32],
    rows: NDArray[np.intp],
) -> None:
    flat = holding.reshape(-1)
    for row in rows:
        for page in range(PAGES):
            if articles[page] == FULL:
                articles[page] //= 2
                for feature in range(PAGE_WIDTH):
                    holding[page, feature] //= 2
            articles[page] += 1
        for at in range(bounds[row], bounds[row + 1]):
            flat[features[at]] += 1


@kernel()
def _shares(
    holding: NDArray[np.uint16], articles: NDArray[np.uint16], features: NDArray[np.int32], mentions: NDArray[np.void]
) -> NDArray[np.float32]:
    """The share of articles that hold each word. It is always above 0 and below 1."""
    shares = np.empty(len(features), np.float32)
    for at, feature in enumerate(features):
        held = max(holding[feature], 1) + PRIOR_ARTICLES * mentions[at]["prior"]
        shares[at] = held / (articles[feature // PAGE_WIDTH] + PRIOR_ARTICLES + 1)
    return shares


@kernel()
def _scale(weights: NDArray[np.float32], counts: NDArray[np.float32], bounds: NDArray[np.int32]) -> None:
    """Turn inverse document frequencies into unit rows of sublinear TF-IDF, in place."""
    for row in range(len(bounds) - 1):
        squares = 0.0
        for at in range(bounds[row], bounds[row + 1]):
            count = int(counts[at])
            weights[at] *= _SUBLINEAR[count - 1] if count <= len(_SUBLINEAR) else 1 + math.log(count)
            squares += weights[at] ** 2
        for at in range(bounds[row], bounds[row + 1]):
            weights[at] /= math.sqrt(squares)
