"""A small dense space for articles, by latent semantic analysis of their TF-IDF vectors.

Two articles on one theme share few words. Here, words that occur together point the same way.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsfold.stream.models.bags import Counts
from newsfold.stream.models.distances import Dense, unit
from newsfold.stream.text.tfidf import tf_idf, unit_rows
from newsfold.stream.text.words import FEATURES

MAX_VOCABULARY = 16_000
SPARE_DIMENSIONS = 10
POWER_STEPS = 3
FEWEST_ARTICLES = 10  # Of a language, to tell which of its words are common.


@dataclass(frozen=True)
class Vocabulary:
    features: NDArray[np.int32]
    rarity: NDArray[np.float32]  # Inverse document frequencies.

    @classmethod
    def of(cls, counts: Counts, languages: Sequence[str | None] = ()) -> "Vocabulary":
        """The words found in the most articles. Each is only as rare as it is in the language that uses it most."""
        articles = np.bincount(counts.indices)
        found = np.flatnonzero(articles)
        features = found[np.argsort(-articles[found], kind="stable")[:MAX_VOCABULARY]]
        rarity = np.log((1 + counts.shape[0]) / articles[features])
        for language, size in Counter(languages).items():
            if FEWEST_ARTICLES <= size < len(languages):
                own = counts[np.flatnonzero([other == language for other in languages])]
                holding = np.bincount(own.indices, minlength=len(articles))[features]
                at_home = 2 * holding > articles[features]
                rarity[at_home] = np.log((1 + size) / holding[at_home])
                # Neighbours, such as Danish and Norwegian, share their commonest words.
                common = 2 * holding > size
                rarity[common] = np.minimum(rarity[common], np.log((1 + size) / holding[common]))
        return cls(features.astype(np.int32), rarity.astype(np.float32))

    @cached_property
    def _columns(self) -> NDArray[np.int16]:
        columns = np.full(FEATURES, -1, np.int16)
        columns[self.features] = np.arange(len(self.features))
        return columns

    def weigh(self, counts: Counts) -> csr_array:
        """Unit-length sublinear TF-IDF vectors, with a column for each word of the vocabulary."""
        columns = self._columns.take(counts.indices)
        known = np.flatnonzero(columns >= 0)
        columns, ends = columns.take(known).astype(np.int32), known.searchsorted(counts.indptr).astype(np.int32)
        weights = tf_idf(counts.data.take(known), self.rarity.take(columns))
        return unit_rows(weights, columns, ends, len(self.features))


def principal_axes(vectors: csr_array, dimensions: int, random: np.random.Generator) -> Dense:
    """Up to `dimensions` leading right singular vectors as columns, by subspace iteration (Halko et al., 2011).

    >>> vectors = csr_array(np.array([[0, 3, 0], [1, 0, 0], [0, 3, 0]], np.float32))
    >>> abs(principal_axes(vectors, 5, np.random.default_rng(0))).round(3).tolist()
    [[0.0, 1.0], [1.0, 0.0], [0.0, 0.0]]
    """
    basis: Dense = random.standard_normal((vectors.shape[0], dimensions + SPARE_DIMENSIONS), np.float32)
    for _ in range(POWER_STEPS):
        basis = _orthonormal(vectors @ (vectors.T @ basis))
    return np.ascontiguousarray(_orthonormal(vectors.T @ basis)[:, :dimensions])


def embed(vectors: csr_array, axes: Dense) -> Dense:
    return unit(vectors @ axes)


def _orthonormal(columns: Dense) -> Dense:
    """The left singular vectors, strongest first, less those that are only rounding error."""
    wide = columns.astype(np.float64)
    squares, turn = np.linalg.eigh(wide.T @ wide)
    real = np.flatnonzero(squares > squares[-1] * 1e-10)[::-1]
    return np.asarray(columns @ (turn[:, real] / np.sqrt(squares[real])).astype(np.float32))
