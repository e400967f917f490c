"""Cosine, Euclidean and Pearson distances from dense or sparse points to dense centers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsfold.stream.models.settings import Distance

Dense = NDArray[np.floating[Any]]
Points = Dense | csr_array
Indices = NDArray[np.intp]

MOST_CELLS = 1 << 22  # Keeps a matrix of distances in tens of megabytes, even at 10,000 centers.


def dense(points: Points) -> Dense:
    return points.toarray() if isinstance(points, csr_array) else points


def unit(rows: Dense) -> Dense:
    """Rows scaled to length 1. A row of zeros stays as it is."""
    return _over(rows, np.sqrt(_squares(rows))[:, None])


def distances(points: Points, centers: Dense, distance: Distance) -> Dense:
    """A (points, centers) matrix. A point without a direction is at cosine and Pearson distance 1 from all.

    >>> points, centers = np.array([[3.0, 4.0]]), np.array([[0.0, 8.0], [6.0, 8.0]])
    >>> [distances(points, centers, name).round(3).tolist() for name in ("euclidean", "cosine", "pearson")]
    [[[5.0, 5.0]], [[0.2, 0.0]], [[0.0, 0.0]]]
    """
    closeness, squares = _closeness(points, centers, distance)
    return _distance(closeness, squares[:, None], distance)


def nearest(points: Points, centers: Dense, distance: Distance) -> tuple[Indices, Dense]:
    """Each point's nearest center, the first on a tie, and the distance to it."""
    rows = max(1, MOST_CELLS // len(centers))
    which, far = np.empty(points.shape[0], np.intp), np.empty(points.shape[0], centers.dtype)
    for start in range(0, points.shape[0], rows):
        part = slice(start, start + rows)
        closeness, squares = _closeness(points[part], centers, distance)
        which[part] = closeness.argmax(axis=1)
        far[part] = _distance(closeness[np.arange(len(squares)), which[part]], squares, distance)
    return which, far


def paired(these: Dense, those: Dense, distance: Distance) -> Dense:
    """The distance from each row to the same row of the other array."""
    if distance == "euclidean":
        return np.sqrt(_squares(these - those))
    if distance == "pearson":
        these, those = _less_mean(these), _less_mean(those)
    return _squares(unit(these) - unit(those)) / 2  # 1 - cosine, but exactly 0 for equal rows.


def _closeness(points: Points, centers: Dense, distance: Distance) -> tuple[Dense, Dense]:
    """One product that ranks the centers for each point, and the squared lengths that make it a distance."""
    if distance == "euclidean":
        if not isinstance(points, csr_array):  # Far from the origin, the squares would swamp their difference.
            points, centers = points - centers[0], centers - centers[0]
        closeness: Dense = points @ centers.T
        closeness -= _squares(centers) / 2
        return closeness, _squares(points)
    if distance == "cosine":
        return points @ unit(centers).T, _squares(points)
    if isinstance(points, csr_array):  # Centering one side of a product centers both, so the points stay sparse.
        squares = np.maximum(_squares(points) - points.sum(axis=1) ** 2 / points.shape[1], 0)
        return points @ unit(_less_mean(centers)).T, squares
    return _closeness(_less_mean(points), _less_mean(centers), "cosine")


def _distance(closeness: Dense, squares: Dense, distance: Distance) -> Dense:
    if distance == "euclidean":
        return np.sqrt(np.maximum(squares - 2 * closeness, 0))
    return np.maximum(1 - _over(closeness, np.sqrt(squares)), 0)


def _squares(rows: Points) -> Dense:
    return np.asarray(rows.multiply(rows).sum(axis=1) if isinstance(rows, csr_array) else np.vecdot(rows, rows))


def _less_mean(rows: Dense) -> Dense:
    centered: Dense = rows - rows.mean(axis=1, keepdims=True)
    return centered


def _over(values: Dense, lengths: Dense) -> Dense:
    return values / np.where(lengths > 0, lengths, 1)
