"""Mini-batch K-Means."""

from typing import NamedTuple, cast

import numpy as np
from scipy.sparse import csr_array

from newsfold.stream.models.distances import Dense, Indices, Points, dense, distances, nearest, paired
from newsfold.stream.models.settings import Distance

CAREFUL_SEEDS = 200  # Beyond this many, K-Means++ costs more than K-Means itself and gains little.


class Clustering(NamedTuple):
    centers: Dense
    members: Indices  # Each point's nearest center.
    cost: float  # Mean distance to it.


def kmeans(
    points: Points, seeds: Dense, distance: Distance, max_iterations: int, delta: float, batch: int | None = None
) -> Clustering:
    """Pass over the points until no center moves farther than `delta`.

    Centers move after every `batch` points. A point counts once, for the center that it chose last, so the
    centers settle on the means of their members. Without `batch` this is Lloyd's algorithm.

    >>> points = np.array([[0.0], [1.0], [10.0], [12.0]])
    >>> found = kmeans(points, points[:2], "euclidean", max_iterations=10, delta=0)
    >>> found.centers.tolist(), found.members.tolist()
    ([[0.5], [11.0]], [0, 0, 1, 1])
    """
    count, k = points.shape[0], len(seeds)
    batch = batch or count
    centers, sums, sizes = seeds.copy(), np.zeros(seeds.shape), np.zeros(k, np.intp)
    members = np.full(count, -1, np.intp)
    for _ in range(max_iterations):
        before = centers.copy()
        for start in range(0, count, batch):
            part, last = points[start : start + batch], members[start : start + batch]
            chosen, _ = nearest(part, centers, distance)
            moved = np.flatnonzero(chosen != last)
            for rows, center, sign in ((moved[last[moved] >= 0], last, -1), (moved, chosen, 1)):
                sums += sign * totals(part[rows], center[rows], k)
                sizes += sign * np.bincount(center[rows], minlength=k)
            last[:] = chosen
            np.divide(sums, sizes[:, None], out=centers, where=sizes[:, None] > 0)
        if paired(before, centers, distance).max() <= delta:
            break
    members, far = nearest(points, centers, distance)
    return Clustering(centers, members, float(far.mean()))


def groups(members: Indices, k: int) -> list[Indices]:
    """The points of each of `k` clusters, in order."""
    matrix = membership(members, k)
    return np.split(matrix.indices.astype(np.intp), matrix.indptr[1:-1])


def totals(points: Points, members: Indices, k: int) -> Dense:
    """The sum of each cluster's points."""
    return dense(cast(Points, membership(members, k) @ points))


def membership(members: Indices, k: int) -> csr_array:
    """A (clusters, points) matrix of ones, whose product with the points sums each cluster."""
    ends = np.concatenate([[0], np.bincount(members, minlength=k).cumsum()])
    return csr_array((np.ones(len(members), np.float32), members.argsort(kind="stable"), ends), shape=(k, len(members)))


def spread_seeds(points: Dense, k: int, distance: Distance, random: np.random.Generator) -> Dense:
    """Greedy K-Means++: each seed is the best of a few points drawn far from the seeds so far."""
    if k > CAREFUL_SEEDS:
        return points[random.permutation(len(points))[:k]]
    seeds, far = [], np.full(len(points), np.finfo(np.float32).max / len(points), np.float64)
    for _ in range(k):
        drawn = np.searchsorted(far.cumsum(), random.random(3 + int(np.log(k))) * far.sum()).clip(max=len(far) - 1)
        left = np.minimum(far, distances(points[drawn], points, distance))
        best = left.sum(axis=1).argmin()
        seeds.append(drawn[best])
        far = left[best]
    return points[seeds]
