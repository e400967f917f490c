"""Sublinear TF-IDF, for all that weighs words."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


def tf_idf(counts: NDArray[np.float32], rarity: NDArray[np.float32]) -> NDArray[np.float32]:
    """The weights of words with these counts and inverse document frequencies. Each repetition adds less."""
    weights: NDArray[np.float32] = (1 + np.log(counts)) * rarity
    return weights


def unit_rows(
    weights: NDArray[np.float32], columns: NDArray[np.integer], ends: NDArray[np.integer], width: int
) -> "csr_array[np.float32]":
    """A sparse matrix of positive `weights`, each row scaled to length 1.

    >>> rows = unit_rows(np.float32([3, 4]), np.int32([0, 1]), np.int32([0, 0, 2]), 2)
    >>> rows.toarray().astype(float).round(1).tolist()
    [[0.0, 0.0], [0.6, 0.8]]
    """
    sizes = np.diff(ends)
    filled = np.flatnonzero(sizes)
    lengths = np.sqrt(np.add.reduceat(weights**2, ends[filled]))
    return csr_array((weights / lengths.repeat(sizes[filled]), columns, ends), shape=(len(sizes), width))
